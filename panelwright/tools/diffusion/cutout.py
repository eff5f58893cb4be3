"""A figure lifted from its picture, ready to be stood on another."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
from PIL import Image, ImageOps

from panelwright.tools.diffusion import layout
from panelwright.tools.vision import masks
from panelwright.tools.vision.masks import Mask
from panelwright.values import Box


@dataclass
class Cutout:
    picture: Image.Image
    """RGBA, trimmed to the subject and the object that it holds."""
    extent: layout.Extent
    score: float
    faces: int = 0
    """1 for right and -1 for left, if that is known."""
    parts: dict[str, Box] = field(default_factory=dict)
    """Where in it each of several figures is."""

    def with_parts(self, whole: Mask, parts: Mapping[str, Mask]) -> Self:
        left, top, right, bottom = masks.bounds(whole).pixels(whole.shape[::-1])
        return replace(self, parts={one: masks.bounds(part[top:bottom, left:right]) for one, part in parts.items()})

    def boxes(self, box: Box) -> dict[str, Box]:
        """Where its parts are in the panel, once it stands in this box."""
        corner, size = np.array([box.left, box.top] * 2), np.array([box.right - box.left, box.bottom - box.top] * 2)
        return {one: masks.box_of(corner + size * [p.left, p.top, p.right, p.bottom]) for one, p in self.parts.items()}

    def layer(self, box: Box, size: tuple[int, int]) -> Image.Image:
        """In its box on a clear sheet."""
        left, top, right, bottom = box.pixels(size)
        layer = Image.new("RGBA", size)
        layer.paste(
            self.picture.resize((max(1, right - left), max(1, bottom - top)), Image.Resampling.LANCZOS), (left, top)
        )
        return layer

    def facing(self, box: Box, heading: Literal["inwards", "left", "right"]) -> Self:
        """Mirrored, if it faces the other way. An outstretched arm leaves the body off-centre."""
        reach = 0.5 - np.asarray(self.picture.getchannel("A")).nonzero()[1].mean() / self.picture.width
        wanted = {"left": -1, "right": 1, "inwards": 1 if box.left + box.right < 1 else -1}[heading]
        if (self.faces or reach) * wanted > -0.04:
            return self
        parts = {one: part.but(left=1 - part.right, right=1 - part.left) for one, part in self.parts.items()}
        return replace(self, picture=ImageOps.mirror(self.picture), faces=-self.faces, parts=parts)
