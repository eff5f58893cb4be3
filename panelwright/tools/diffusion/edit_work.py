"""Before a local edit: each frame's cell, and what in it may be redrawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.device import each
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.edit_cell import FIGURE, Cell
from panelwright.tools.diffusion.mask_attention import attended, snapped
from panelwright.tools.requests import Frame, GridEdit
from panelwright.tools.vision import masks
from panelwright.tools.vision.locate import Located, present
from panelwright.tools.vision.masks import Mask

ROOM = 0.2
"""Of a cell's side: how far the subject may grow."""
BEYOND = 0.06
"""Of a cell's side: how far a new thing may reach past the part that it goes on."""


@dataclass
class Work:
    """One frame's cell. Every mask is the cell's size."""

    frame: Frame
    cell: Cell
    start: Image.Image
    free: Mask
    """What the denoiser may redraw."""
    others: Mask
    figure: Mask | None = None
    """Known where the finder was asked. The subject then stands alone in the cell."""
    parts: Mask | None = None
    begun: Image.Image | None = None
    """What the denoiser starts from, where that is not `start`."""
    strength: float | None = None
    """Where less than the request's will do."""


def _cast(bench: Bench, frame: Frame, picture: Image.Image) -> dict[str, Located]:
    if frame.mask or bench.profile.grid.masks == "attention":
        return {}
    return present(bench, picture, frame.cast)


def prepare(bench: Bench, frames: Sequence[Frame], size: int, grows: bool) -> dict[int, Work]:
    """By row, for the frames in which the subject is found."""
    pictures = each(bench.picture, (frame.picture for frame in frames))
    casts = [_cast(bench, *pair) for pair in zip(frames, pictures, strict=True)]
    works = each(partial(_work, bench, size, grows), frames, pictures, casts)
    return {row: work for row, work in enumerate(works) if work}


def _work(
    bench: Bench, size: int, grows: bool, frame: Frame, picture: Image.Image, found: dict[str, Located]
) -> Work | None:
    nothing = np.zeros((size, size), bool)
    if frame.mask:
        mask = masks.from_picture(bench.picture(frame.mask).resize(picture.size))
        cell = Cell.around(picture, mask, size, 0.35)
        return Work(frame, cell, cell.crop(), cell.crop_mask(mask), nothing)
    if bench.profile.grid.masks == "attention":
        box = next(target.box for target in frame.cast if target.id == frame.subject)
        mask = masks.from_box(box, picture.size) if box else np.ones(picture.size[::-1], bool)
        cell = Cell.around(picture, mask, size, 0.75)
        return Work(frame, cell, cell.crop(), masks.grow(cell.crop_mask(mask), size / 16), nothing)
    if (subject := found.pop(frame.subject, None)) is None:
        return None
    backdrop = bench.picture(frame.behind.backdrop) if frame.behind.backdrop else None
    held = subject.with_held & ~subject.mask
    exact = masks.sharpened(picture, subject.with_held, backdrop) & ~held
    cell = Cell.centred(picture, exact, size, FIGURE)
    figure = cell.crop_mask(exact)
    others = cell.crop_mask(masks.union([held, *(one.with_held for one in found.values())], picture.size))
    start = cell.alone(exact, bench.profile.diffusion.paper)
    return Work(frame, cell, start, masks.grow(figure, ROOM * size * grows), others, figure)


def _around(work: Work, blob: Mask, request: GridEdit) -> Mask:
    figure, size = work.free if work.figure is None else work.figure, work.cell.size
    part = blob if request.reach.adds and not request.reach.described else snapped(work.start, blob, figure)
    if not request.reach.reshapes:
        return masks.grow(part, size / 128)
    if request.reach.described:
        return masks.grow(part, BEYOND * size)
    return masks.grow(part, size / 128) | masks.grow(part, 2 * BEYOND * size) & ~figure


def _waist(figure: Mask) -> Mask:
    """Where to look for a garment whose word, such as "overalls", draws only on the bare paper."""
    rows, columns = figure.nonzero()
    level, height = rows.min() + 0.72 * np.ptp(rows), np.ptp(rows)
    middle = np.median(columns[rows > rows.mean()])
    down, across = np.indices(figure.shape)
    return np.asarray(figure & (np.hypot(down - level, across - middle) < height / 14))


def attend(bench: Bench, request: GridEdit, works: list[Work]) -> None:
    """Finds the parts that are to change, and frees only those: the face and the pose then cannot drift."""
    by_attention = bench.profile.grid.masks == "attention"
    words = request.reach.parts or (request.label,) * by_attention
    if not words or not (works := [work for work in works if not work.frame.mask]):
        return
    latents = backbone(bench).encode([work.start for work in works])
    opening = f"a {request.label} wearing a" if request.reach.parts else "a"
    blobs = [attended(bench, latents, opening, word, request.seed) for word in words]
    for work, *own in zip(works, *blobs, strict=True):
        work.parts = masks.union(own, work.start.size) & work.free
        if not (work.parts.any() or request.reach.reshapes) and work.figure is not None:
            work.parts = _waist(work.figure)
        work.free &= _around(work, work.parts, request)
