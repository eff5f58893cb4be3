"""What a pixel's label means, and the depth that follows from it.

A label is `16 * slot + part`. Slot 0 is the scenery, whose parts are its layers. Slots from 1 are the cast, in order.
A prop that nobody holds takes slot 4, or 5 beside a cast of four.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

LABELS_PER_SLOT = 16
LARGEST_CAST = 4

SKY, FAR, MID, GROUND, NEAR, WALL, BEHIND, BEFORE = range(8)  # the last two are furniture in use
PARTS = [
    "scenery",
    "skin",
    "hair",
    "top",
    "bottom",
    "shoes",
    "hat",
    "cape",
    "scarf",
    "glasses",
    "face",
    "creature",
    "prop",
    "wheelchair",
    "cloak",  # a cape seen from behind
    "backpack",
]
PART = {name: index for index, name in enumerate(PARTS)}

LAYER_DEPTHS = {SKY: 0, FAR: 30, WALL: 50, MID: 70, NEAR: 200, BEHIND: 160, BEFORE: 234}
PART_DEPTHS = {
    "cape": 172,
    "bottom": 194,
    "shoes": 198,
    "top": 200,
    "hair": 204,
    "creature": 204,
    "hat": 208,
    "skin": 212,
    "scarf": 216,
    "cloak": 214,
    "backpack": 215,
    "wheelchair": 217,
    "face": 218,
    "prop": 224,
    "glasses": 226,
}
DEPTH_PER_SLOT = 4  # keeps the edge between two overlapping figures visible


def label_of(slot: int, part: str) -> int:
    return LABELS_PER_SLOT * slot + PART[part]


def prop_slot(cast_size: int) -> int:
    return max(4, cast_size + 1)


def subjects(labels: Pixels) -> NDArray[np.bool]:
    """Where a figure or a prop is."""
    return labels >= LABELS_PER_SLOT


def _depths_by_label() -> Pixels:
    depths = np.zeros(256, np.uint8)
    for layer, depth in LAYER_DEPTHS.items():
        depths[layer] = depth
    for slot in range(1, prop_slot(LARGEST_CAST) + 1):
        for part, depth in PART_DEPTHS.items():
            depths[label_of(slot, part)] = depth + DEPTH_PER_SLOT * (slot - 1)
    return depths


DEPTHS = _depths_by_label()


def depth_of(labels: Pixels, behind: Iterable[int] = ()) -> Pixels:
    """Near is bright. Each label has one depth, except the ground, which slopes toward the viewer.

    The slots in `behind` are pressed into a band just beyond every other figure's body.
    """
    depths = DEPTHS.copy()
    for slot in behind:
        own = slice(LABELS_PER_SLOT * slot, LABELS_PER_SLOT * (slot + 1))
        depths[own] = depths[own] // 5 + 145
    slope = np.linspace(-110, 215, len(labels)).clip(0).astype(np.uint8)
    return np.where(labels == GROUND, slope[:, None], depths[labels])
