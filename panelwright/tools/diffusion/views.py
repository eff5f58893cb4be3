"""Turns any picture of a subject into the pictures that its concept is learned from."""

from typing import NamedTuple, cast

import numpy as np
from PIL import Image, ImageOps

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.captions import misfits
from panelwright.tools.diffusion.fitting import Example
from panelwright.tools.requests import LearnConcept
from panelwright.tools.vision.finder import main_subject
from panelwright.tools.vision.masks import Mask, bounds, feather, shrink, solid, square_around

NATIVE = {"character": 0.66, "prop": 0.5}
"""The share of the canvas that the model gives a subject alone. Learned any larger, it comes out swollen."""
SHIFTS = ((0, 0), (0.08, 0.012), (-0.1, -0.008), (0.04, 0.02))
LANCZOS = Image.Resampling.LANCZOS
TURNS = (0, 45, -45, 90, -90)
TURN_NOISE = (0.6, 0.75, 0.85)


class View(NamedTuple):
    picture: Image.Image
    mask: Image.Image
    close: bool = False
    """The figure runs off the foot of its picture, so it is shown and captioned as a close-up."""

    def filled(self) -> Image.Image:
        """Cropped to the subject, for an encoder that sees few pixels."""
        part = self.picture.crop(self.mask.getbbox())
        return ImageOps.pad(part, (max(part.size),) * 2, color=cast(tuple[int, ...], self.picture.getpixel((0, 0))))


def _from_sheet(bench: Bench, sheet: Image.Image, word: str) -> tuple[Image.Image, float]:
    """The cut-out figure and where its feet are. The model drew it, so its size and its ground are right already."""
    size = bench.profile.diffusion.size
    sheet = ImageOps.contain(sheet, (size, size), LANCZOS)
    mask = main_subject(bench, sheet, word)
    box = bounds(mask)
    sheet.putalpha(feather(solid(mask), 2))
    figure = sheet.crop(box.pixels(sheet.size))
    figure.thumbnail((size * 3 // 4, size * 3 // 4), LANCZOS)
    return figure, min(box.bottom, 0.93)


def _look(bench: Bench, picture: Image.Image, word: str, window: tuple[int, int, int, int], side: int) -> Mask | None:
    """The subject's mask in the whole picture, as found in a square window that may pass the picture's edges."""
    left, top, right, bottom = window
    pixels = np.asarray(picture)
    rim = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    canvas = Image.new("RGB", (right - left, bottom - top), tuple(map(int, rim)))
    canvas.paste(picture, (-left, -top))
    found = main_subject(bench, canvas.resize((side, side), LANCZOS), word)
    whole = Image.new("L", picture.size)
    whole.paste(Image.fromarray(found).convert("L").resize(canvas.size, Image.Resampling.BILINEAR), (left, top))
    mask = np.asarray(whole) > 127
    return mask if mask.any() and not found.all() else None


def _find(bench: Bench, picture: Image.Image, word: str, fill: float) -> Mask:
    """A finder is surest at the size that it knows, so a first glance only says where to look again."""
    size, mask = bench.profile.diffusion.size, np.ones(picture.size[::-1], bool)
    for share, side in ((1, size), (fill, size), (1, 3 * size)):
        if (found := _look(bench, picture, word, square_around(mask, share), side)) is not None:
            break
    else:
        return mask
    for _ in range(2):
        mask = found
        if (found := _look(bench, picture, word, square_around(mask, fill), size)) is None:
            return mask
    return found


def _from_picture(bench: Bench, picture: Image.Image, word: str, fill: float) -> tuple[Image.Image, float]:
    """The same for a picture made elsewhere, whose figure may have any size and stand in front of anything."""
    size = bench.profile.diffusion.size
    mask = _find(bench, picture, word, fill)
    left, _, right, _ = box = bounds(mask).pixels(picture.size)
    # Feet touch the edge at two points; a body that the edge cuts lies along it.
    edge, above = (mask[-1 - len(mask) // part].sum() for part in (200, 25))
    close = not mask.all() and edge > max(0.3 * (right - left), 0.8 * above)
    side = round(size * (0.9 if close else fill))
    figure = ImageOps.contain(picture.crop(box), (side, side), LANCZOS)
    inside = np.asarray(Image.fromarray(mask).convert("L").crop(box).resize(figure.size, LANCZOS)) > 127
    # The outermost pixels are half backdrop, which would be learned as an outline.
    figure.putalpha(feather(shrink(inside, 1), 2))
    return figure, 1 if close else 0.92


def _placed(bench: Bench, figure: Image.Image, across: float, foot: float) -> View:
    size, paper = bench.profile.diffusion.size, bench.profile.diffusion.paper
    corner = round((0.5 + across) * size - figure.width / 2), round(max(0, foot * size - figure.height))
    view = View(Image.new("RGB", (size, size), paper), Image.new("L", (size, size)), foot == 1)
    view.picture.paste(figure, corner, figure)
    view.mask.paste(figure.getchannel("A"), corner)
    return view


def _upright(bench: Bench, request: LearnConcept, figure: Image.Image, foot: float) -> Image.Image:
    """A figure that lies or flies, turned whichever way the model most readily takes for standing."""
    turned = [figure.rotate(angle, Image.Resampling.BICUBIC, expand=True) for angle in TURNS]
    turned = [one.crop(one.getbbox()) for one in turned]
    pictures = [_placed(bench, one, 0, foot).picture for one in turned]
    text = request.text.replace(request.mark, "")
    losses = misfits(bench, [Example(one, [text]) for one in backbone(bench).encode(pictures)], TURN_NOISE)
    return ImageOps.contain(turned[int(losses.argmin())], (max(figure.size),) * 2, LANCZOS)


def views_of(bench: Bench, request: LearnConcept, picture: Image.Image) -> list[View]:
    """The plainest comes first. A figure is cut out and moved about, so that its look is learned and not its picture.

    It is never mirrored: a short run then draws it facing both ways at once.
    """
    size = bench.profile.diffusion.size
    if request.kind not in NATIVE:
        places = (0.5, 0, 1) if request.kind == "style" and picture.width != picture.height else (0.5,)
        whole = Image.new("L", (size, size), 255)
        return [View(ImageOps.fit(picture, (size, size), centering=(at, at)), whole) for at in places]
    if request.described and picture.size == (size, size):
        figure, foot = _from_sheet(bench, picture, request.word)
    else:
        figure, foot = _from_picture(bench, picture, request.word, NATIVE[request.kind])
        wide = request.kind == "character" and foot < 1 and figure.width > 0.85 * figure.height
        if wide and bench.profile.concepts.stand_upright:
            figure = _upright(bench, request, figure, foot)
    return [_placed(bench, figure, across, foot + down * (foot < 1)) for across, down in SHIFTS]
