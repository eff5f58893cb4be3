"""Art styles, as filters over a flat picture. None moves an edge, so the labels hold for all of them."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from training.world.labels import Pixels

Floats = NDArray[np.float32]

STYLES = {
    "flat": ["flat illustration", "children's picture book style", "cartoon style", "storybook illustration"],
    "sketch": ["pencil sketch", "storyboard sketch", "line drawing"],
    "comic": ["comic book style", "ink outlines"],
    "watercolor": ["watercolor painting style", "pastel watercolor"],
    "sepia": ["sepia", "vintage sepia style"],
    "noir": ["black and white", "film noir style"],
}

SEPIA = np.array([1.04, 0.9, 0.7], np.float32)
PAPER = np.array([97, 93, 86], np.float32)


def stylise(image: Image.Image, style: str) -> Pixels:
    if style == "flat":
        return np.asarray(image)
    pixels = FILTERS[style](image).clip(0, 255).astype(np.uint8)
    return np.repeat(pixels, 3, axis=2) if pixels.shape[2] == 1 else pixels


def _sketch(image: Image.Image) -> Floats:
    return (205 + _grey(image) * 0.19) * (1 - 0.72 * _edges(_blurred(image)))


def _comic(image: Image.Image) -> Floats:
    pixels = np.asarray(image, np.float32)
    saturated = pixels + (pixels - _grey(image)) * 0.25
    return saturated * (1 - 0.85 * _edges(_blurred(image)))


def _watercolor(image: Image.Image) -> Floats:
    soft = _blurred(image)
    return (soft * 0.62 + PAPER) * (1 - 0.1 * _edges(soft))


def _sepia(image: Image.Image) -> Floats:
    return (_grey(image) * 0.8 + 40) * SEPIA


def _noir(image: Image.Image) -> Floats:
    return (_grey(image) - 140) * 1.35 + 120


FILTERS = {"sketch": _sketch, "comic": _comic, "watercolor": _watercolor, "sepia": _sepia, "noir": _noir}


def _grey(image: Image.Image) -> Floats:
    return np.asarray(image.convert("L"), np.float32)[..., None]


def _blurred(image: Image.Image) -> Floats:
    return np.asarray(image.filter(ImageFilter.GaussianBlur(0.7)), np.float32)


def _edges(pixels: Floats) -> Floats:
    """1 on an outline and 0 on flat colour."""
    down, across = np.gradient(pixels, axis=(0, 1))
    steepest: Floats = (np.abs(across) + np.abs(down)).max(axis=2, keepdims=True)
    return (steepest / 26 - 0.2).clip(0, 1)
