"""The branches that the merge joins: each figure drawn alone under its own concept, and the scene under its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageOps

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Figure, Staging
from panelwright.tools.diffusion import layout, schedule
from panelwright.tools.diffusion.painter import Painter
from panelwright.tools.vision.depth import depth_maps
from panelwright.tools.vision.finder import finder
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
    [subject], strangers = match(finder(bench), picture, [figure.target.but(box=None)])
    mask: Mask = subject.with_held if subject else np.ones(picture.size[::-1], bool)
    box = bounds(mask)
    cutout = picture.copy()
    cutout.putalpha(Image.fromarray(shrink(mask, 1)))  # the outermost pixels are half backdrop
    cutout = cutout.crop(box.pixels(picture.size))
    height = figure.height * (1 if close else min(1.1, (box.bottom - box.top) / USUAL_HEIGHT))
    extent = layout.Extent(height * cutout.width / cutout.height, height, figure.floats, box.bottom > 0.985)
    return Cutout(cutout, extent, subject.score / (1 + 2 * len(strangers)) if subject else -1)


def figure_branches(bench: Bench, painter: Painter, panels: Sequence[Staging]) -> list[list[Cutout]]:
    """Draws every figure, and draws again those that did not come out as one clear subject."""
    figures = [(figure, panel.shot == "close-up") for panel in panels for figure in panel.figures]
    best: dict[int, Cutout] = {}
    size = bench.profile.diffusion.size
    for take in range(bench.profile.merge.branch_takes):
        todo = [i for i in range(len(figures)) if i not in best or best[i].score < GOOD_ENOUGH]
        if not todo:
            break
        seeds = [derive_seed(figures[i][0].seed, take) for i in todo]
        for i, picture in zip(
            todo, painter.draw([figures[i][0].alone for i in todo], seeds, (size, size)), strict=True
        ):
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
            own, levels = [views[row] for row in rows], schedule.last(painter.levels, strength)
            clean = painter.backbone.encode(own)
            epsilon = schedule.noise_like(clean, [derive_seed(panels[row].seed, "scene") for row in rows])
            prompts, depth = [panels[row].scene for row in rows], depth_maps(bench, own) if relight else None
            latents = painter.denoise(schedule.add_noise(clean, epsilon, levels[0]), levels, prompts, depth)
            for row, picture in zip(rows, painter.backbone.decode(latents), strict=True):
                views[row] = picture
    return views
