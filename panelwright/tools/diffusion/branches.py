"""The branches that the merge joins: each figure drawn alone under its own concept, and the scene under its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Figure, Staging
from panelwright.tools.diffusion import layout
from panelwright.tools.diffusion.painter import Painter
from panelwright.tools.vision.depth import depth_maps
from panelwright.tools.vision.locate import match
from panelwright.tools.vision.masks import Mask, bounds, shrink
from panelwright.values import Box, derive_seed

GOOD_ENOUGH = 0.3
USUAL_HEIGHT = 0.64
"""Of its picture, for a figure drawn standing alone. A sitting one stays shorter by the same measure."""


@dataclass
class Cutout:
    picture: Image.Image
    """RGBA, trimmed to the subject and the object that it holds."""
    extent: layout.Extent
    score: float

    def facing(self, box: Box) -> "Cutout":
        """Mirrored, if it reaches away from the middle of the panel. An outstretched arm leaves the body off-centre."""
        reach = 0.5 - np.asarray(self.picture.getchannel("A")).nonzero()[1].mean() / self.picture.width
        outwards = reach * np.sign(box.left + box.right - 1) > 0.04
        return replace(self, picture=ImageOps.mirror(self.picture)) if outwards else self


def _cut(bench: Bench, picture: Image.Image, figure: Figure, close: bool) -> Cutout:
    """Make-A-Storyboard, eq. 6: the mask covers the subject and its object."""
    [subject], strangers = match(bench, picture, [figure.target.but(box=None)])
    mask: Mask = subject.with_held if subject else np.ones(picture.size[::-1], bool)
    # Only a posed figure has gaps to see through; in a prop, a hole is a pale part that the finder missed.
    mask = ndimage.binary_fill_holes(mask) if figure.still else mask
    box = bounds(mask)
    cutout = picture.copy()
    cutout.putalpha(Image.fromarray(shrink(mask, 1)))  # the outermost pixels are half backdrop
    cutout = cutout.crop(box.pixels(picture.size))
    height = figure.height * (1 if close else min(1.1, (box.bottom - box.top) / USUAL_HEIGHT))
    extent = layout.Extent(height * cutout.width / cutout.height, height, figure.floats, box.bottom > 0.985)
    return Cutout(cutout, extent, subject.score / (1 + 2 * len(strangers)) if subject else -1)


def _draw(bench: Bench, painter: Painter, figures: list[Figure], take: int) -> list[Image.Image]:
    size = bench.profile.diffusion.size, bench.profile.diffusion.size
    pictures: dict[Figure, Image.Image] = {}
    seeds = {figure: derive_seed(figure.seed, take) for figure in figures}
    sheets = {figure: bench.picture(figure.target.sheet) for figure in figures if figure.still and figure.target.sheet}
    if posed := [figure for figure in figures if figure not in sheets]:
        pictures |= zip(posed, painter.draw([f.alone for f in posed], [seeds[f] for f in posed], size), strict=True)
    if sheets:
        starts = [ImageOps.pad(sheet, size, color="white") for sheet in sheets.values()]
        redrawn = painter.redraw(
            starts, [f.alone for f in sheets], [seeds[f] for f in sheets], bench.profile.merge.prop_strength
        )
        pictures |= zip(sheets, redrawn, strict=True)
    return [pictures[figure] for figure in figures]


def figure_branches(bench: Bench, painter: Painter, panels: Sequence[Staging]) -> list[list[Cutout]]:
    """Draws every figure, and draws again those that did not come out as one clear subject."""
    figures = [(figure, panel.shot == "close-up") for panel in panels for figure in panel.figures]
    best: dict[int, Cutout] = {}
    for take in range(bench.profile.merge.branch_takes):
        todo = [i for i in range(len(figures)) if i not in best or best[i].score < GOOD_ENOUGH]
        for i, picture in zip(todo, _draw(bench, painter, [figures[i][0] for i in todo], take), strict=True):
            cutout = _cut(bench, picture, *figures[i])
            if i not in best or cutout.score > best[i].score:
                best[i] = cutout
    cutouts = iter(best.values())
    return [[next(cutouts) for _ in panel.figures] for panel in panels]


def scene_branches(
    bench: Bench, painter: Painter, panels: Sequence[Staging], size: tuple[int, int]
) -> list[Image.Image]:
    """Each starts from the camera's view of its plate. Under another light, only the plate's depth is kept."""
    views = [layout.view(bench.picture(panel.plate), panel.shot, size, panel.seed) for panel in panels]
    for relight, strength in ((False, bench.profile.merge.scene_strength), (True, 1)):
        if strength and (rows := [row for row, panel in enumerate(panels) if panel.relight == relight]):
            own, seeds = [views[row] for row in rows], [derive_seed(panels[row].seed, "scene") for row in rows]
            prompts, depth = [panels[row].scene for row in rows], depth_maps(bench, own) if relight else None
            for row, picture in zip(rows, painter.redraw(own, prompts, seeds, strength, depth), strict=True):
                views[row] = picture
    return views
