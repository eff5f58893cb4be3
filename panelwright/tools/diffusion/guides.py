"""Reads the user's sketch or depth map: where each figure stands, its pose, and the lie of the land."""

from dataclasses import dataclass, field

import numpy as np
import torch
from PIL import Image, ImageOps
from scipy import ndimage
from skimage.filters import threshold_otsu
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Staging
from panelwright.tools.diffusion.edit_cell import Cell
from panelwright.tools.vision import masks
from panelwright.tools.vision.depth import depth_maps
from panelwright.tools.vision.finder import finder
from panelwright.tools.vision.masks import Mask
from panelwright.values import Box

SMALLEST = 0.004
"""Of the picture. A smaller shape is no figure."""
NEAR = 220


@dataclass
class Traced:
    boxes: dict[str, Box] = field(default_factory=dict)
    poses: dict[str, Tensor] = field(default_factory=dict)
    """A depth map of each figure alone."""
    scenery: Tensor | None = None


def _tensor(depth: Image.Image) -> Tensor:
    return torch.from_numpy(np.array(depth.convert("L")))[None] / 255


def _ink(sketch: Image.Image) -> Mask:
    grey = np.asarray(sketch.convert("L"))
    dark = grey <= threshold_otsu(grey)
    return np.asarray(dark if dark.mean() < 0.5 else ~dark)


def _drawn_shapes(ink: Mask) -> Mask:
    """Strokes thickened into bodies. A long level line is the horizon or the floor, and belongs to nobody."""
    side = min(ink.shape)
    level = ndimage.binary_opening(masks.grow(ink, side / 64), np.ones((1, ink.shape[1] * 2 // 5)))
    strokes = ndimage.binary_closing(ink & ~level, np.ones((side // 16, 1))) | ink & ~level
    return masks.solid(masks.grow(strokes, side / 50))


def _near_shapes(depth: Image.Image) -> Mask:
    """What stands out from the ground, which is about as far away all along a row."""
    near = np.asarray(depth.convert("L"), np.float32)
    rise = near - np.percentile(near, 15, axis=1, keepdims=True)
    return np.asarray((rise > 12) & (near > threshold_otsu(near)))


def _largest(shapes: Mask, count: int) -> list[Mask]:
    parts, total = ndimage.label(shapes)
    areas = np.bincount(parts.ravel())
    largest = sorted(range(1, total + 1), key=lambda index: -areas[index])[:count]
    found = [parts == index for index in largest if areas[index] >= SMALLEST * shapes.size]
    return sorted(found, key=lambda mask: masks.bounds(mask).left)


def _sketched(bench: Bench, sketch: Image.Image, depth: Image.Image, labels: list[str]) -> list[Mask]:
    """The figures of a sketch. Stick figures have no depth to be estimated, so theirs is painted into `depth`."""
    found = finder(bench).find(sketch, list(dict.fromkeys(labels))) if finder(bench).knows(sketch) else []
    if len(figures := _largest(masks.union((one.mask for one in found), sketch.size), len(labels))) == len(labels):
        return figures
    figures = _largest(_drawn_shapes(_ink(sketch)), len(labels))
    if any(masks.bounds(figure).area > 0.5 for figure in figures):  # strokes that run into the scenery
        return _largest(_near_shapes(depth), len(labels))
    depth.paste(NEAR, mask=masks.as_picture(masks.union(figures, sketch.size)))
    return figures


def trace(bench: Bench, panel: Staging, size: tuple[int, int]) -> Traced:
    """The guide's largest figures are given to the cast from left to right."""
    if panel.guide is None:
        return Traced()
    guide = ImageOps.fit(bench.picture(panel.guide.picture), size, Image.Resampling.LANCZOS)
    cast, side = [figure.target for figure in panel.figures], bench.profile.diffusion.size
    if panel.guide.kind == "depth":
        depth = guide.convert("L")
        figures = _largest(_near_shapes(depth), len(cast))
    else:
        depth = Image.fromarray((depth_maps(bench, [guide])[0, 0].cpu().numpy() * 255).astype(np.uint8))
        figures = _sketched(bench, guide, depth, [target.label for target in cast])
    traced, covered = Traced(), masks.grow(masks.union(figures, size), side / 32)
    for target, mask in zip(cast, figures, strict=False):
        alone = Image.composite(depth, Image.new("L", size), masks.as_picture(mask))
        traced.boxes[target.id] = masks.bounds(mask)
        traced.poses[target.id] = _tensor(Cell.centred(alone, mask, side, 0.64).crop())
    # A sketch of the figures alone says nothing of the place, which then stays as its plate has it.
    if panel.guide.kind == "depth" or (_ink(guide) & ~covered).mean() > 0.02:
        traced.scenery = _tensor(masks.fill(depth, covered))[None]
    return traced
