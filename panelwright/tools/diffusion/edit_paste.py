"""After a local edit: what of the redrawn cell goes back into its panel."""

from functools import partial

import numpy as np
from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Target
from panelwright.tools.device import each
from panelwright.tools.diffusion.edit_work import Work
from panelwright.tools.diffusion.erase import FRINGE, SLIVER, uncover
from panelwright.tools.diffusion.painter import Painter
from panelwright.tools.requests import GridEdit, Patched
from panelwright.tools.vision import masks
from panelwright.tools.vision.colours import distances
from panelwright.tools.vision.locate import Located, match
from panelwright.tools.vision.masks import Mask

PLAIN = 14
"""A colour difference (CIE76) that is an edit, and not the autoencoder's rounding."""


def _differences(before: Image.Image, after: Image.Image, near: Mask | None) -> Mask:
    """Where two drawings plainly differ. A shifted outline or mouth is thin, and counts only `near` the parts."""
    side = before.width
    differs = distances(before, after) > PLAIN
    thick = masks.grow(masks.shrink(differs, side / 80), side / 80)
    if near is not None:
        thick = masks.touching(masks.grow(thick, side / 40), masks.grow(near, side / 32)) & thick | differs & near
    # A thin end, such as a sleeve, comes with the part that it belongs to.
    whole = masks.touching(differs & masks.grow(thick, side / 16), thick)
    return masks.solid(masks.grow(whole, side / 128))


def _papery(picture: Image.Image, paper: str) -> Mask:
    return distances(picture, Image.new("RGB", (1, 1), paper)) < PLAIN


def _to_the_outline(start: Image.Image, edited: Image.Image, figure: Mask, changed: Mask, paper: str) -> Image.Image:
    """Draws a recoloured figure's colours out over any paper that shows inside its old outline."""
    gaps, part = (
        masks.touching(_papery(edited, paper) | ~figure, ~figure),
        figure & masks.grow(changed, start.width / 32),
    )
    # The paper's colour is no gap where it is the new one, or where the part has stripes of it.
    was, now = ((white & part).sum() / max(1, part.sum()) for white in (_papery(start, paper), gaps))
    return masks.fill(edited, masks.grow(~figure if now > 0.3 or min(was, now) > 0.1 else gaps, 1.5), sideways=1)


def _vacated(bench: Bench, painter: Painter, work: Work, bare: Mask, seed: int) -> Image.Image:
    """The cell without its old figure. The place is imagined only if the new one leaves much of it `bare`."""
    assert work.figure is not None
    hole, behind = masks.grow(work.figure, FRINGE * work.cell.size) & ~work.others, work.frame.behind
    behind = behind if (hole & bare).mean() > SLIVER / 4 else behind.but(prompt=None)
    return uncover(bench, painter, work.cell, hole, work.others, behind, seed)


def finish(
    bench: Bench, painter: Painter, request: GridEdit, works: list[Work], edited: list[Image.Image]
) -> list[Patched]:
    subject = [Target(id="", name="", label=request.label, sheet=None)]
    found = [
        match(bench, picture, subject)[0][0] if request.reach.reshapes and work.figure is not None else None
        for work, picture in zip(works, edited, strict=True)
    ]
    imagines = any(work.frame.behind.prompt and not work.frame.behind.backdrop for work in works)
    paste = partial(_pasted, bench, painter, request)
    return list(map(paste, works, edited, found)) if imagines else each(paste, works, edited, found)


def _pasted(
    bench: Bench, painter: Painter, request: GridEdit, work: Work, edited: Image.Image, found: Located | None
) -> Patched:
    cell, unchanged = work.cell, Patched(file=work.frame.picture)
    if work.figure is None:
        changed = work.free if work.frame.mask else work.free & _differences(work.start, edited, None)
        return cell.keep(bench, edited, changed) if changed.any() else unchanged
    reach, new = request.reach, work.figure
    free = work.free | work.parts if work.begun and work.parts is not None else work.free
    if found:
        # Outside the free region the figure is as it was, whatever the finder makes of it.
        new = np.where(free, masks.sharpened(edited, found.mask), work.figure)
    changed = masks.grow(work.figure | new, FRINGE * cell.size)
    if not reach.whole:
        # A white hat on white paper differs in its outline alone.
        before, after = (_on_magenta(*pair) for pair in ((work.start, work.figure), (edited, new)))
        different = _differences(before, after, work.parts)
        changed &= different | masks.grow(different, FRINGE * cell.size) & ~new & reach.reshapes
    changed &= ~masks.grow(work.others, 1)
    # Latent cells are coarser than the mask, and what spills over is kept only where words have held it to the look.
    changed &= masks.grow(free, 1 + 3 * bool(reach.mends)) | (reach.reshapes and reach.described and not reach.mends)
    if not changed.any():
        return unchanged
    if reach.reshapes:
        bare = changed & ~masks.grow(new, 2 * FRINGE * cell.size)
        drawn = Image.composite(edited, _vacated(bench, painter, work, bare, request.seed), masks.matte(new))
    else:
        filled = _to_the_outline(work.start, edited, new, changed, bench.profile.diffusion.paper)
        drawn = Image.composite(filled, cell.crop(), masks.matte(new, 0.2))
    return cell.keep(bench, drawn, changed).but(box=cell.box(np.where(changed, new, work.figure)))


def _on_magenta(picture: Image.Image, figure: Mask) -> Image.Image:
    return Image.composite(picture, Image.new("RGB", picture.size, "magenta"), masks.as_picture(figure))
