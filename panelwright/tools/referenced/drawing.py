"""Draws and edits with the sheets as references, where a model has no room for the merge or the grid."""

import numpy as np
from PIL import Image, ImageChops

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.layout import working_size
from panelwright.tools.referenced.illustrator import illustrator
from panelwright.tools.referenced.requests import Amend, Extent, Illustrate, Illustrated
from panelwright.tools.vision import masks
from panelwright.tools.vision.locate import boxes_of, present
from panelwright.tools.vision.masks import Mask

EDGE = 1.5
"""Pixels over which an edit fades out, where it has no margin to fade in."""


def draw_from_references(bench: Bench, request: Illustrate) -> Illustrated:
    """Draws a picture in one piece, and then finds who stands where."""
    references = [bench.picture(name) for name in request.instruction.references]
    picture = illustrator(bench).draw(request.instruction.text, references, request.size, request.seed)
    return Illustrated(file=bench.keep_picture(picture), boxes=boxes_of(bench, picture, request.cast))


def _region(bench: Bench, extent: Extent, figures: dict[str, Mask], size: tuple[int, int]) -> Mask:
    if extent.mask:
        return masks.from_picture(bench.picture(extent.mask).resize(size))
    if not (extent.figures or extent.boxes):
        return np.ones(size[::-1], bool)
    parts = [figures[one] for one in extent.figures if one in figures] + [masks.from_box(b, size) for b in extent.boxes]
    return masks.grow(masks.union(parts, size), extent.margin * min(size))


def _opacity(bench: Bench, request: Amend, picture: Image.Image) -> Image.Image:
    """Of the edit over the picture. It fades inwards, so that no pixel outside the extent changes."""
    extent, size = request.extent, picture.size
    located = present(bench, picture, request.shown) if extent.figures or extent.spared else {}
    found = {subject: one.with_held for subject, one in located.items()}
    # Someone too misshapen to be recognised may still stand where they were.
    placed = {target.id: masks.from_box(target.box, size) for target in request.shown if target.box}
    outside = ~_region(bench, extent, placed | found, size)
    spared = masks.union((found[one] for one in extent.spared if one in found), size)
    fade = max(EDGE, extent.margin * min(size) / 4)
    return ImageChops.invert(ImageChops.lighter(masks.feather(outside, fade), masks.feather(spared, EDGE)))


def edit_from_references(bench: Bench, request: Amend) -> Illustrated:
    """A mask only guides such a model, so whatever lies outside the extent is pasted back."""
    picture = bench.picture(request.picture)
    opacity = _opacity(bench, request, picture)
    if not opacity.getbbox():
        return Illustrated(file=request.picture, boxes={})
    size = working_size(picture.width / picture.height, bench.profile.diffusion.size)
    free = np.asarray(opacity.resize(size, Image.Resampling.BOX)) > 0
    edited = illustrator(bench).edit(
        picture.resize(size, Image.Resampling.LANCZOS),
        None if free.all() else free,
        request.instruction.text,
        [bench.picture(name) for name in request.instruction.references],
        request.seed,
    )
    result = Image.composite(edited.resize(picture.size, Image.Resampling.LANCZOS), picture, opacity)
    return Illustrated(
        file=bench.keep_picture(result), mask=bench.keep_picture(opacity), boxes=boxes_of(bench, result, request.cast)
    )
