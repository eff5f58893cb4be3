"""Reads the user's pictures: references, finished panels, masks and depth maps."""

import importlib
import io
import re
import struct
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from panelwright import limits
from panelwright.errors import Mistake

LONGEST_SIDE = 2048
SHORTEST_SIDE = 16
FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "JPEG2000", "PPM", "PSD", "QOI", "TGA")
"""Pillow opens more, but hands some, such as PostScript, to other programs."""
SUFFIXES = {
    *(".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff"),
    *(".heic", ".heif", ".hif", ".jp2", ".ppm", ".pgm", ".pbm", ".psd", ".qoi", ".tga"),
    # These cannot be read. They are listed all the same, since to pass one over would shift every later panel.
    *(".svg", ".eps", ".jxl", ".exr", ".dng", ".cr2", ".cr3", ".nef", ".arw"),
}
_CURE = "Use a PNG, JPEG or WebP file."


def list_pictures(folder: Path) -> list[Path]:
    """In name order, with page2 before page10. Hidden files, folders and files of other kinds are left out."""
    try:
        paths = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and not path.is_dir()]
    except OSError as error:
        raise Mistake(f"Cannot read the folder {folder}: {error.strerror}. Name a folder of pictures.") from None
    if not (paths := [path for path in paths if not path.name.startswith(".")]):
        raise Mistake(f"{folder} holds no pictures. Put a PNG, JPEG or WebP file in it for each panel.")
    return sorted(paths, key=_name_order)


def _name_order(path: Path) -> tuple[list[int | str], str]:
    pieces = re.split(r"(\d+)", path.stem.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], path.name


def read_picture(path: Path, longest: int | None = LONGEST_SIDE) -> Image.Image:
    """Upright, opaque, in sRGB, and with none of the file's metadata, such as where a photograph was taken.

    With `longest=None` it keeps its size.
    """
    image = _open(path)
    picture = Image.new("RGB", image.size, "white")
    picture.paste(_in_srgb(image), mask=_opacity(image))
    if all(np.ptp(band.getextrema()) <= 2 for band in picture.split()):
        raise Mistake(f"{path} shows nothing: it is all one colour. Check that it was saved properly.")
    if longest:
        picture.thumbnail((longest, longest))
    return picture


def read_map(path: Path) -> Image.Image:
    """A mask or a depth map, in mode "L": white on black, or painted in any colour on transparency."""
    image = _open(path, stretch=True)
    levels, opacity = image.convert("RGBA").convert("L"), _opacity(image)
    if opacity and np.asarray(opacity).min() < 128:
        grey, cover = np.asarray(levels), np.asarray(opacity)
        # Paint of one colour marks a region. Shades are a map of their own, from which the backdrop was cut away.
        solid = grey[cover >= cover.max() / 2]
        shaded = np.ptp(np.percentile(solid, [2, 98])) > 32
        levels = Image.fromarray(
            (grey * (cover / 255) if shaded else cover * (255 / max(1, cover.max()))).round().astype(np.uint8)
        )
    if not levels.getbbox():
        raise Mistake(f"{path} marks nothing: it is all black, or all transparent. Paint the part that you mean white.")
    return Image.frombytes("L", levels.size, levels.tobytes())


def _open(path: Path, stretch: bool = False) -> Image.Image:
    """Decoded, upright and with 8 bits to a channel. Its size is checked before any pixel is read."""
    too_large = Mistake(f"{path} has more than {limits.PICTURE_PIXELS // 10**6} million pixels. Make it smaller.")
    try:
        _check_file(path)
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_formats(path)) as image:
            if image.width * image.height > limits.PICTURE_PIXELS:
                raise too_large
            if min(image.size) < SHORTEST_SIDE:
                size = f"{image.width} by {image.height}"
                raise Mistake(f"{path} is tiny: {size} pixels. Use one at least {SHORTEST_SIDE} on each side.")
            image.load()
            upright: Image.Image = image
            with suppress(SyntaxError, ValueError, TypeError, struct.error):  # damaged EXIF spoils no pixel
                upright = ImageOps.exif_transpose(image)
            return _eight_bit(upright, stretch)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise Mistake(
            f"Cannot read the picture {path}: it is damaged, or not a kind that can be read. {_CURE}"
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        if reason := getattr(error, "strerror", None):
            raise Mistake(f"Cannot read the picture {path}: {reason}. Check the path.") from None
        raise Mistake(f"Cannot read the picture {path}: it is cut short or damaged ({error}). Save it again.") from None


def _check_file(path: Path) -> None:
    size = path.stat().st_size
    if not path.is_file():  # reading a pipe might never end
        raise Mistake(f"Cannot read the picture {path}: it is not a file. {_CURE}")
    if not size:
        raise Mistake(f"Cannot read the picture {path}: the file is empty. Save it again.")
    if size > limits.PICTURE_BYTES:
        raise Mistake(f"{path} is larger than {limits.PICTURE_BYTES // 10**6} MB. Make it smaller.")


def _formats(path: Path) -> tuple[str, ...]:
    """By content, since a telephone's HEIC is often renamed .jpg, and its JPEG .heic."""
    with path.open("rb") as file:
        if file.read(12)[4:] not in (b"ftypheic", b"ftypheix", b"ftypheim", b"ftypheis", b"ftyphevc", b"ftypmif1"):
            return FORMATS
    try:
        heif = importlib.import_module("pillow_heif")
    except ImportError:
        raise Mistake(f"{path} is a HEIC picture. Run: pip install pillow-heif, or save it as a JPEG.") from None
    heif.register_heif_opener()
    return ("AVIF", "HEIF")


def _eight_bit(image: Image.Image, stretch: bool) -> Image.Image:
    """Pillow would clip deep greys to white. A depth map may use any part of its range, so it is stretched."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0).clip(0)
    top = float(values.max())
    white = (top or 1) if stretch or top > 65535 else 1 if image.mode == "F" and top <= 1 else 65535
    grey = Image.fromarray((values * (255 / white)).round().astype(np.uint8))
    if (clear := image.info.get("transparency")) is not None:
        grey.putalpha(Image.fromarray(values != clear))
    grey.info["icc_profile"] = image.info.get("icc_profile")
    return grey


def _opacity(image: Image.Image) -> Image.Image | None:
    return image.convert("RGBA").getchannel("A") if image.has_transparency_data else None


def _in_srgb(image: Image.Image) -> Image.Image:
    colours = image if image.mode in ("CMYK", "LAB") else image.convert("L" if image.mode in ("L", "LA") else "RGBA")
    colours = colours.convert("RGB") if colours.mode == "RGBA" else colours
    if profile := image.info.get("icc_profile"):
        # A profile that is damaged, or made for other channels, is passed over, as viewers do.
        with suppress(ImageCms.PyCMSError, OSError):
            source, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(colours, source, srgb, outputMode="RGB") or colours
    return colours.convert("RGB")
