"""Loads, recolours and sizes the sprites that `training.world.sprites` writes."""

import colorsys
import functools
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from training.world.colours import COLOURS, Colour


class Cutout(NamedTuple):
    image: Image.Image
    mask: Image.Image  # one bit, because a blended edge would blend two labels into a third


def sprite_path(name: str) -> Path:
    return Path(os.environ.get("POCKET_SPRITES", "build/sprites"), f"{name}.png")


@functools.lru_cache(maxsize=2500)
def cutout(path: Path, colour: str | None, size: int, flip: bool) -> Cutout:
    image = _load(path, colour).resize((size, size), Image.Resampling.BILINEAR)
    if flip:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    return Cutout(image.convert("RGB"), image.getchannel("A").convert("1", dither=Image.Dither.NONE))


@functools.cache
def _load(path: Path, colour: str | None) -> Image.Image:
    image = Image.open(path).convert("RGBA")
    return _recolour(image, COLOURS[colour]) if colour else image


def _recolour(image: Image.Image, colour: Colour) -> Image.Image:
    """Turns the commonest hue to `colour`, keeping its shading and leaving eyes, beaks and wheels alone."""
    alpha = image.getchannel("A")
    pixels = np.array(image.convert("RGB").convert("HSV"), int)
    hue, saturation, value = np.moveaxis(pixels, -1, 0)
    vivid = (np.asarray(alpha) > 128) & (saturation > 60) & (value > 90)
    commonest = np.bincount(hue[vivid]).argmax()
    body = vivid & (np.abs((hue - commonest + 128) % 256 - 128) < 16)

    target = np.array(colorsys.rgb_to_hsv(*(channel / 255 for channel in colour))) * 255
    pixels[body] = np.clip(pixels[body] - np.median(pixels[body], axis=0) + target, 0, 255)
    pixels[body, 0] = target[0]

    turned = Image.frombytes("HSV", image.size, pixels.astype(np.uint8).tobytes()).convert("RGB")
    turned.putalpha(alpha)
    return turned
