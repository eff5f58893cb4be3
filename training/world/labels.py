"""What a pixel's label means, and the depth that follows from it.

A label is `16 * slot + part`. Slot 0 is the scenery, whose parts are its layers. Slots 1 to 3 are the cast, in order,
and slot 4 is a prop that nobody holds.
"""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

LABELS_PER_SLOT = 16
PROP_SLOT = 4

SKY, FAR, MID, GROUND, NEAR, WALL = range(6)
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
]
PART = {name: index for index, name in enumerate(PARTS)}

LAYER_DEPTHS = {SKY: 0, FAR: 30, WALL: 50, MID: 70, NEAR: 200}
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
    "face": 218,
    "prop": 224,
    "glasses": 226,
}
DEPTH_PER_SLOT = 4  # keeps the edge between two overlapping figures visible


def label_of(slot: int, part: str) -> int:
    return LABELS_PER_SLOT * slot + PART[part]


def subjects(labels: Pixels) -> NDArray[np.bool]:
    """Where a figure or a prop is."""
    return labels >= LABELS_PER_SLOT


def _depths_by_label() -> Pixels:
    depths = np.zeros(256, np.uint8)
    for layer, depth in LAYER_DEPTHS.items():
        depths[layer] = depth
    for slot in range(1, PROP_SLOT + 1):
        for part, depth in PART_DEPTHS.items():
            depths[label_of(slot, part)] = depth + DEPTH_PER_SLOT * (slot - 1)
    return depths


DEPTHS = _depths_by_label()


def depth_of(labels: Pixels) -> Pixels:
    """Near is bright. Each label has one depth, except the ground, which slopes toward the viewer."""
    slope = np.linspace(-110, 215, len(labels)).clip(0).astype(np.uint8)
    return np.where(labels == GROUND, slope[:, None], DEPTHS[labels])
