"""The shapes of picture that the model learns. As in the product, a panel's shorter side is 256 px."""

from typing import NamedTuple

from training.world.pen import SQUARE, Size


class Format(NamedTuple):
    size: Size  # of one panel
    side: int = 1  # panels along each side of a grid


FORMATS = {
    "square": Format(SQUARE),
    "16:9": Format((456, 256)),
    "3:2": Format((384, 256)),
    "2:3": Format((256, 384)),
    "9:16": Format((256, 456)),
    "2x2": Format(SQUARE, 2),
    "3x3": Format(SQUARE, 3),
}
PANEL_SIZES = [size for size, side in FORMATS.values() if side == 1]
