"""Finds a cast by its sheets and boxes alone, in a picture where nothing can be found by name."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.vision import references
from panelwright.tools.vision.likeness import Likeness, likenesses
from panelwright.tools.vision.masks import Mask, bounds
from panelwright.tools.vision.proposals import Proposal, in_box, propose
from panelwright.tools.vision.subject import striking_subject

SAME_KIND = 0.42
"""DINO's cosine between two cut-outs. Scenery seldom comes this near to a figure."""
OUTLINE_WEIGHT = 0.2
"""How much a sure outline counts beside the likeness."""
SLACK = 0.06
"""A whole figure may be this much less like the sheet than a part of it is, and still be taken."""


class Recognised(NamedTuple):
    mask: Mask
    score: float
    """How far its outline can be trusted, from 0 to 1."""


def described(bench: Bench, picture: Image.Image) -> list[tuple[Proposal, Likeness]]:
    """Everything that might be a subject, and how it looks."""
    proposals = propose(bench, picture)
    return list(zip(proposals, likenesses(bench, picture, [one.mask(picture.size) for one in proposals]), strict=True))


def _clash(one: Proposal, other: Proposal) -> bool:
    return max(one.within(other), other.within(one)) > 0.5


def _boxed(bench: Bench, picture: Image.Image, target: Target) -> Proposal | None:
    """Whoever stands in the box, even if they are unlike the sheet: that is for an audit to say, or an edit to mend."""
    if not target.box or (one := in_box(bench, picture, target.box)).area < 0.001:
        return None
    if not target.sheet:
        return one
    [seen], sheet = (
        likenesses(bench, picture, [one.mask(picture.size)]),
        references.likeness(bench, target.sheet, target.label),
    )
    someone = one.crispness > 0.7 and one.attention > 0.5 * one.area
    return one if someone or sheet.shape @ seen.shape >= SAME_KIND else None


def _search(bench: Bench, picture: Image.Image, sheets: dict[int, Likeness], taken: dict[int, Proposal]) -> None:
    """The surest match takes its figure first, and the others look among what is left."""
    fits = [
        (sheet.to(seen) + OUTLINE_WEIGHT * one.crispness, row, one)
        for one, seen in described(bench, picture)
        for row, sheet in sheets.items()
        if sheet.shape @ seen.shape >= SAME_KIND
    ]
    fits.sort(key=lambda fit: -fit[0])
    bests = {}
    for fit, row, one in fits:
        if row not in taken and not any(_clash(one, other) for other in taken.values()):
            taken[row], bests[row] = one, fit
    for row, best in bests.items():
        part = taken.pop(row)
        around = [
            one
            for fit, whose, one in fits
            # A face draws most of a figure's attention, so what draws far more than the part has a second face in it.
            if whose == row and fit >= best - SLACK and one.completes(part) and one.attention < 2.5 * part.attention
            if not any(_clash(one, other) for other in taken.values())
        ]
        whole = max(around, key=lambda one: one.area, default=part)
        # A box gives a cleaner outline than a point does, and the same one that later calls will get.
        outlined = in_box(bench, picture, bounds(whole.mask(picture.size)))
        taken[row] = outlined if whole.within(outlined) > 0.7 else whole


def recognise(bench: Bench, picture: Image.Image, cast: Sequence[Target]) -> list[Recognised | None]:
    taken = {row: boxed for row, target in enumerate(cast) if (boxed := _boxed(bench, picture, target))}
    sheets = {
        row: references.likeness(bench, target.sheet, target.label)
        for row, target in enumerate(cast)
        if target.sheet and row not in taken
    }
    if sheets:
        _search(bench, picture, sheets, taken)
    found = {row: Recognised(one.mask(picture.size), one.crispness**2) for row, one in taken.items()}
    if len(cast) == 1 and not (cast[0].sheet or cast[0].box):
        mask = striking_subject(bench, picture, cast[0].label)
        found = {} if mask is None else {0: Recognised(mask, 0.5)}
    # Where outlines overlap, the smaller figure is the one in front: the larger one's box took it in.
    results: list[Recognised | None] = [None] * len(cast)
    for row, (mask, score) in sorted(found.items(), key=lambda item: item[1].mask.sum()):
        for other in filter(None, results):
            mask = mask & ~other.mask
        results[row] = Recognised(mask, score) if mask.sum() > 0.2 * found[row].mask.sum() else None
    return results
