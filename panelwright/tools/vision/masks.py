"""Masks are boolean arrays the size of their picture."""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage

from panelwright.values import Box

Mask = NDArray[np.bool_]
ON_PAPER = 1 / 16
"""A `reach` for a figure that was drawn alone, so that a tail or a candle is not lost."""


def box_of(edges: Iterable[float]) -> Box:
    left, top, right, bottom = (round(min(1, max(0, float(edge))), 4) for edge in edges)
    return Box(left=left, top=top, right=right, bottom=bottom)


def _bytes(mask: Mask) -> NDArray[np.uint8]:
    return mask.astype(np.uint8)


def _window(mask: Mask, margin: float) -> tuple[slice, slice]:
    """Rows and columns that hold the mask and a margin. The work on a figure then costs nothing for the rest."""
    (left, top, width, height), reach = cv2.boundingRect(_bytes(mask)), math.ceil(margin)
    return slice(max(0, top - reach), top + height + reach), slice(max(0, left - reach), left + width + reach)


def bounds(mask: Mask) -> Box:
    if not mask.any():
        raise ValueError("an empty mask has no bounds")
    (rows, columns), (height, width) = _window(mask, 0), mask.shape
    return box_of([columns.start / width, rows.start / height, columns.stop / width, rows.stop / height])


def _distances(mask: Mask) -> NDArray[np.float32]:
    # Rounded, since its last digit differs with the number of threads.
    return np.asarray(cv2.distanceTransform(_bytes(~mask), cv2.DIST_L2, cv2.DIST_MASK_PRECISE).round(3), np.float32)


def grow(mask: Mask, pixels: float) -> Mask:
    grown, window = mask.copy(), _window(mask, pixels)
    if mask.any():
        grown[window] = _distances(mask[window]) <= pixels
    return grown


def shrink(mask: Mask, pixels: float) -> Mask:
    shrunk, window = mask.copy(), _window(mask, 1)
    shrunk[window] = ~grow(~mask[window], pixels)
    return shrunk


def feather(mask: Mask, pixels: float) -> Image.Image:
    """Opaque on the mask, and falling to exactly nothing `pixels` beyond it."""
    opacity, window = np.zeros(mask.shape, np.uint8), _window(mask, pixels)
    if mask.any():
        opacity[window] = ((1 - _distances(mask[window]) / pixels).clip(0, 1) * 255).round()
    return Image.fromarray(opacity)


def union(masks: Iterable[Mask], size: tuple[int, int]) -> Mask:
    return np.asarray(np.any([np.zeros(size[::-1], bool), *masks], axis=0))


def as_picture(mask: Mask) -> Image.Image:
    return Image.fromarray(mask).convert("L")


def from_picture(picture: Image.Image) -> Mask:
    return np.asarray(picture.convert("L")) > 127


def from_box(box: Box, size: tuple[int, int]) -> Mask:
    left, top, right, bottom = (max(0, edge) for edge in box.pixels(size))
    mask = np.zeros(size[::-1], bool)
    mask[top:bottom, left:right] = True
    return mask


def touching(mask: Mask, seeds: Mask) -> Mask:
    """The connected parts of `mask` that hold a seed."""
    count, labels = cv2.connectedComponents(_bytes(mask), connectivity=4)
    seeded, parts = np.zeros(count, bool), np.asarray(labels, np.int32)
    seeded[parts[seeds & mask]] = True
    return np.asarray(seeded.take(parts))


def solid(mask: Mask) -> Mask:
    """With its holes filled."""
    rim = np.ones_like(mask)
    rim[1:-1, 1:-1] = False
    return ~touching(~mask, rim)


def fill(picture: Image.Image, hole: Mask, sideways: float = 4) -> Image.Image:
    """Draws the surroundings across a hole, mostly sideways, as horizons and floors run."""
    if hole.all() or not hole.any():
        return picture
    window, filled = _window(hole, 1 + picture.width / 50), picture.copy()
    nearest = ndimage.distance_transform_edt(hole[window], (sideways, 1), return_distances=False, return_indices=True)
    spread = Image.fromarray(np.asarray(picture)[window][tuple(nearest)])
    corner = window[1].start, window[0].start
    filled.paste(spread.filter(ImageFilter.GaussianBlur(picture.width / 200)), corner, as_picture(hole[window]))
    return filled


def sharpened(picture: Image.Image, mask: Mask, backdrop: Image.Image | None = None, reach: float = 1 / 64) -> Mask:
    """A finder's edge is rough. Where the backdrop is known, or plain, the colours say exactly where a figure ends.

    `reach` is how far past the mask, as a share of the picture's width, a missed part may stick out.
    """
    exact, window = mask.copy(), _window(mask, picture.width * (reach + 1 / 29))
    pixels, near = np.asarray(picture)[window], grow(mask[window], picture.width * reach)
    if not (ring := grow(near, picture.width / 32) & ~near).any():
        return mask
    ground = np.asarray(backdrop)[window] if backdrop else np.median(pixels[ring], axis=0)
    apart = np.maximum.reduce([np.abs(pixels[..., at] - ground[..., at].astype(np.float32)) for at in range(3)])
    if np.percentile(apart[ring], 80) < 8 and (inside := shrink(mask[window], picture.width / 256)).any():
        drawn = near & (apart > 24) | inside
        # A far reach also spans a pale stalk, such as an antenna's.
        exact[window] = drawn & touching(grow(drawn, picture.width * reach / 3 * (reach >= ON_PAPER)), inside)
    return exact


def matte(mask: Mask, inset: float = 0.55) -> Image.Image:
    """A smooth opacity for cutting a figure out. By default it drops the outermost pixels, which are half backdrop."""
    blurred = cv2.GaussianBlur(mask.astype(np.float32), (9, 9), 1.1, borderType=cv2.BORDER_REFLECT)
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
