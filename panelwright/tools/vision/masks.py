"""Masks are boolean arrays the size of their picture."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage

from panelwright.values import Box

Mask = NDArray[np.bool_]


def box_of(edges: Iterable[float]) -> Box:
    left, top, right, bottom = (round(min(1, max(0, float(edge))), 4) for edge in edges)
    return Box(left=left, top=top, right=right, bottom=bottom)


def bounds(mask: Mask) -> Box:
    rows, columns = mask.nonzero()
    height, width = mask.shape
    return box_of([columns.min() / width, rows.min() / height, (columns.max() + 1) / width, (rows.max() + 1) / height])


def grow(mask: Mask, pixels: float) -> Mask:
    grown: Mask = ndimage.distance_transform_edt(~mask) <= pixels if mask.any() else mask
    return grown


def shrink(mask: Mask, pixels: float) -> Mask:
    return ~grow(~mask, pixels)


def feather(mask: Mask, pixels: float) -> Image.Image:
    """Opaque on the mask, and falling to exactly nothing `pixels` beyond it."""
    opacity = (1 - ndimage.distance_transform_edt(~mask) / pixels).clip(0, 1) * mask.any()
    return Image.fromarray((opacity * 255).round().astype(np.uint8))


def union(masks: Iterable[Mask], size: tuple[int, int]) -> Mask:
    return np.asarray(np.any([np.zeros(size[::-1], bool), *masks], axis=0))


def as_picture(mask: Mask) -> Image.Image:
    return Image.fromarray(mask).convert("L")


def from_picture(picture: Image.Image) -> Mask:
    return np.asarray(picture.convert("L")) > 127


def from_box(box: Box, size: tuple[int, int]) -> Mask:
    left, top, right, bottom = box.pixels(size)
    mask = np.zeros(size[::-1], bool)
    mask[top:bottom, left:right] = True
    return mask


def touching(mask: Mask, seeds: Mask) -> Mask:
    """The connected parts of `mask` that hold a seed."""
    return np.asarray(ndimage.binary_propagation(seeds & mask, mask=mask))


def fill(picture: Image.Image, hole: Mask, sideways: float = 4) -> Image.Image:
    """Draws the surroundings across a hole, mostly sideways, as horizons and floors run."""
    if hole.all() or not hole.any():
        return picture
    nearest = ndimage.distance_transform_edt(hole, (sideways, 1), return_distances=False, return_indices=True)
    spread = Image.fromarray(np.asarray(picture)[tuple(nearest)]).filter(ImageFilter.GaussianBlur(picture.width / 200))
    return Image.composite(spread, picture, as_picture(hole))


def sharpened(picture: Image.Image, mask: Mask, backdrop: Image.Image | None = None) -> Mask:
    """A finder's edge is rough. Where the backdrop is known, or plain, the colours say exactly where a figure ends."""
    pixels, near = np.asarray(picture, np.float32), grow(mask, picture.width / 64)
    if not (ring := grow(near, picture.width / 32) & ~near).any():
        return mask
    apart = np.abs(pixels - (np.asarray(backdrop) if backdrop else np.median(pixels[ring], axis=0))).max(2)
    inside = shrink(mask, picture.width / 256)
    return (
        touching(near & (apart > 24) | inside, inside) if np.percentile(apart[ring], 80) < 8 and inside.any() else mask
    )


def matte(mask: Mask, inset: float = 0.55) -> Image.Image:
    """A smooth opacity for cutting a figure out. By default it drops the outermost pixels, which are half backdrop."""
    blurred = ndimage.gaussian_filter(mask.astype(np.float32), 1.1)
    return Image.fromarray(((blurred - inset) / 0.4 * 255).clip(0, 255).astype(np.uint8))


def lifted(picture: Image.Image, mask: Mask) -> Image.Image:
    """The masked part, trimmed, on a clear ground."""
    cutout = picture.copy()
    cutout.putalpha(matte(mask))
    return cutout.crop(bounds(mask).pixels(picture.size))


def square_around(mask: Mask, fill: float) -> tuple[int, int, int, int]:
    """A square, which may pass the picture's edges, whose side the mask's longer side fills by `fill`."""
    left, top, right, bottom = bounds(mask).pixels(mask.shape[::-1])
    side = round(max(right - left, bottom - top) / fill)
    x, y = (left + right - side) // 2, (top + bottom - side) // 2
    return x, y, x + side, y + side


def cut_out(picture: Image.Image, mask: Mask, side: int, fill: float, backdrop: str) -> tuple[Image.Image, Mask]:
    """The masked subject alone, centred on a square, and its mask there."""
    window = square_around(mask, fill)
    opacity = Image.fromarray(mask).convert("L").crop(window).resize((side, side), Image.Resampling.BILINEAR)
    subject = picture.crop(window).resize((side, side), Image.Resampling.BICUBIC)
    return Image.composite(subject, Image.new("RGB", (side, side), backdrop), opacity), np.asarray(opacity) > 127
