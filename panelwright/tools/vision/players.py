"""Tells apart those who share an act, and so touch."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.vision import masks, parting
from panelwright.tools.vision.finder import SMALLEST, Finder, finder
from panelwright.tools.vision.masks import Mask


def _bands(bodies: Mask, count: int, stacked: bool) -> list[Mask]:
    """The middle of each one's share of the bodies, from the left or from the top."""
    along = np.indices(bodies.shape)[int(not stacked)]
    edges = [np.quantile(along[bodies], [(index + 0.25) / count, (index + 0.75) / count]) for index in range(count)]
    return [bodies & (along >= start) & (along <= end) for start, end in edges]


def _things(own: Finder, picture: Image.Image, cast: Sequence[Target]) -> Mask:
    return masks.union((own.outline(picture, one.holding_label) for one in cast if one.holding_label), picture.size)


def _grown(picture: Image.Image, whole: Mask, bodies: Mask, seeds: Sequence[Mask]) -> list[Mask]:
    """A table has no edge between those who sit at it, so each takes the part that is nearest."""
    return parting.by_nearness(whole, parting.by_seeds(picture, bodies, seeds))


def by_names(own: Finder, picture: Image.Image, whole: Mask, cast: Sequence[Target]) -> list[Mask] | None:
    """If the finder can tell their kinds apart."""
    bodies = whole & ~_things(own, picture, cast)
    named = [own.outline(picture, target.label) & bodies for target in cast]
    sole = [masks.shrink(one & (np.sum(named, 0) == 1), min(picture.size) / 64) for one in named]
    return _grown(picture, whole, bodies, sole) if all(one.mean() > SMALLEST for one in sole) else None


def apart(
    bench: Bench, picture: Image.Image, cast: Sequence[Target], stacked: bool
) -> tuple[Mask, list[tuple[Mask, float]]]:
    """All that is drawn on the paper; and each one's part of it, with how much of that is of the right kind."""
    own, everything = finder(bench), np.ones(picture.size[::-1], bool)
    whole = masks.union((one.mask for one in own.find(picture, [target.label for target in cast])), picture.size)
    things = _things(own, picture, cast)
    if not (whole & ~things).any():
        return everything, [(everything, -1)] * len(cast)
    whole = masks.sharpened(picture, whole, reach=masks.ON_PAPER)
    bodies = whole & ~things
    parts = by_names(own, picture, whole, cast) or _grown(picture, whole, bodies, _bands(bodies, len(cast), stacked))
    if len(parts) < len(cast):
        return whole, [(whole, -1)] * len(cast)
    named = [own.outline(picture, target.label)[part & bodies] for target, part in zip(cast, parts, strict=True)]
    return whole, [(part, float(right.mean())) for part, right in zip(parts, named, strict=True)]
