"""Reads the user's pictures."""

from pathlib import Path

from PIL import Image, ImageOps

from panelwright import limits
from panelwright.errors import Mistake

LONGEST_SIDE = 2048


def read_picture(path: Path) -> Image.Image:
    """Upright, opaque, and with none of the file's metadata, such as where a photograph was taken."""
    too_large = Mistake(f"{path} has more than {limits.PICTURE_PIXELS // 10**6} million pixels. Make it smaller.")
    try:
        with Image.open(path) as image:
            if image.width * image.height > limits.PICTURE_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError) as error:
        raise Mistake(f"Cannot read the picture {path}: {error}. Use a PNG, JPEG or WebP file.") from None
    picture = Image.new("RGB", upright.size, "white")
    picture.paste(upright, mask=upright)
    if min(picture.size) < 16 or len(picture.getcolors(1) or ()) == 1:
        raise Mistake(f"{path} shows nothing: it is tiny, or all one colour.")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return picture
