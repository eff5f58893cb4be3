"""What both sides are asked to do."""

from collections.abc import Callable

import numpy as np
from PIL import Image

Timed = dict[str, Callable[[], float | None]]
"""By name. One that returns a number has made that many steps, and is reported for one."""

TEXT = "a girl with pigtails wearing a red dress, running through a hedge maze at sunset, picture book illustration"
PANELS, CHARACTERS, PLACES, REPAIRS = 9, 2, 3, 3


def picture(side: int, seed: int = 0) -> Image.Image:
    """A figure of a few colours on paper, since the work on masks depends on what is there."""
    down, across = (np.indices((side, side)) / side - 0.5) / np.array([0.32, 0.15])[:, None, None]
    colours = Image.fromarray(np.random.default_rng(seed).integers(0, 200, (6, 6, 3), np.uint8))
    figure = Image.fromarray(np.hypot(down, across) < 1)
    return Image.composite(
        colours.resize((side, side), Image.Resampling.NEAREST), Image.new("RGB", (side, side), "white"), figure
    )
