"""Plot'n Polish 3.2: one edit across many panels, on grids that are regrouped at every step."""

import math
import random
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.backbone import Backbone
from panelwright.tools.diffusion.painter import Painter
from panelwright.tools.vision.masks import Mask
from panelwright.values import derive_seed


class Control(NamedTuple):
    depth: Tensor
    scale: float


def tile(cells: Tensor, side: int) -> Tensor:
    """(grids * side * side, channels, height, width) to (grids, channels, side * height, side * width)."""
    return torch.unflatten(cells, 0, (-1, side, side)).permute(0, 3, 1, 4, 2, 5).flatten(4).flatten(2, 3)


def untile(grids: Tensor, side: int) -> Tensor:
    count, channels, height, width = grids.shape
    cells = grids.reshape(count, channels, side, height // side, side, width // side)
    return cells.permute(0, 2, 4, 1, 3, 5).flatten(0, 2)


def regroup(count: int, side: int, rng: random.Random) -> list[int]:
    """A random order of the cells, the last grid filled up with repeats."""
    order = rng.sample(range(count), count)
    return [order[index % count] for index in range(math.ceil(count / side**2) * side**2)]


def _picked(cells: Tensor, rows: list[int]) -> Tensor:
    """Indexing by a list would wait for the GPU."""
    return torch.stack([cells[row] for row in rows])


def denoise_in_grids(
    painter: Painter,
    original: Tensor,
    mask: Tensor,
    control: Control | None,
    prompt: Prompt,
    *,
    side: int,
    strength: float,
    seed: int,
) -> Tensor:
    rng, levels = random.Random(seed), schedule.last(painter.edit_levels, strength)
    seeds = [derive_seed(seed, row) for row in range(len(original))]
    epsilon, hint = schedule.noise_like(original, seeds), painter.backbone.hint(control.depth if control else None)
    latents = schedule.add_noise(original, epsilon, levels[0])
    for now, then in pairwise(levels):
        order = regroup(len(latents), side, rng)
        grids = tile(_picked(latents, order), side)
        steering = (tile(_picked(hint, order), side), control.scale) if control and hint is not None else ()
        clean = painter.estimate(grids, now, [prompt] * len(grids), *steering)
        clean = _picked(untile(clean, side), [order.index(row) for row in range(len(latents))])
        # Latent blending: outside the mask, every step lands on the noised original.
        latents = torch.lerp(
            schedule.add_noise(original, epsilon, then), painter.step(latents, clean, now, then, seeds), mask
        )
    return latents


def latent_masks(model: Backbone, masks: Sequence[Mask]) -> Tensor:
    """A latent cell belongs to a mask if any of its pixels does."""
    stacked = torch.from_numpy(np.stack(masks))[:, None].to(model.device, torch.float32)
    return F.max_pool2d(stacked, model.factor)
