"""Plot'n Polish 3.2, the local edit: one subject is redrawn in every frame, and only what changed is pasted back."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage
from skimage.color import deltaE_cie76

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.edit_cell import FIGURE, PAPER, Cell
from panelwright.tools.diffusion.erase import FRINGE, SLIVER, uncover
from panelwright.tools.diffusion.grid import Control, denoise_in_grids, latent_masks
from panelwright.tools.diffusion.mask_attention import attended, snapped
from panelwright.tools.diffusion.painter import Painter, painting
from panelwright.tools.requests import Edited, Frame, GridEdit, Patched
from panelwright.tools.vision import masks
from panelwright.tools.vision.colours import lab
from panelwright.tools.vision.depth import depth_maps
from panelwright.tools.vision.locate import match
from panelwright.tools.vision.masks import Mask

ROOM = 0.2
"""Of a cell's side: how far the subject may grow."""
BEYOND = 0.06
"""Of a cell's side: how far a new thing may reach past the part that it goes on."""
PLAIN = 14
"""A colour difference (CIE76) that is an edit, and not the autoencoder's rounding."""


@dataclass
class _Work:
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


def _prepare(bench: Bench, frame: Frame, grows: bool) -> _Work | None:
    picture, size = bench.picture(frame.picture), bench.profile.diffusion.size
    nothing = np.zeros((size, size), bool)
    if frame.mask:
        mask = masks.from_picture(bench.picture(frame.mask).resize(picture.size))
        cell = Cell.around(picture, mask, size, 0.35)
        return _Work(frame, cell, cell.crop(), cell.crop_mask(mask), nothing)
    if bench.profile.grid.masks == "attention":
        box = next(target.box for target in frame.cast if target.id == frame.subject)
        mask = masks.from_box(box, picture.size) if box else np.ones(picture.size[::-1], bool)
        cell = Cell.around(picture, mask, size, 0.75)
        return _Work(frame, cell, cell.crop(), masks.grow(cell.crop_mask(mask), size / 16), nothing)
    found = dict(zip((target.id for target in frame.cast), match(bench, picture, frame.cast)[0], strict=True))
    if (subject := found.pop(frame.subject)) is None:
        return None
    backdrop, held = (
        bench.picture(frame.behind.backdrop) if frame.behind.backdrop else None,
        subject.with_held & ~subject.mask,
    )
    exact = masks.sharpened(picture, subject.with_held, backdrop) & ~held
    cell = Cell.centred(picture, exact, size, FIGURE)
    figure = cell.crop_mask(exact)
    others = cell.crop_mask(masks.union([held, *(one.with_held for one in found.values() if one)], picture.size))
    return _Work(frame, cell, cell.alone(exact), masks.grow(figure, ROOM * size * grows), others, figure)


def _around(work: _Work, blob: Mask, request: GridEdit) -> Mask:
    figure, size = work.free if work.figure is None else work.figure, work.cell.size
    part = blob if request.adds and not request.described else snapped(work.start, blob, figure)
    if not request.reshapes:
        return masks.grow(part, size / 128)
    if request.described:
        return masks.grow(part, BEYOND * size)
    return masks.grow(part, size / 128) | masks.grow(part, 2 * BEYOND * size) & ~figure


def _attend(bench: Bench, request: GridEdit, works: list[_Work]) -> None:
    """Finds the parts that are to change, and frees only those: the face and the pose then cannot drift."""
    by_attention = bench.profile.grid.masks == "attention"
    words = request.parts or (request.label,) * by_attention
    if not words or not (works := [work for work in works if not work.frame.mask]):
        return
    latents = backbone(bench).encode([work.start for work in works])
    opening = f"a {request.label} wearing a" if request.parts else "a"
    blobs = [attended(bench, latents, opening, word, request.seed) for word in words]
    for work, *own in zip(works, *blobs, strict=True):
        work.parts = masks.union(own, work.start.size) & work.free
        work.free &= _around(work, work.parts, request)


def _differences(before: Image.Image, after: Image.Image, near: Mask | None) -> Mask:
    """Where two drawings plainly differ. A shifted outline or mouth is thin, and counts only `near` the parts."""
    side = before.width
    differs = deltaE_cie76(lab(before), lab(after)) > PLAIN
    thick = masks.grow(masks.shrink(differs, side / 80), side / 80)
    if near is not None:
        thick = masks.touching(masks.grow(thick, side / 40), masks.grow(near, side / 32)) & thick | differs & near
    # A thin end, such as a sleeve, comes with the part that it belongs to.
    whole = masks.touching(differs & masks.grow(thick, side / 16), thick)
    return np.asarray(ndimage.binary_fill_holes(masks.grow(whole, side / 128)))


def _to_the_outline(edited: Image.Image, figure: Mask, changed: Mask) -> Image.Image:
    """Draws a recoloured figure's colours out over any paper that shows inside its old outline."""
    paper = deltaE_cie76(lab(edited), lab(Image.new("RGB", (1, 1), PAPER))) < PLAIN
    gaps = masks.touching(paper | ~figure, ~figure)
    # So much of it is the new colour, which is white.
    gaps = ~figure if (gaps & figure & changed).sum() > 0.4 * (figure & changed).sum() else gaps
    return masks.fill(edited, masks.grow(gaps, 1.5), sideways=1)


def _vacated(bench: Bench, painter: Painter, work: _Work, bare: Mask, seed: int) -> Image.Image:
    """The cell without its old figure. The place is imagined only if the new one leaves much of it `bare`."""
    assert work.figure is not None
    hole, behind = masks.grow(work.figure, FRINGE * work.cell.size) & ~work.others, work.frame.behind
    behind = behind if (hole & bare).mean() > SLIVER / 4 else behind.but(prompt=None)
    return uncover(bench, painter, work.cell, hole, work.others, behind, seed)


def _finish(bench: Bench, painter: Painter, request: GridEdit, work: _Work, edited: Image.Image) -> Patched:
    cell, unchanged = work.cell, Patched(file=work.frame.picture)
    if work.figure is None:
        changed = work.free if work.frame.mask else work.free & _differences(work.start, edited, None)
        return cell.keep(bench, edited, changed) if changed.any() else unchanged
    [found], _ = match(bench, edited, [Target(id="", name="", label=request.label, sheet=None)])
    # Outside the free region the figure is as it was, whatever the finder makes of it.
    new = (
        np.where(work.free, masks.sharpened(edited, found.mask), work.figure)
        if found and request.reshapes
        else work.figure
    )
    changed = masks.grow(work.figure | new, FRINGE * cell.size)
    if not request.whole:
        # A white hat on white paper differs in its outline alone.
        before, after = (_on_magenta(*pair) for pair in ((work.start, work.figure), (edited, new)))
        different = _differences(before, after, work.parts)
        changed &= different | masks.grow(different, FRINGE * cell.size) & ~new & request.reshapes
    changed &= ~masks.grow(work.others, 1)
    # Latent cells are coarser than the mask, and what spills over is kept only where words have held it to the look.
    changed &= masks.grow(work.free, 1) | (request.reshapes and request.described)
    if not changed.any():
        return unchanged
    if request.reshapes:
        drawn = Image.composite(
            edited,
            _vacated(bench, painter, work, changed & ~masks.grow(new, 2 * FRINGE * cell.size), request.seed),
            masks.matte(new),
        )
    else:
        drawn = Image.composite(_to_the_outline(edited, new, changed), cell.crop(), masks.matte(new, 0.2))
    return cell.keep(bench, drawn, changed).but(box=cell.box(np.where(changed, new, work.figure)))


def _on_magenta(picture: Image.Image, figure: Mask) -> Image.Image:
    return Image.composite(picture, Image.new("RGB", picture.size, "magenta"), masks.as_picture(figure))


def edit_in_grids(bench: Bench, request: GridEdit) -> Edited:
    """Redraws one subject in every frame under depth control. Pixels outside its feathered mask do not change."""
    size, results = bench.profile.diffusion.size, [Patched(file=frame.picture) for frame in request.frames]
    works = {
        row: work for row, frame in enumerate(request.frames) if (work := _prepare(bench, frame, request.reshapes))
    }
    if not works:
        return Edited(panels=tuple(results))
    _attend(bench, request, list(works.values()))
    starts, free = [work.start for work in works.values()], [work.free for work in works.values()]
    if request.pinned:
        starts.append(ImageOps.pad(bench.picture(request.pinned), (size, size), color=PAPER))
        free.append(np.zeros((size, size), bool))
    places = [frame.behind.prompt for frame in request.frames if frame.behind.prompt and not frame.behind.backdrop]
    with painting(bench, [request.prompt, *places]) as painter:
        latents = denoise_in_grids(
            painter,
            painter.backbone.encode(starts),
            latent_masks(painter, free),
            Control(depth_maps(bench, starts), request.control_scale),
            request.prompt,
            side=min(bench.profile.grid.side, int(np.ceil(len(starts) ** 0.5))),
            strength=request.strength,
            seed=request.seed,
        )
        for (row, work), edited in zip(works.items(), painter.backbone.decode(latents[: len(works)]), strict=True):
            results[row] = _finish(bench, painter, request, work, edited)
    return Edited(panels=tuple(results))
