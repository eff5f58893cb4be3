"""Outlines whatever might be a subject, in a picture of any world: DINO says where to point, and SAM what is there."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from scipy import ndimage
from torch import Tensor
from torchvision.ops import box_iou, masks_to_boxes

from panelwright.tools.bench import Bench
from panelwright.tools.vision.features import dino
from panelwright.tools.vision.masks import Mask, bounds
from panelwright.tools.vision.memo import fingerprint, remembered
from panelwright.tools.vision.sam import enlarge, outliner
from panelwright.values import Box

GLANCE = (336, 336)
POINTS, BOXES, HEADS, KEPT = 20, 20, 3, 28
BUILDS = (1.3, 2), (1.6, 2.6), (2, 3.5), (2.6, 5.5)
"""The width and height of a figure in heads, from a cartoon's to a grown person's."""
LARGEST, CRISP = 0.8, 0.82
SAME = 0.8
"""The IoU past which two outlines are one."""


@dataclass(eq=False)
class Proposal:
    logits: Tensor
    """SAM's own, which are coarse and take little room."""
    crispness: float
    """Near 1 if SAM is sure where the edge is, as it is of whole things."""
    attention: float
    """The share of DINO's attention that it draws, beyond what its area would."""

    @property
    def promise(self) -> float:
        return self.crispness**2 * float(max(self.attention + 0.01, 0) ** 0.5)

    @property
    def area(self) -> float:
        return float((self.logits > 0).float().mean())

    def within(self, other: "Proposal") -> float:
        """The share of it that the other covers."""
        own = self.logits > 0
        return float((own & (other.logits > 0)).sum() / own.sum().clamp(min=1))

    def completes(self, part: "Proposal") -> bool:
        """Whether it adds to the part what a body adds to a head, and scenery does not: interest, or a sure edge."""
        least = 0.5 if self.crispness > CRISP else 1.1
        larger = self.area > part.area and part.within(self) > 0.8
        return larger and self.crispness > 0.6 and self.attention > least * part.attention

    def mask(self, size: tuple[int, int]) -> Mask:
        return tidy(enlarge(self.logits, size))


def tidy(mask: Mask) -> Mask:
    """Without the specks and pinholes that SAM leaves."""
    for _ in ("specks", "pinholes"):
        parts = ndimage.label(mask)[0]
        sizes = np.bincount(parts.ravel())
        least = min(0.02 * min(mask.sum(), (~mask).sum()), sizes[1:].max(initial=0))
        mask = ~(mask & (sizes >= least)[parts])
    return mask


def _peaks(attention: Tensor) -> Tensor:
    """The most attended patches, none next to another, as (x, y) in fractions."""
    left, points = attention.clone(), []
    for _ in range(POINTS):
        row, column = divmod(int(left.argmax()), left.shape[1])
        left[max(0, row - 1) : row + 2, max(0, column - 1) : column + 2] = 0
        left[max(0, row - 3) : row + 4, max(0, column - 3) : column + 4] *= 0.8
        points.append(((column + 0.5) / left.shape[1], (row + 0.5) / left.shape[0]))
    return torch.tensor(points)


def _rated(logits: Tensor, attention: Tensor) -> list[Proposal]:
    weights = F.interpolate(attention[None, None], logits.shape[1:], mode="bilinear")[0, 0]
    return [
        Proposal(
            logits=one.clone(),
            crispness=float((one > 1).sum() / (one > -1).sum().clamp(min=1)),
            attention=float(weights[one > 0].sum() / weights.sum() - (one > 0).float().mean()),
        )
        for one in logits
    ]


def is_thing(one: Proposal) -> bool:
    """Not a speck, nor a backdrop, which runs along the picture's edges, nor a whole scene inside a margin."""
    if not 0.003 < one.area < LARGEST:
        return False
    mask = np.asarray(one.logits > 0)
    rim = np.concatenate([mask[1], mask[-2], mask[:, 1], mask[:, -2]]).mean()
    return bool(rim < 0.4) and (one.area < 0.55 or one.area < 0.75 * bounds(mask).area)


def _distinct(proposals: list[Proposal]) -> list[Proposal]:
    kept: list[Proposal] = []
    for one in sorted(filter(is_thing, proposals), key=lambda one: -one.crispness):
        own = one.logits > 0
        if all((own & (other.logits > 0)).sum() < SAME * (own | (other.logits > 0)).sum() for other in kept):
            kept.append(one)
    return kept


def _joined(parts: list[Proposal]) -> list[list[float]]:
    """Boxes around parts that touch. A point gives a head or a jacket, where a box gives their owner."""
    inside = torch.stack([torch.from_numpy(tidy(np.asarray(one.logits > 0))) for one in parts])
    near = F.max_pool2d(inside.float(), 5, 1, 2) > 0
    edges = (masks_to_boxes(inside) + torch.tensor([0, 0, 1, 1])) / torch.tensor(inside.shape[:0:-1] * 2)
    pairs = [(a, b) for a, b in combinations(range(len(parts)), 2) if (near[a] & inside[b]).any()]
    boxes = edges[[index for index, one in enumerate(parts) if one.crispness > 0.9]]
    known = len(boxes)
    for a, b in sorted(pairs, key=lambda pair: -parts[pair[0]].promise * parts[pair[1]].promise):
        box = torch.cat([edges[[a, b], :2].amin(0), edges[[a, b], 2:].amax(0)])[None]
        if not (box_iou(box, boxes) > SAME).any():
            boxes = torch.cat([boxes, box])
    joined: list[list[float]] = boxes[known : known + BOXES].tolist()
    return joined


def _bodies(parts: list[Proposal]) -> list[list[float]]:
    """Boxes that hang from the likeliest heads. Plain clothes draw no attention, so no point falls on them."""
    heads: list[Proposal] = []
    for one in sorted(parts, key=lambda one: -one.promise):
        if len(heads) < HEADS and one.area < 0.15 and all(one.within(other) < 0.5 for other in heads):
            heads.append(one)
    boxes = []
    for head in (bounds(tidy(np.asarray(one.logits > 0))) for one in heads):
        middle, half, height = (head.left + head.right) / 2, (head.right - head.left) / 2, head.bottom - head.top
        for across, down in BUILDS:
            edges = middle - across * half, head.top - 0.15 * height, middle + across * half, head.top + down * height
            boxes.append(list(edges))
    return boxes


def _roomier(parts: list[Proposal]) -> list[list[float]]:
    """Boxes with room to spare around the likeliest figures, to take in hair, a hat or a tail."""
    boxes = []
    for box in (bounds(tidy(np.asarray(one.logits > 0))) for one in wholes(parts)[: HEADS + 1]):
        across, down = 0.35 * (box.right - box.left), 0.18 * (box.bottom - box.top)
        boxes.append([box.left - across, box.top - down, box.right + across, box.bottom + down])
    return boxes


def _attention(bench: Bench, picture: Image.Image) -> Tensor:
    return remembered(bench, "attention", fingerprint(picture), lambda: dino(bench).attention(picture.resize(GLANCE)))


def _propose(bench: Bench, picture: Image.Image) -> list[Proposal]:
    sam, attention = outliner(bench), _attention(bench, picture)
    parts = _distinct(_rated(sam.under_points(picture, _peaks(attention)), attention))
    bench.check()
    for guess in (lambda some: _joined(some) + _bodies(some), _roomier):
        if parts and (boxes := guess(parts)):
            parts = _distinct(parts + _rated(sam.in_boxes(picture, boxes), attention))
    return sorted(parts, key=lambda one: -one.promise)[:KEPT]


def propose(bench: Bench, picture: Image.Image) -> list[Proposal]:
    """The most promising first. They overlap: a figure, its head, and it with its neighbour may all be there."""
    return remembered(bench, "proposals", fingerprint(picture), lambda: _propose(bench, picture))


def in_box(bench: Bench, picture: Image.Image, box: Box) -> Proposal:
    logits = outliner(bench).in_boxes(picture, [[box.left, box.top, box.right, box.bottom]])
    return _rated(logits, _attention(bench, picture))[0]


def wholes(proposals: list[Proposal]) -> list[Proposal]:
    """The promising ones, best first, less those that are a part of another."""
    best = max((one.promise for one in proposals), default=0)
    good = sorted((one for one in proposals if one.promise > 0.25 * best), key=lambda one: -one.promise)
    sure = [one for one in good if one.crispness > 0.7]
    return [one for one in good if not any(other.completes(one) for other in sure)]
