"""Pictures at the size that a format wants."""

import io
import math
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from cykooz_resizer import FilterType, ResizeAlg, ResizeOptions, Resizer
from PIL import Image

from panelwright.formats.layout.material import Material
from panelwright.formats.layout.model import Picture
from panelwright.values import File

Size = tuple[int, int]
SCREEN = 1600
"""The longest side worth sending to a screen."""


def at_dpi(picture: Picture, dpi: float) -> Size:
    return max(1, math.ceil(picture.rect.width * dpi / 72)), max(1, math.ceil(picture.rect.height * dpi / 72))


def _for_screen(size: Size) -> Size:
    """Viewers enlarge a small picture coarsely, so that is done here."""
    scale = min(SCREEN, max(SCREEN // 2, *size)) / max(size)
    return round(size[0] * scale), round(size[1] * scale)


class _Resampler(threading.local):
    """Lanczos, as Pillow's, but with vector instructions. Each thread reuses its memory, which is slow to come by."""

    def __init__(self) -> None:
        self._resizer, self._target = Resizer(), Image.new("RGB", (0, 0))

    def __call__(self, image: Image.Image, size: Size) -> Image.Image:
        if self._target.size != size:
            self._target = Image.new("RGB", size, None)
        self._resizer.resize_pil(image, self._target, ResizeOptions(ResizeAlg.convolution(FilterType.lanczos3)))
        return self._target


def jpeg(image: Image.Image, fine: bool = True) -> bytes:
    """`fine` keeps colour at full resolution, which a picture that was enlarged has no need of."""
    image.save(buffer := io.BytesIO(), "JPEG", quality=92 if fine else 88, subsampling=0 if fine else 2)
    return buffer.getvalue()


def jpegs(material: Material, wanted: Sequence[tuple[File, Size]]) -> Iterator[bytes]:
    resized = _Resampler()

    def make(file: File, size: Size) -> bytes:
        image = material.open(file)
        image = image if image.mode == "RGB" else image.convert("RGB")
        return jpeg(image if size == image.size else resized(image, size), size[0] < 2 * image.width)

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        yield from pool.map(lambda one: make(*one), wanted)


def screen_pictures(material: Material, pictures: Sequence[Picture]) -> dict[File, bytes]:
    files = list(dict.fromkeys(picture.file for picture in pictures))
    return dict(zip(files, jpegs(material, [(file, _for_screen(material.size(file))) for file in files]), strict=True))
