"""Sizes and places the figures of a panel so that none hides another or leaves the frame."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageOps

from panelwright.values import Box, Shot

HEIGHT: dict[Shot, float] = {"wide": 0.54, "medium": 0.66, "close-up": 0.92}
ZOOM: dict[Shot, float] = {"wide": 1.0, "medium": 1.08, "close-up": 1.35}
GAP = 0.035


class Extent(NamedTuple):
    """A cut-out's size, where a grown-up in this shot is 1 tall."""

    width: float
    height: float
    floats: bool = False
    cropped: bool = False
    """It runs off the foot of its own picture, so it must run off the foot of the panel."""


def arrange(figures: Sequence[Extent], shot: Shot, aspect: float, seed: int) -> list[Box]:
    """One row, from left to right, shrunk together until it fits. `aspect` is the panel's width over its height."""
    if not figures:
        return []
    rng = random.Random(seed)
    width = sum(figure.width for figure in figures) / aspect
    scale = min(HEIGHT[shot], (1 - GAP * (len(figures) + 1)) / width, 0.9 / max(figure.height for figure in figures))
    spare = 1 - scale * width - GAP * (len(figures) + 1)
    shares = [rng.uniform(0.6, 1.4) for _ in range(len(figures) + 1)]
    ground = rng.uniform(0.91, 0.95) - 0.03 * (shot == "wide")
    boxes, right = [], 0.0
    for figure, share in zip(figures, shares, strict=False):
        left = right + GAP + spare * share / sum(shares)
        right, height = left + scale * figure.width / aspect, scale * figure.height
        lift = min(rng.uniform(0.1, 0.2), ground - height) if figure.floats else 0
        bottom = 1 if figure.cropped else ground - lift
        boxes.append(Box(left=left, top=bottom - height, right=right, bottom=bottom))
    return boxes


def view(plate: Image.Image, shot: Shot, size: tuple[int, int], seed: int) -> Image.Image:
    """What the camera sees of a place: nearer shots see less of it, panned by the seed."""
    width, height = size
    zoomed = ImageOps.fit(plate, (round(width * ZOOM[shot]), round(height * ZOOM[shot])), Image.Resampling.LANCZOS)
    left, top = random.Random(seed).randint(0, zoomed.width - width), (zoomed.height - height) // 2
    return zoomed.crop((left, top, left + width, top + height))
