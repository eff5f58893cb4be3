"""The square of a panel that a local edit works on, at the model's own size whatever the panel's."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.requests import Patched
from panelwright.tools.vision import masks
from panelwright.tools.vision.masks import Mask
from panelwright.values import Box

FEATHER = 0.012
"""Of a cell's side."""
FIGURE = 0.62
"""The share of its cell that a figure fills, as it does on a sheet."""


@dataclass(frozen=True)
class Cell:
    picture: Image.Image
    window: tuple[int, int, int, int]
    size: int

    @classmethod
    def around(cls, picture: Image.Image, mask: Mask, size: int, fill: float) -> "Cell":
        """Keeps as far inside the picture as it can, so that the model sees what surrounds the mask."""
        left, top, right, bottom = masks.square_around(mask, fill)
        side = max(min(right - left, *picture.size), round((right - left) * fill) + 1)
        x = min(max(0, (left + right - side) // 2), picture.width - side)
        y = min(max(0, (top + bottom - side) // 2), picture.height - side)
        return cls(picture, (x, y, x + side, y + side), size)

    @classmethod
    def centred(cls, picture: Image.Image, figure: Mask, size: int, fill: float) -> "Cell":
        """Frames a figure as its sheet does. One that runs off the foot of the panel runs off the foot of the cell."""
        cropped = masks.bounds(figure).bottom > 0.985
        left, top, right, bottom = masks.square_around(figure, 0.85 if cropped else fill)
        down = picture.height - bottom if cropped else -round(0.07 * (right - left))
        return cls(picture, (left, top + down, right, bottom + down), size)

    def crop(self, picture: Image.Image | None = None) -> Image.Image:
        """Past the panel's edge, the edge runs on."""
        (left, top, right, bottom), (width, height) = self.window, self.picture.size
        rows, columns = np.arange(top, bottom).clip(0, height - 1), np.arange(left, right).clip(0, width - 1)
        window = Image.fromarray(np.asarray(picture or self.picture).take(rows, 0).take(columns, 1))
        return window.resize((self.size, self.size), Image.Resampling.LANCZOS)

    def crop_mask(self, mask: Mask) -> Mask:
        return masks.from_picture(self.crop(masks.as_picture(mask)))

    def alone(self, figure: Mask, paper: str) -> Image.Image:
        """The figure on plain paper, where no neighbour can be mistaken for it."""
        ground = Image.new("RGB", (self.size, self.size), paper)
        return Image.composite(self.crop(), ground, self.crop(masks.as_picture(figure)))

    def lay(self, ground: Image.Image, drawn: Image.Image, figure: Mask) -> Image.Image:
        """Puts a figure that was drawn in this cell on another picture of the panel's size."""
        opacity = self._placed(masks.matte(figure), Image.Resampling.BILINEAR)
        return Image.composite(self._placed(drawn), ground, opacity)

    def box(self, mask: Mask) -> Box | None:
        """Where a mask of the cell lies in the panel."""
        placed = masks.from_picture(self._placed(masks.as_picture(mask)))
        return masks.bounds(placed) if placed.any() else None

    def paste(self, edited: Image.Image, changed: Mask) -> tuple[Image.Image, Image.Image]:
        """The panel with that part of the edited cell in it, and the feathered mask outside which it is as it was."""
        opacity = self._placed(masks.feather(changed, FEATHER * self.size), Image.Resampling.BILINEAR)
        return Image.composite(self._placed(edited), self.picture, opacity), opacity

    def keep(self, bench: Bench, edited: Image.Image, changed: Mask) -> Patched:
        picture, opacity = self.paste(edited, changed)
        return Patched(file=bench.keep_picture(picture), mask=bench.keep_picture(opacity))

    def _placed(self, cell: Image.Image, resampling: Image.Resampling = Image.Resampling.LANCZOS) -> Image.Image:
        left, top, right, bottom = self.window
        layer = Image.new(cell.mode, self.picture.size)
        layer.paste(cell.resize((right - left, bottom - top), resampling), (left, top))
        return layer
