"""The branches that the merge joins: each figure drawn alone under its own concept, and the scene under its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Figure, Staging
from panelwright.tools.diffusion import layout, schedule
from panelwright.tools.diffusion.cutout import Cutout
from panelwright.tools.diffusion.painter import Painter
from panelwright.tools.vision import masks, paper, parting, players, references
from panelwright.tools.vision.depth import depth_maps
from panelwright.tools.vision.locate import match
from panelwright.tools.vision.masks import Mask
from panelwright.values import derive_seed

GOOD_ENOUGH = 0.3
USUAL_HEIGHT = 0.64
"""Of its picture, for a figure drawn standing alone. A sitting one stays shorter by the same measure."""


@dataclass(eq=False)
class Branch:
    figure: Figure
    close: bool
    depth: Tensor | None = None
    """The pose that the user drew for it."""


def _twins(bench: Bench, picture: Image.Image, mask: Mask, branch: Branch) -> bool:
    """Two of the figure, drawn so close that the finder sees one. Bulk tells only of a whole figure from the front."""
    target = branch.figure.target
    if (
        branch.close
        or branch.figure.still
        or target.turned
        or target.covered
        or not (target.sheet and bench.profile.audit.frontal)
    ):
        return False
    return len(parting.if_bulky(picture, mask, [references.figure(bench, target.sheet, target.label)])) > 1


def _cutout(bench: Bench, picture: Image.Image, mask: Mask, branch: Branch, score: float) -> Cutout:
    opened = mask & ~paper.showing(picture, bench.profile.diffusion.paper)
    mask = opened if opened.sum() > mask.sum() / 3 else mask
    figure, box, lifted = branch.figure, masks.bounds(mask), masks.lifted(picture, mask)
    tallest, most = max(one.height for one in figure.everyone), 1.4 if figure.mates or figure.target.covered else 1.1
    height = tallest * (1 if branch.close else min(most, (box.bottom - box.top) / USUAL_HEIGHT))
    if figure.target.prop:  # it has a size of its own, however large it was drawn
        height = figure.height * min(1, lifted.height / lifted.width) ** 0.5
    extent = layout.Extent(height * lifted.width / lifted.height, height, figure.floats, box.bottom > 0.985)
    told = bench.profile.diffusion.facing and branch.depth is None
    return Cutout(lifted, extent, score, faces=int(bool(told)))


def _cut_together(bench: Bench, picture: Image.Image, branch: Branch) -> Cutout:
    """All that stands on the paper is kept, and scores as the least clear of those who should be in it."""
    cast = [one.target for one in branch.figure.everyone]
    mask, found = players.apart(bench, picture, cast, branch.figure.stacked)
    cutout = _cutout(bench, picture, mask, branch, min(score for _, score in found))
    return cutout.with_parts(mask, {target.id: part for target, (part, _) in zip(cast, found, strict=True)})


def _cut(bench: Bench, picture: Image.Image, branch: Branch) -> Cutout:
    """Make-A-Storyboard, eq. 6: the mask covers the subject and its object."""
    figure = branch.figure
    if figure.mates:
        return _cut_together(bench, picture, branch)
    [subject], strangers = match(bench, picture, [figure.target.but(box=None, foreign=False)])
    mask: Mask = (
        masks.sharpened(picture, subject.with_held, reach=masks.ON_PAPER)
        if subject
        else np.ones(picture.size[::-1], bool)
    )
    # Only a posed figure has gaps to see through; in a prop, a hole is a pale part that the finder missed.
    mask = masks.solid(mask) if figure.still else mask
    flaws = len(strangers) + 2 * bool(subject and _twins(bench, picture, subject.mask, branch))
    return _cutout(bench, picture, mask, branch, subject.score / (1 + 2 * flaws) if subject else -1)


def _regions(figure: Figure, side: int) -> Tensor:
    """Each one's weight in each latent cell: a band for each, fading into the next."""
    count = len(figure.everyone)
    along = torch.linspace(0, 1, side) - 0.1 * figure.stacked  # a mount's back is below the middle
    middles = 0.5 + 0.7 * ((torch.arange(count) + 0.5) / count - 0.5)
    weights = (-((along - middles[:, None]) ** 2) / 0.02).softmax(0)
    return weights[:, None, :, None] if figure.stacked else weights[:, None, None, :]


def _together(painter: Painter, figure: Figure, seed: int, size: tuple[int, int]) -> Image.Image:
    """One picture, in which each band follows the prompt and the concept of the one who stands there."""
    model, prompts = painter.backbone, [one.alone for one in figure.everyone]
    side = size[0] // model.factor
    latents, regions = schedule.noise((model.channels, side, side), [seed], model.device), _regions(figure, side)
    for now, then in pairwise(painter.levels):
        each = painter.estimate(latents.expand(len(prompts), -1, -1, -1), now, prompts)
        latents = painter.step(latents, (each * regions.to(each)).sum(0, keepdim=True), now, then, [seed])
    return model.decode(latents)[0]


def _start(branch: Branch) -> Literal["sheet", "depth", "noise", "together"]:
    if branch.figure.mates:
        return "together"
    if branch.figure.still and branch.figure.target.sheet:
        return "sheet"
    return "noise" if branch.depth is None else "depth"


def _draw(bench: Bench, painter: Painter, branches: list[Branch], take: int) -> list[Image.Image]:
    size = bench.profile.diffusion.size, bench.profile.diffusion.size
    pictures: dict[Branch, Image.Image] = {}
    for start in dict.fromkeys(_start(branch) for branch in branches):
        own = [branch for branch in branches if _start(branch) == start]
        prompts, seeds = [b.figure.alone for b in own], [derive_seed(b.figure.seed, take) for b in own]
        if start == "sheet":
            sheets = [ImageOps.pad(bench.picture(b.figure.target.sheet or ""), size, color="white") for b in own]
            drawn = painter.redraw(sheets, prompts, seeds, bench.profile.merge.prop_strength)
        elif start == "together":
            drawn = [_together(painter, b.figure, seed, size) for b, seed in zip(own, seeds, strict=True)]
        elif start == "depth":
            depth = torch.stack([b.depth for b in own if b.depth is not None]).to(painter.backbone.device)
            drawn = painter.redraw([Image.new("RGB", size, "white")] * len(own), prompts, seeds, 1, depth)
        else:
            drawn = painter.draw(prompts, seeds, size, [not (b.close or b.figure.target.covered) for b in own])
        pictures |= zip(own, drawn, strict=True)
    return [pictures[branch] for branch in branches]


def figure_branches(bench: Bench, painter: Painter, branches: Sequence[Branch]) -> list[Cutout]:
    """Draws every figure, and draws again those that did not come out as one clear subject."""
    best: dict[Branch, Cutout] = {}
    for take in range(bench.profile.merge.branch_takes):
        todo = [branch for branch in branches if branch not in best or best[branch].score < GOOD_ENOUGH]
        for branch, picture in zip(todo, _draw(bench, painter, todo, take), strict=True):
            cutout = _cut(bench, picture, branch)
            if branch not in best or cutout.score > best[branch].score:
                best[branch] = cutout
    return list(best.values())


def scene_branch(
    bench: Bench, painter: Painter, panel: Staging, size: tuple[int, int], depth: Tensor | None
) -> Image.Image:
    """Starts from the camera's view of the plate. Under another light or the user's own depth, only depth is kept."""
    view = layout.view(bench, panel.view, size)
    depth = depth_maps(bench, [view]) if depth is None and panel.relight else depth
    if not (strength := bench.profile.merge.scene_strength if depth is None else 1):
        return view
    steering = None if depth is None else depth.to(painter.backbone.device)
    return painter.redraw([view], [panel.scene], [derive_seed(panel.view.seed, "scene")], strength, steering)[0]
