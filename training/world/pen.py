"""Flat-colour drawing that labels every pixel it paints."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from training.world.colours import Colour, mix
from training.world.icons import cutout, sprite_path
from training.world.labels import LABELS_PER_SLOT, Pixels, label_of

SIZE = 256
SQUARE = (SIZE, SIZE)
OVERSAMPLE = 2  # smooths the picture's edges while the labels stay exact

Size = tuple[int, int]  # a width and a height in pixels
Point = tuple[float, float]
Span = tuple[float, float]  # a first and a last angle, clockwise from the right

WHOLE = (0, 360)
UPPER_HALF = (180, 360)
LOWER_HALF = (0, 180)


class Tint(NamedTuple):
    colour: Colour
    amount: float


class Pen:
    """Draws in a movable frame where y points down and angles are in degrees.

    A panel of any size is 256 units high and `width` units wide.
    The canvas's alpha channel holds `label`, not opacity, so one stroke writes both the picture and its labels.
    """

    def __init__(self, size: Size = SQUARE) -> None:
        self.width = round(SIZE * size[0] / size[1])
        self.label = 0
        self.tint: Tint | None = None
        self._canvas = Image.new("RGBA", (size[0] * OVERSAMPLE, size[1] * OVERSAMPLE))
        self._unit = OVERSAMPLE * size[1] / SIZE
        self._draw = ImageDraw.Draw(self._canvas)
        self.frame()

    def picture(self) -> Image.Image:
        return self._canvas.convert("RGB").reduce(OVERSAMPLE)

    def labels(self) -> Pixels:
        return np.asarray(self._canvas.getchannel("A"))[::OVERSAMPLE, ::OVERSAMPLE]

    def frame(self, x: float = 0, y: float = 0, scale: float = 1, tilt: float = 0, facing: int = 1) -> None:
        """Puts the origin at the panel's (x, y). A `facing` of -1 mirrors what follows."""
        self._x = x * self._unit
        self._y = y * self._unit
        self._scale = scale * self._unit
        self._turn(tilt)
        self._facing = facing
        self._squash = 1.0

    @contextmanager
    def shifted(
        self, x: float = 0, y: float = 0, scale: float = 1, squash: float = 1, tilt: float = 0
    ) -> Iterator[None]:
        """Moves the origin within the frame for a while. `squash` narrows shapes, but not discs or strokes."""
        before = self._x, self._y, self._scale, self._squash, self._tilt
        self._x, self._y = self._project(x, y)
        self._scale *= scale
        self._squash *= squash
        self._turn(self._tilt + tilt)
        yield
        self._x, self._y, self._scale, self._squash, tilt = before
        self._turn(tilt)

    def locate(self, point: Point) -> Point:
        """Where a point of the panel lies in the frame."""
        across = (point[0] * self._unit - self._x) / (self._facing * self._scale)
        down = (point[1] * self._unit - self._y) / self._scale
        return (across * self._cos + down * self._sin) / self._squash, down * self._cos - across * self._sin

    def part(self, name: str) -> None:
        """Moves on to another part of the subject being drawn."""
        self.label = label_of(self.label // LABELS_PER_SLOT, name)

    def polygon(self, colour: Colour, *points: Point) -> None:
        self._draw.polygon([self._project(*point) for point in points], fill=self._fill(colour))

    def box(self, colour: Colour, left: float, top: float, right: float, bottom: float) -> None:
        self.polygon(colour, (left, top), (right, top), (right, bottom), (left, bottom))

    def disc(self, colour: Colour, centre: Point, radius: float) -> None:
        x, y = self._project(*centre)
        reach = radius * self._scale
        self._draw.ellipse((x - reach, y - reach, x + reach, y + reach), fill=self._fill(colour))

    def oval(self, colour: Colour, centre: Point, x_radius: float, y_radius: float, span: Span = WHOLE) -> None:
        self.polygon(colour, *ellipse_points(centre, x_radius, y_radius, span, steps=24))

    def line(self, colour: Colour, width: float, *points: Point) -> None:
        pixels = max(1, round(width * self._scale))
        self._draw.line([self._project(*point) for point in points], fill=self._fill(colour), width=pixels)
        for point in points:  # Pillow has no round caps
            self.disc(colour, point, width / 2 * 0.92)

    def arc(self, colour: Colour, width: float, centre: Point, radius: float, span: Span, steps: int) -> None:
        self.line(colour, width, *ellipse_points(centre, radius, radius, span, steps))

    def icon(self, name: str, foot: Point, size: float, colour: str | None = None, flip: bool = False) -> None:
        """Stands a sprite on `foot`. It follows the frame's position and scale, but not its tilt or mirroring."""
        pixels = max(8, round(size * self._scale / 8) * 8)  # coarse steps keep the cache of sizes small
        image, mask = cutout(sprite_path(name), colour, pixels, flip)
        if self.tint:
            image = Image.blend(image, Image.new("RGB", image.size, self.tint.colour), self.tint.amount)
        image = image.convert("RGBA")
        image.putalpha(self.label)
        x, y = self._project(*foot)
        self._canvas.paste(image, (int(x - pixels / 2), int(y - pixels * 0.94)), mask)

    def _turn(self, tilt: float) -> None:
        self._tilt = tilt
        self._cos = math.cos(math.radians(tilt))
        self._sin = math.sin(math.radians(tilt))

    def _project(self, x: float, y: float) -> Point:
        x *= self._squash
        across = x * self._cos - y * self._sin
        down = x * self._sin + y * self._cos
        return self._x + self._facing * self._scale * across, self._y + self._scale * down

    def _fill(self, colour: Colour) -> tuple[int, int, int, int]:
        if self.tint:
            colour = mix(colour, self.tint.colour, self.tint.amount)
        return (*colour, self.label)


def ellipse_points(centre: Point, x_radius: float, y_radius: float, span: Span, steps: int) -> list[Point]:
    x, y = centre
    start, end = span
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [(x + x_radius * math.cos(angle), y + y_radius * math.sin(angle)) for angle in angles]
