"""Sizes and places the figures of a panel so that none hides another or leaves the frame."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageOps

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import View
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


def working_size(aspect: float, side: int) -> tuple[int, int]:
    """The shorter side is the model's own."""
    return round(side * max(1, aspect) / 8) * 8, round(side / min(1, aspect) / 8) * 8


def arrange(figures: Sequence[Extent], shot: Shot, aspect: float, seed: int, lean: str | None = None) -> list[Box]:
    """One row, from left to right, shrunk together until it fits. `aspect` is the panel's width over its height."""
    if not figures:
        return []
    rng = random.Random(seed)
    width = sum(figure.width for figure in figures) / aspect
    scale = min(HEIGHT[shot], (1 - GAP * (len(figures) + 1)) / width, 0.9 / max(figure.height for figure in figures))
    spare = 1 - scale * width - GAP * (len(figures) + 1)
    shares = [rng.uniform(0.6, 1.4) for _ in range(len(figures) + 1)]
    if lean and len(figures) == 1:
        shares[lean == "right"] = 0.1
    ground = rng.uniform(0.91, 0.95) - 0.03 * (shot == "wide")
    boxes, right = [], 0.0
    for figure, share in zip(figures, shares, strict=False):
        left = right + GAP + spare * share / sum(shares)
        right, height = left + scale * figure.width / aspect, scale * figure.height
        lift = min(rng.uniform(0.1, 0.2), ground - height) if figure.floats else 0
        bottom = 1 if figure.cropped else ground - lift
        boxes.append(Box(left=left, top=bottom - height, right=right, bottom=bottom))
    return boxes


def free_span(others: Sequence[Box], middle: float | None) -> tuple[float, float]:
    """The stretch of the panel's width between its figures that holds `middle`, or else the widest."""
    edges = [0, *(edge for box in sorted(others, key=lambda box: box.left) for edge in (box.left, box.right)), 1]
    spans = [(left + GAP / 2, right - GAP / 2) for left, right in zip(edges[::2], edges[1::2], strict=True)]
    return max(spans, key=lambda span: (middle is not None and span[0] <= middle <= span[1], span[1] - span[0]))


def squeeze_in(figure: Extent, scale: float, was: Box | None, others: Sequence[Box], aspect: float) -> Box | None:
    """A box that leaves the others where they stand, near where the figure `was`. None if it would shrink too much."""
    middle = (was.left + was.right) / 2 if was else None
    left, right = free_span(others, middle)
    if was:
        left, right = min(left, was.left), max(right, was.right)
    ground = was.bottom if was else min(0.95, max((box.bottom for box in others), default=0.93))
    bottom = 1 if figure.cropped else ground - 0.15 * (figure.floats and not was)
    fitting = min(scale, (right - left) * aspect / figure.width, bottom / figure.height)
    if fitting < 0.7 * scale:
        return None
    width = fitting * figure.width / aspect
    start = min(max(left, (middle or (left + right) / 2) - width / 2), right - width)
    return Box(left=start, top=bottom - fitting * figure.height, right=start + width, bottom=bottom)


def view(bench: Bench, seen: View, size: tuple[int, int]) -> Image.Image:
    """What the camera sees of a place: nearer shots see less of it, panned by the seed."""
    (width, height), zoom = size, ZOOM[seen.shot]
    zoomed = ImageOps.fit(
        bench.picture(seen.plate), (round(width * zoom), round(height * zoom)), Image.Resampling.LANCZOS
    )
    left, top = random.Random(seen.seed).randint(0, zoomed.width - width), (zoomed.height - height) // 2
    return zoomed.crop((left, top, left + width, top + height))
