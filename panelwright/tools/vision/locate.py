"""Decides which of the things found in a picture is which member of its cast."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.optimize import linear_sum_assignment

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.vision import parting, players, references
from panelwright.tools.vision.align import Figure
from panelwright.tools.vision.finder import SMALLEST, UNNAMED, Found, SegmenterFinder, finder
from panelwright.tools.vision.likeness import likenesses
from panelwright.tools.vision.masks import Mask, bounds, grow, shrink
from panelwright.tools.vision.recognise import recognise
from panelwright.tools.vision.scale import reduced, resized
from panelwright.values import Box

LEAST_FIT = 0.25
SAME_FIGURE = 0.7
"""A likeness to the sheet that outweighs being called by the wrong name."""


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
    small, size = reduced(picture), picture.size
    strangers: list[Found] = []
    if any(target.foreign for target in cast) and not finder(bench).knows(small):
        located = [one and Located(one.mask, one.mask, one.score) for one in recognise(bench, small, cast)]
    else:
        located, strangers = _by_name(bench, small, cast)
    return (
        [one and Located(resized(one.mask, size), resized(one.with_held, size), one.score) for one in located],
        [replace(one, mask=resized(one.mask, size)) for one in strangers],
    )


def present(bench: Bench, picture: Image.Image, cast: Sequence[Target]) -> dict[str, Located]:
    """By id, those of the cast who are found."""
    return {target.id: one for target, one in zip(cast, match(bench, picture, cast)[0], strict=True) if one}


def boxes_of(bench: Bench, picture: Image.Image, cast: Sequence[Target]) -> dict[str, Box]:
    return {subject: bounds(one.with_held) for subject, one in present(bench, picture, cast).items()}


def figures(bench: Bench, picture: Image.Image, cast: Sequence[Target]) -> list[Found]:
    """What the profile's finder sees, with members of the cast who touch taken apart."""
    own, labels = finder(bench), list(dict.fromkeys(target.label for target in cast))
    found = own.find(picture, labels)
    if not isinstance(own, SegmenterFinder) or not cast:
        return found
    boxes = [target.box for target in cast if target.box]
    sharing = [target for target in cast if target.covered]
    parts = [
        part
        for one in found
        for part in (len(sharing) > 1 and players.by_names(own, picture, one.mask, sharing))
        or parting.by_boxes(picture, one.mask, boxes)
    ]
    found = found if len(parts) == len(found) else own.rate(picture, parts, labels)
    if not cast[0].foreign and (len(cast) == 1 or len(boxes) == len(cast)):
        return found
    # Otherwise a patch is parted if it is too bulky for one, or if that accounts for someone who would be missing.
    sheets = [references.figure(bench, target.sheet, target.label) for target in cast if target.sheet]
    parts = [part for one in found for part in parting.if_bulky(picture, one.mask, sheets)]
    found = found if len(parts) == len(found) else own.rate(picture, parts, labels)
    for _ in cast:
        if (accounted := _accounted_for(cast, found)) == len(cast):
            break
        trials = (
            [*found[:index], *own.rate(picture, parts, labels), *found[index + 1 :]]
            for index, one in enumerate(found)
            for parts in _partings(own, picture, one.mask, labels, sheets)
        )
        found = next((trial for trial in trials if _accounted_for(cast, trial) > accounted), found)
    return found


def _partings(
    own: SegmenterFinder, picture: Image.Image, patch: Mask, labels: list[str], sheets: list[Figure]
) -> Iterator[list[Mask]]:
    yield parting.by_heads(picture, patch, sheets)
    yield parting.at_waist(picture, patch)
    for label in labels:
        named = own.outline(picture, label)
        seeds = [shrink(patch & side, min(picture.size) / 64) for side in (named, ~named)]
        if all(seed.mean() > SMALLEST for seed in seeds):
            yield parting.by_seeds(picture, patch, seeds)


def _answering(cast: Sequence[Target], found: list[Found], least: float) -> Mask:
    rows = [[one.scores[target.label] >= least for one in found] for target in cast]
    return np.array(rows, bool).reshape(len(cast), len(found))


def _accounted_for(cast: Sequence[Target], found: list[Found]) -> int:
    answering = _answering(cast, found, UNNAMED)
    return int(answering[linear_sum_assignment(answering, maximize=True)].sum())


def _resemblance(bench: Bench, picture: Image.Image, cast: Sequence[Target], found: list[Found]) -> NDArray[np.float64]:
    """Of each figure to each sheet. It is worked out only where neither a box nor the name settles the matter."""
    answering, table = _answering(cast, found, LEAST_FIT), np.zeros((len(cast), len(found)))
    settled = (answering.sum(1) == 1) & (answering @ answering.sum(0) == 1)
    known = [row for row, target in enumerate(cast) if target.sheet]
    # Rivals for one figure must be measured alike, so one who is in doubt has all of them measured.
    in_doubt = any(not (settled[row] or cast[row].box) and (cast[row].foreign or len(cast) > 1) for row in known)
    sheets = {row: references.likeness(bench, cast[row].sheet or "", cast[row].label) for row in known if in_doubt}
    seen = likenesses(bench, picture, [one.mask for one in found]) if sheets else []
    for row, sheet in sheets.items():
        table[row] = [sheet.to(one) for one in seen]
    return table


def _by_name(bench: Bench, picture: Image.Image, cast: Sequence[Target]) -> tuple[list[Located | None], list[Found]]:
    found = figures(bench, picture, cast)
    fits = np.array([[_fit(target, one) for one in found] for target in cast]).reshape(len(cast), len(found))
    resemblance = _resemblance(bench, picture, cast, found)
    located: list[Located | None] = [None] * len(cast)
    spare = dict(enumerate(found))
    alone = np.array([[target.box is None and not target.foreign] for target in cast])
    eligible = (fits >= LEAST_FIT) | (resemblance >= SAME_FIGURE) | alone
    for row, column in zip(*linear_sum_assignment((fits + 3 * resemblance) * eligible, maximize=True), strict=True):
        if eligible[row, column]:
            mask, thing = found[column].mask, _held(bench, picture, cast[row], found[column])
            if (share := (mask & ~thing).sum() / mask.sum()) < (0.1 if cast[row].covered else 1 / 3):
                thing, share = np.zeros_like(mask), 1
            whole = mask | thing if alone[row, 0] else mask
            located[row] = Located(mask & ~thing, whole, min(1, spare.pop(column).scores[cast[row].label] / share))
    return located, [one for one in spare.values() if max(one.scores.values()) > 0.5]


def _held(bench: Bench, picture: Image.Image, target: Target, found: Found) -> Mask:
    own, margin = finder(bench), min(picture.size) / 100
    if target.holding_label:
        return own.outline(picture, target.holding_label)
    if target.foreign and isinstance(own, SegmenterFinder) and found.scores[target.label] > 0.5:
        # A picture made elsewhere may put something in a hand that its page does not mention.
        return grow(shrink(found.mask & ~own.outline(picture, target.label), margin), 2 * margin) & found.mask
    return np.zeros_like(found.mask)


def _fit(target: Target, found: Found) -> float:
    score = found.scores[target.label]
    if target.box:
        return score + target.box.overlap(bounds(found.mask))
    return score + float(found.mask.mean()) * (0.1 if target.foreign else 1)
