"""Make-A-Storyboard 4.4: Balance-Aware Merge, then Alternate Control."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt, Staging
from panelwright.tools.diffusion import layout, schedule
from panelwright.tools.diffusion.branches import Cutout, figure_branches, scene_branches
from panelwright.tools.diffusion.painter import Painter, painting
from panelwright.tools.diffusion.schedule import Level
from panelwright.tools.requests import Merged, MergedPanels, MergePanels
from panelwright.values import Box, derive_seed

SEAM = 2
"""Latent cells."""


class Turn(NamedTuple):
    """A concept's turn at denoising, and the latent cells that it may change."""

    prompt: Prompt
    region: Tensor


def merge(scene: Image.Image, figures: Sequence[Cutout], boxes: Sequence[Box]) -> tuple[Image.Image, Tensor]:
    """Eq. 7, on clean pictures: a noisy latent cannot be resized. Returns the picture and each figure's mask."""
    merged, masks = scene.copy(), torch.zeros(len(figures), 1, scene.height, scene.width)
    for mask, figure, box in zip(masks, figures, boxes, strict=True):
        left, top, right, bottom = box.pixels(scene.size)
        layer = Image.new("RGBA", scene.size)
        layer.paste(
            figure.picture.resize((max(1, right - left), max(1, bottom - top)), Image.Resampling.LANCZOS), (left, top)
        )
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
        latents = schedule.step(latents, clean, now, then)
    return latents


def _turns(panel: Staging, masks: Tensor, painter: Painter) -> list[Turn]:
    regions = F.max_pool2d(masks, painter.backbone.factor).to(painter.backbone.device)
    turns = [Turn(figure.in_scene, region) for figure, region in zip(panel.figures, regions, strict=True)]
    held = [Turn(figure.held, region) for figure, region in zip(panel.figures, regions, strict=True) if figure.held]
    figures = regions.sum(0).clamp(max=1)
    # The scene's turn mends the seam around the figures. Farther off, it could only wear the place away.
    seam = F.max_pool2d(figures, 2 * SEAM + 1, 1, SEAM) - figures
    return [*turns, Turn(panel.scene, seam), *held]


def merge_panels(bench: Bench, request: MergePanels) -> MergedPanels:
    """Draws each figure and the scene apart, places the figures, joins them part-way and denoises in turns."""
    panels, (width, height) = request.panels, request.size
    prompts = [panel.scene for panel in panels]
    prompts += [p for panel in panels for f in panel.figures for p in (f.alone, f.in_scene, f.held) if p]
    with painting(bench, prompts) as painter:
        scenes = scene_branches(bench, painter, panels, request.size)
        pictures, turns, placed = [], [], []
        for panel, scene, cutouts in zip(panels, scenes, figure_branches(bench, painter, panels), strict=True):
            boxes = layout.arrange([cutout.extent for cutout in cutouts], panel.shot, width / height, panel.seed)
            if bench.profile.merge.face_inwards:
                cutouts = [cutout.facing(box) for cutout, box in zip(cutouts, boxes, strict=True)]
            picture, masks = merge(scene, cutouts, boxes)
            pictures.append(picture)
            turns.append(_turns(panel, masks, painter))
            placed.append({figure.target.id: box for figure, box in zip(panel.figures, boxes, strict=True)})
        share = 1 - bench.profile.merge.at
        # Finer steps, if there would be too few for every concept to have a turn.
        steps = max(bench.profile.diffusion.steps, math.ceil(max(map(len, turns)) / share))
        levels = schedule.last(painter.backbone.levels(steps), share)
        seeds = [derive_seed(panel.seed, "merge") for panel in panels]
        pictures = painter.backbone.decode(alternate(painter, painter.backbone.encode(pictures), seeds, levels, turns))
    return MergedPanels(
        panels=tuple(Merged(file=bench.keep_picture(p), boxes=boxes) for p, boxes in zip(pictures, placed, strict=True))
    )
