"""Make-A-Storyboard 4.4: Balance-Aware Merge, then Alternate Control."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.device import each
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.cutout import Cutout
from panelwright.tools.diffusion.painter import Painter, painting
from panelwright.tools.diffusion.placing import Scene, set_scenes
from panelwright.tools.diffusion.schedule import Level
from panelwright.tools.requests import Merged, MergedPanels, MergePanels
from panelwright.tools.vision.masks import feather, from_box, grow
from panelwright.values import Box, derive_seed

SEAM = 2
"""Latent cells."""
SMALL = 12
"""A figure fewer cells high than this would lose its face in the autoencoder, and so keeps its own pixels."""


class Turn(NamedTuple):
    """A concept's turn at denoising, and the latent cells that it may change."""

    prompt: Prompt
    region: Tensor


def merge(scene: Image.Image, figures: Sequence[Cutout], boxes: Sequence[Box]) -> tuple[Image.Image, Tensor]:
    """Eq. 7, on clean pictures: a noisy latent cannot be resized. Returns the picture and each figure's mask."""
    merged, masks = scene.copy(), torch.zeros(len(figures), 1, scene.height, scene.width)
    for mask, figure, box in zip(masks, figures, boxes, strict=True):
        layer = figure.layer(box, scene.size)
        merged.paste(layer, mask=layer)
        mask[0] = torch.from_numpy(np.array(layer.getchannel("A")) > 127)
    return merged, masks


def alternate(
    painter: Painter, clean: Tensor, seeds: list[int], levels: list[Level], turns: list[list[Turn]]
) -> Tensor:
    """Eq. 8: the concepts take turns, one to a step. Each changes only its own region, so none leaks into another."""
    latents = schedule.add_noise(clean, schedule.noise_like(clean, seeds), levels[0])
    for index, (now, then) in enumerate(pairwise(levels)):
        prompts, regions = zip(*(own[index % len(own)] for own in turns), strict=True)
        clean = torch.lerp(clean, painter.estimate(latents, now, prompts), torch.stack(regions))
        latents = painter.step(latents, clean, now, then, seeds)
    return latents


def _turns(bench: Bench, scene: Scene, masks: Tensor, painter: Painter) -> list[Turn]:
    panel, figures = scene.panel, [one for figure in scene.figures for one in figure.everyone]
    masks = torch.stack(
        [
            mask * torch.from_numpy(from_box(scene.placed[one.target.id], scene.size)) if figure.mates else mask
            for figure, mask in zip(scene.figures, masks, strict=True)
            for one in figure.everyone
        ]
    )
    regions = F.max_pool2d(masks, painter.backbone.factor).to(painter.backbone.device)
    turns = [Turn(figure.in_scene, region) for figure, region in zip(figures, regions, strict=True)]
    held = [Turn(figure.held, region) for figure, region in zip(figures, regions, strict=True) if figure.held]
    covered = regions.sum(0).clamp(max=1)
    # The scene's turn mends the seam around the figures. Farther off, it could only wear the place away.
    seam = F.max_pool2d(covered, 2 * SEAM + 1, 1, SEAM) - covered
    if not bench.profile.merge.alternate:
        return [Turn(panel.whole, covered + seam)]
    return [*turns, Turn(panel.scene, seam), *held]


def _join(bench: Bench, painter: Painter, scenes: Sequence[Scene]) -> list[Image.Image]:
    """Scenes of one size and one merge point. Away from the figures, each keeps its ground's own pixels."""
    merged = [merge(one.ground.resize(one.size, Image.Resampling.LANCZOS), one.cutouts, one.places) for one in scenes]
    turns = [_turns(bench, one, masks, painter) for one, (_, masks) in zip(scenes, merged, strict=True)]
    share = 1 - scenes[0].panel.merge_at
    # Finer steps, if there would be too few for every concept to have a turn.
    steps = max(bench.profile.diffusion.steps, math.ceil(max(map(len, turns)) / share))
    levels = schedule.last(painter.schedule(steps), share)
    seeds = [derive_seed(one.panel.view.seed, "merge") for one in scenes]
    clean = painter.backbone.encode([picture for picture, _ in merged])
    drawn = painter.backbone.decode(alternate(painter, clean, seeds, levels, turns))

    def laid(one: Scene, masks: Tensor, picture: Image.Image) -> Image.Image:
        seam, size = SEAM * painter.backbone.factor / 2, one.ground.size
        opacity = feather(grow(masks.any(0)[0].numpy(), seam / 2), seam).resize(size, Image.Resampling.BILINEAR)
        picture = Image.composite(picture.resize(size, Image.Resampling.LANCZOS), one.ground, opacity)
        for cutout, box in zip(one.cutouts, one.places, strict=True):
            if (box.bottom - box.top) * one.size[1] < SMALL * painter.backbone.factor:
                picture.paste(layer := cutout.layer(box, size), mask=layer)
        return picture

    return each(laid, scenes, (masks for _, masks in merged), drawn)


def merge_panels(bench: Bench, request: MergePanels) -> MergedPanels:
    """Draws each figure and the scene apart, places the figures, joins them part-way and denoises in turns."""
    panels = request.panels
    prompts = [p for panel in panels for f in panel.everyone for p in (f.alone, f.in_scene, f.held) if p]
    prompts += [] if bench.profile.merge.alternate else [panel.whole for panel in panels]
    with painting(bench, [*(panel.scene for panel in panels), *prompts]) as painter:
        scenes, alike = set_scenes(bench, painter, panels, request.size), defaultdict(list)
        for scene in scenes:
            if scene.figures:
                alike[scene.size, scene.panel.merge_at].append(scene)
        joined = {scene: p for own in alike.values() for scene, p in zip(own, _join(bench, painter, own), strict=True)}
    files = each(bench.keep_picture, (joined.get(one, one.ground) for one in scenes))
    return MergedPanels(
        panels=tuple(
            Merged(file=f, boxes=one.placed, backdrop=one.backdrop) for f, one in zip(files, scenes, strict=True)
        )
    )
