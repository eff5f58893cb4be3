"""Decides which of the things found in a picture is which member of its cast."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.vision.finder import Found, finder
from panelwright.tools.vision.masks import Mask, bounds

LEAST_FIT = 0.25


@dataclass
class Located:
    mask: Mask
    """The subject, less what it holds."""
    with_held: Mask
    score: float


def match(bench: Bench, picture: Image.Image, cast: Sequence[Target]) -> tuple[list[Located | None], list[Found]]:
    """Returns where each target is, if anywhere, and the figures that nobody accounts for.

    Where the merge put someone counts as well as what they look like, which tells two girls apart.
    """
    if not cast:
        return [], []
    held = list(dict.fromkeys(target.holding_label for target in cast if target.holding_label))
    labels = list(dict.fromkeys(target.label for target in cast))
    found = finder(bench).find(picture, labels)
    objects = {label: finder(bench).outline(picture, label) for label in held}
    fits = np.array([[_fit(target, one) for one in found] for target in cast]).reshape(len(cast), len(found))
    located: list[Located | None] = [None] * len(cast)
    spare = dict(enumerate(found))
    for row, column in zip(*linear_sum_assignment(fits, maximize=True), strict=True):
        target, mask = cast[row], found[column].mask
        if fits[row, column] >= LEAST_FIT or target.box is None:
            thing = objects[target.holding_label] if target.holding_label else np.zeros_like(mask)
            thing = thing if (mask & ~thing).sum() > mask.sum() / 3 else np.zeros_like(mask)
            whole = mask | thing if target.box is None else mask
            located[row] = Located(mask & ~thing, whole, spare.pop(column).scores[target.label])
    return located, [one for one in spare.values() if max(one.scores.values()) > 0.5]


def _fit(target: Target, found: Found) -> float:
    return found.scores[target.label] + (target.box.overlap(bounds(found.mask)) if target.box else found.mask.mean())
