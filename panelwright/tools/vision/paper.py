"""Figures on a plain ground, where no model is needed to tell which is which."""

import numpy as np
from PIL import Image, ImageColor
from scipy import ndimage

from panelwright.tools.vision import masks
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.scale import LONGEST

GROUND = (251, 249, 244)
"""Not quite white, so that a white apron still stands apart from it."""
HEIGHT, WIDEST = 0.64, 0.86


def mount(picture: Image.Image, mask: Mask, least_side: int) -> Image.Image:
    """A sheet: the figure alone, centred on a plain square."""
    left, top, right, bottom = masks.bounds(mask).pixels(picture.size)
    longer = max(right - left, bottom - top)
    natural = max((bottom - top) / HEIGHT, (right - left) / WIDEST)
    side = min(LONGEST, max(least_side, round(natural)))
    # The outermost pixels are half backdrop.
    core = masks.shrink(mask, 1)
    core = core if core.sum() > mask.sum() / 2 else mask
    return masks.cut_out(picture, core, side, longer / natural, f"rgb{GROUND}")[0]


def mounted(picture: Image.Image) -> Mask | None:
    """The figure, if the picture is a sheet that `mount` made."""
    differs: Mask = np.abs(np.asarray(picture, np.int16) - GROUND).max(2) > 1
    if _rim(differs).any() or not differs.any():
        return None
    return np.asarray(ndimage.binary_closing(differs, iterations=2) | differs)


def showing(picture: Image.Image, colour: str) -> Mask:
    """Where a tinted paper shows, as it does through a handle or a wheel. White paper could be a white shirt."""
    ground = np.array(ImageColor.getrgb(colour))
    bare = (np.abs(np.asarray(picture) - ground).max(2) < 10) & (np.ptp(ground) > 30)
    return masks.grow(masks.shrink(bare, 1), 2)


def is_bare(picture: Image.Image) -> bool:
    """Whether it is one even colour all round its edge."""
    rim = _rim(np.asarray(picture, np.int16))
    return bool(np.percentile(np.abs(rim - np.median(rim, axis=0)), 95) < 6)


def drawn(picture: Image.Image) -> Mask | None:
    """The figure, if the picture shows one, in a closed outline, with bare paper all round it."""
    pixels = np.asarray(picture, np.int16)
    apart = np.abs(pixels - np.median(_rim(pixels), axis=0)).max(2)
    grain = np.percentile(_rim(apart), 90)
    if grain > 12:
        return None
    ink = apart > 10 + 2 * grain
    parts, count = ndimage.label(masks.solid(masks.grow(ink, min(picture.size) / 100)))
    if not count:
        return None
    largest = parts == np.bincount(parts.ravel())[1:].argmax() + 1
    figure = masks.shrink(largest, min(picture.size) / 100)
    # More than this is a scene that fades into its margin, and less is a loose line or one of several things.
    whole = 0.01 < figure.mean() < 0.4 and largest.sum() > 0.7 * (parts > 0).sum()
    return figure if whole and figure.mean() > 0.3 * masks.bounds(figure).area else None


def _rim(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
