"""Pictures of any size are looked at through reduced copies."""

import numpy as np
from PIL import Image

from panelwright.tools.vision.masks import Mask

LONGEST = 1024


def reduced(picture: Image.Image, longest: int = LONGEST) -> Image.Image:
    if max(picture.size) <= longest:
        return picture
    width, height = (max(1, round(side * longest / max(picture.size))) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)


def resized(mask: Mask, size: tuple[int, int]) -> Mask:
    if mask.shape[::-1] == size:
        return mask
    return np.asarray(Image.fromarray(mask).convert("L").resize(size, Image.Resampling.BILINEAR)) > 127
