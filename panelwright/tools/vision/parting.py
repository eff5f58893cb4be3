"""Parts figures that touch, which a segmenter sees as one patch."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.segmentation import watershed

from panelwright.tools.vision.align import Figure, Pose, align, around
from panelwright.tools.vision.masks import Mask, bounds, from_box
from panelwright.values import Box


def by_seeds(picture: Image.Image, patch: Mask, seeds: Sequence[Mask]) -> list[Mask]:
    """Each seed spreads through the patch until it meets another, which it tends to do at an edge of colour."""
    steepness = np.abs(np.gradient(np.asarray(picture, np.float32), axis=(0, 1))).sum((0, 3))
    markers = np.select(list(seeds), range(1, len(seeds) + 1)) * patch
    owners = watershed(steepness, markers, mask=patch)
    return by_nearness(patch, [owners == index + 1 for index in range(len(seeds))])


def by_nearness(patch: Mask, cores: Sequence[Mask]) -> list[Mask]:
    """What no core holds goes to the nearest."""
    owners = np.select(list(cores), range(1, len(cores) + 1))
    nearest = ndimage.distance_transform_edt(owners == 0, return_distances=False, return_indices=True)
    parts = [patch & (owners[tuple(nearest)] == index + 1) for index in range(len(cores))]
    return [part for part in parts if part.any()]


def by_boxes(picture: Image.Image, patch: Mask, boxes: Sequence[Box]) -> list[Mask]:
    """A part for each box that the patch fills. One that it merely reaches into is somebody else's, or empty."""
    areas = [from_box(box, picture.size) for box in boxes]
    filled = [
        area
        for box, area in zip(boxes, areas, strict=True)
        if (patch & area).sum() > 0.2 * area.sum() and box.overlap(bounds(patch & area)) > 0.6
    ]
    if len(filled) < 2:
        return [patch]
    shared = np.sum(filled, axis=0) > 1
    seeds = [own for area in filled if (own := patch & area & ~shared).sum() > 0.2 * (patch & area).sum()]
    return by_seeds(picture, patch, seeds) if len(seeds) > 1 else [patch]


def _heads(picture: Image.Image, patch: Mask, sheets: Sequence[Figure]) -> list[Pose]:
    """The surest first. A sheet that has its head already must fit a second one well."""
    heads: list[Pose] = []
    least, left = dict.fromkeys(sheets, 0.55), patch
    while sheets and len(heads) < 4 and left.sum() > 0.4 * patch.sum():
        tried = {sheet: align(sheet, Figure(picture, left)) for sheet in sheets}
        fitting = [sheet for sheet in sheets if tried[sheet][1] > least[sheet]]
        if not fitting:
            break
        best = max(fitting, key=lambda sheet: tried[sheet][1])
        heads.append(tried[best][0])
        least[best], left = 0.8, left & (np.hypot(*around(heads[-1], picture.size)) > 1)
    return heads


def by_heads(picture: Image.Image, patch: Mask, sheets: Sequence[Figure]) -> list[Mask]:
    """The sheets' heads are looked for in the patch, and each takes the body that hangs from it."""
    heads = _heads(picture, patch, sheets)
    seeds = [
        patch & ((np.hypot(across, down) < 0.9) | (np.abs(across) < 0.35) & (down > 0) & (down < 2.6))
        for across, down in (around(head, picture.size) for head in heads)
    ]
    return by_seeds(picture, patch, seeds) if len(seeds) > 1 else [patch]


def at_waist(picture: Image.Image, patch: Mask) -> list[Mask]:
    """Two figures side by side make two humps, with a dip where they touch."""
    left, top, right, bottom = bounds(patch).pixels(picture.size)
    margin = max(1, (right - left) // 12)
    thickness = ndimage.uniform_filter1d(patch.sum(0).astype(float), margin)
    humps = np.minimum(np.maximum.accumulate(thickness), np.maximum.accumulate(thickness[::-1])[::-1])
    waist = int((humps - thickness).argmax())
    # The neck of someone lying down makes a dip too, but in a patch that is long and low.
    upright = humps[waist] > max(0.4 * (bottom - top), 0.4 * (right - left))
    if not (upright and thickness[waist] < 0.7 * humps[waist] and 0.2 < patch[:, :waist].sum() / patch.sum() < 0.8):
        return [patch]
    columns = np.broadcast_to(np.arange(picture.width), patch.shape)
    return by_seeds(picture, patch, [columns < waist - margin, columns > waist + margin])


def if_bulky(picture: Image.Image, patch: Mask, sheets: Sequence[Figure]) -> list[Mask]:
    if not sheets or Figure(picture, patch).bulk < 1.5 * max(sheet.bulk for sheet in sheets):
        return [patch]
    return parts if len(parts := by_heads(picture, patch, sheets)) > 1 else at_waist(picture, patch)
