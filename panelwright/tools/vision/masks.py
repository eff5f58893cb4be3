"""Masks are boolean arrays the size of their picture."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from panelwright.values import Box

Mask = NDArray[np.bool_]


def bounds(mask: Mask) -> Box:
    rows, columns = mask.nonzero()
    height, width = mask.shape
    edges = columns.min() / width, rows.min() / height, (columns.max() + 1) / width, (rows.max() + 1) / height
    left, top, right, bottom = (round(float(edge), 4) for edge in edges)
    return Box(left=left, top=top, right=right, bottom=bottom)


def grow(mask: Mask, pixels: float) -> Mask:
    grown: Mask = ndimage.distance_transform_edt(~mask) <= pixels if mask.any() else mask
    return grown


def shrink(mask: Mask, pixels: float) -> Mask:
    return ~grow(~mask, pixels)


def feather(mask: Mask, pixels: float) -> Image.Image:
    """Opaque on the mask, and falling to exactly nothing `pixels` beyond it."""
    opacity = (1 - ndimage.distance_transform_edt(~mask) / pixels).clip(0, 1)
    return Image.fromarray((opacity * 255).round().astype(np.uint8))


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
