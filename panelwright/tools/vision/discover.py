"""Works out who is who with no reference: a subject is what recurs in its own panels and answers to its label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.requests import Shown
from panelwright.tools.vision import paper
from panelwright.tools.vision.finder import finder
from panelwright.tools.vision.likeness import Likeness, likenesses
from panelwright.tools.vision.locate import LEAST_FIT, figures, match
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.proposals import CRISP, wholes
from panelwright.tools.vision.recognise import described
from panelwright.tools.vision.scale import reduced
from panelwright.tools.vision.viewer import answers_to
from panelwright.values import File

WITH, WITHOUT = 6, 2
"""How many panels that name the subject are looked at, and how many that do not, however long the story."""
ASKED = 4
RECURS = 0.85
"""Past this likeness it is the same thing. Scenery, which never changes its pose, earns no more by being identical."""


@dataclass(eq=False)
class Candidate:
    mask: Mask
    likeness: Likeness
    merit: float
    """From 0 to 1: how well it would stand for the subject. A mere part of something has none."""
    across: float
    named: bool
    """Whether the finder has already called it by the label."""


def _candidates(bench: Bench, picture: Image.Image, cast: Sequence[Target], target: Target) -> list[Candidate]:
    """The things in a picture that nobody with a sheet accounts for."""
    located = match(bench, picture, cast)[0] if any(other.sheet for other in cast) else []
    claimed = [one.mask for other, one in zip(cast, located, strict=False) if one and other.sheet]

    def free(mask: Mask) -> bool:
        return all((mask & other).sum() < 0.5 * min(mask.sum(), other.sum()) for other in claimed)

    if named := finder(bench).knows(picture):
        found = figures(bench, picture, cast if target in cast else [*cast, target])
        found = [one for one in found if one.scores[target.label] >= LEAST_FIT and free(one.mask)]
        masks = [one.mask for one in found]
        looks = likenesses(bench, picture, masks)
        merits = [(one.scores[target.label] + one.leanings.get(target.label, 0)) / 2 for one in found]
    else:
        seen = {one: look for one, look in described(bench, picture) if free(one.mask(picture.size))}
        masks, looks = [one.mask(picture.size) for one in seen], list(seen.values())
        # A ragged outline holds some scenery, which would then be looked for in every panel.
        whole = wholes([one for one in seen if one.crispness > CRISP] or list(seen))
        merits = [min(1, 2 * one.promise) * (one in whole) for one in seen]
    middles = [float(mask.nonzero()[1].mean()) / picture.width for mask in masks]
    return [Candidate(*parts, named) for parts in zip(masks, looks, merits, middles, strict=True)]


def _sample(panels: list[Shown], count: int) -> list[Shown]:
    """Spread through the story, and the least crowded of each stretch."""
    stretches = np.array_split(np.arange(len(panels)), min(count, len(panels))) if panels else []
    return [min((panels[index] for index in stretch), key=lambda panel: len(panel.cast)) for stretch in stretches]


def companions(panels: Sequence[Shown], target: Target) -> list[Target]:
    """The others without a sheet who are in exactly the same panels, so that recurring cannot tell them from it."""

    def presence(one: Target) -> list[bool]:
        return [any(other.id == one.id for other in panel.cast) for panel in panels]

    cast = next(panel.cast for panel, present in zip(panels, presence(target), strict=True) if present)
    return [one for one in cast if one.id != target.id and not one.sheet and presence(one) == presence(target)]


def discover(bench: Bench, panels: Sequence[Shown], target: Target) -> File | None:
    """A first sheet, good enough to find the subject by."""
    own = [panel for panel in panels if any(one.id == target.id for one in panel.cast)]
    # Where it is alone, there is no mistaking it for another of the cast.
    sample = _sample(own, WITH - 1)
    sample += sorted((panel for panel in own if panel not in sample), key=lambda panel: len(panel.cast))[:1]
    others = _sample([panel for panel in panels if panel not in own and panel.cast], WITHOUT)
    pictures, seen = [], []
    for panel in sample + others:
        bench.check()
        pictures.append(reduced(bench.picture(panel.picture)))
        seen.append(_candidates(bench, pictures[-1], panel.cast, target))
    by_order = 0.3 if companions(panels, target) else 0

    def nearest(one: Candidate, among: list[Candidate]) -> tuple[float, Candidate | None]:
        return max(
            ((one.likeness.to(other.likeness), other) for other in among), key=lambda pair: pair[0], default=(0, None)
        )

    def worth(one: Candidate) -> float:
        gains = []
        for panel, among in zip(sample, seen, strict=False):
            likeness, twin = nearest(one, among)
            # All else being equal, a page names its cast from left to right.
            place = ([other.id for other in panel.cast].index(target.id) + 0.5) / len(panel.cast)
            hints = 0.4 * (twin if twin.named else one).merit - by_order * abs(twin.across - place) if twin else 0
            gains.append(min(likeness, RECURS) + hints)
        elsewhere = [max(0.6, nearest(one, among)[0]) for among in seen[len(sample) :]] or [0]
        return float(np.mean(gains) - 0.5 * np.mean(elsewhere)) + 0.02 * one.merit

    pool = [
        (one, picture)
        for picture, among in zip(pictures[: len(sample)], seen, strict=False)
        for one in among
        if one.merit
    ]
    pool.sort(key=lambda pair: -worth(pair[0]))
    for _ in range(ASKED):
        if not pool:
            break
        one, picture = pool[0]
        if one.named or answers_to(bench, picture, one.mask, target.label) > 0.9:
            return bench.keep_picture(paper.mount(picture, one.mask, 224))
        pool = [pair for pair in pool if pair[0].likeness.to(one.likeness) < RECURS]
    return None
