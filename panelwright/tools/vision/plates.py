"""Makes a scene's plate from a panel, by painting its figures out."""

import numpy as np
from PIL import Image, ImageFilter

from panelwright.tools.vision import masks
from panelwright.tools.vision.masks import Mask


def without_figures(picture: Image.Image, figures: Mask) -> Image.Image:
    """Each row is carried across from side to side, which keeps horizons, floors and skirting boards."""
    margin = min(picture.size) / 60
    hole, pixels = masks.grow(figures, margin), np.array(picture)
    open_rows = np.flatnonzero(~hole.all(1))
    if not hole.any() or not len(open_rows):
        return picture
    columns = np.arange(picture.width)
    soft = np.asarray(picture.filter(ImageFilter.BoxBlur(margin / 2)))
    for row in open_rows:
        kept = ~hole[row]
        for channel in range(3):
            pixels[row, ~kept, channel] = np.interp(columns[~kept], columns[kept], soft[row, kept, channel])
    nearest_open = open_rows[np.abs(np.arange(picture.height)[:, None] - open_rows).argmin(1)]
    filled = Image.fromarray(pixels[nearest_open]).filter(ImageFilter.GaussianBlur(margin / 2))
    return Image.composite(filled, picture, masks.feather(hole, margin / 2))
