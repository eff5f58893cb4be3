"""Takes things out of a picture, and draws inside the user's own mask."""

from PIL import Image, ImageOps

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Behind, Prompt
from panelwright.tools.diffusion.edit_cell import Cell
from panelwright.tools.diffusion.grid import denoise_in_grids, latent_masks
from panelwright.tools.diffusion.painter import Painter, painting
from panelwright.tools.requests import Erase, Patched, Retouch
from panelwright.tools.vision import masks, paper
from panelwright.tools.vision.locate import present
from panelwright.tools.vision.masks import Mask

IMAGINED = 0.5
"""The share of the schedule that turns a smeared fill into scenery. More would invent a new figure there."""
SLIVER = 0.02
"""Of a cell. A smaller hole is smeared over well enough."""
FRINGE = 0.02
"""Of a cell's side: the blended edge around a figure, which would stay as its ghost."""


def inpaint(
    painter: Painter, start: Image.Image, hole: Mask, prompt: Prompt, strength: float, seed: int
) -> Image.Image:
    original, mask = painter.backbone.encode([start]), latent_masks(painter.backbone, [hole])
    latents = denoise_in_grids(painter, original, mask, None, prompt, side=1, strength=strength, seed=seed)
    return Image.composite(painter.backbone.decode(latents)[0], start, masks.as_picture(hole))


def uncover(
    bench: Bench, painter: Painter, cell: Cell, hole: Mask, figures: Mask, behind: Behind, seed: int
) -> Image.Image:
    """The cell with the place in its hole. None of the `figures` is smeared into it."""
    if behind.backdrop:
        return Image.composite(cell.crop(bench.picture(behind.backdrop)), cell.crop(), masks.as_picture(hole))
    place = masks.fill(cell.crop(), hole | masks.grow(figures, FRINGE * cell.size))
    if behind.prompt and hole.mean() > SLIVER:
        place = inpaint(painter, place, hole, behind.prompt, IMAGINED, seed)
    return Image.composite(place, cell.crop(), masks.as_picture(hole))


def without(
    bench: Bench, painter: Painter, picture: Image.Image, figure: Mask, others: Mask, behind: Behind, seed: int
) -> tuple[Image.Image, Image.Image]:
    """The picture without a figure, and the mask outside which it is as it was."""
    cell = Cell.around(picture, figure, bench.profile.diffusion.size, 0.5)
    staying = cell.crop_mask(others)
    # A known backdrop can also replace the seam and the shadow that the merge left around the figure.
    reach = min(picture.size) / 16 if behind.backdrop else 0
    hole = masks.grow(cell.crop_mask(masks.grow(figure, reach)), FRINGE * cell.size) & ~masks.grow(staying, 1)
    return cell.paste(uncover(bench, painter, cell, hole, staying, behind, seed), hole)


def erase_figure(bench: Bench, request: Erase) -> Patched:
    """Takes a frame's subject out of it."""
    frame = request.frame
    picture = bench.picture(frame.picture)
    found = present(bench, picture, frame.cast)
    box = next(target.box for target in frame.cast if target.id == frame.subject)
    if subject := found.pop(frame.subject, None):
        figure = subject.with_held
    elif box and frame.behind.backdrop:
        figure = masks.from_box(box, picture.size)
    else:
        return Patched(file=frame.picture)
    others = masks.union((one.with_held for one in found.values()), picture.size)
    with painting(bench, filter(None, [frame.behind.prompt])) as painter:
        erased, opacity = without(bench, painter, picture, figure, others, frame.behind, request.seed)
    return Patched(file=bench.keep_picture(erased), mask=bench.keep_picture(opacity))


def _fitted(painter: Painter, prompt: Prompt, place: Image.Image, hole: Mask, seed: int) -> Image.Image:
    """The thing drawn alone, cut from its paper and set in the hole. Drawn in place, it becomes a scene of its own."""
    [thing] = painter.draw([prompt], [seed], place.size)
    figure = paper.drawn(thing)
    cutout = thing.convert("RGBA") if figure is None else masks.lifted(thing, figure)
    left, top, right, bottom = masks.bounds(hole).pixels(place.size)
    cutout = (ImageOps.fit if figure is None else ImageOps.contain)(cutout, (right - left, bottom - top))
    fitted = place.copy()
    fitted.paste(cutout, ((left + right - cutout.width) // 2, (top + bottom - cutout.height) // 2), cutout)
    return Image.composite(fitted, place, masks.as_picture(hole))


def retouch(bench: Bench, request: Retouch) -> Patched:
    """Draws the prompt inside the mask, or with no prompt the place."""
    picture = bench.picture(request.picture)
    mask = masks.from_picture(bench.picture(request.mask).resize(picture.size))
    cell = Cell.around(picture, mask, bench.profile.diffusion.size, 0.6)
    hole = cell.crop_mask(mask)
    with painting(bench, filter(None, [request.prompt, request.behind.prompt])) as painter:
        if request.prompt:
            start = _fitted(painter, request.prompt, cell.crop(), hole, request.seed)
            edited = inpaint(painter, start, hole, request.prompt, 1 - bench.profile.merge.at, request.seed)
        else:
            edited = uncover(bench, painter, cell, hole, hole, request.behind, request.seed)
    return cell.keep(bench, edited, hole)
