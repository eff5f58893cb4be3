"""Masks from the denoiser's cross-attention: where in a picture it looks for a word."""

import math
from contextlib import ExitStack

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.vision import masks
from panelwright.tools.vision.colours import lab
from panelwright.tools.vision.masks import Mask

SAME = 14
"""A colour difference within which two pixels belong to one part."""
NOISE = 0.7
"""Far enough up the schedule for the words to matter, and not so far that the figure is lost."""


@torch.no_grad()
def attended(bench: Bench, latents: Tensor, opening: str, word: str, seed: int) -> list[Mask]:
    """For each square picture, the blob that the last word of the prompt "opening word" draws most on."""
    model = backbone(bench)
    size = latents.shape[-1] * model.factor
    level = schedule.last(model.levels(bench.profile.edit_steps, (size, size)), NOISE)[0]
    text, maps, blobs = model.encode_text([[f"{opening} {word}"]]), list[Tensor](), []
    with ExitStack() as hooks:
        for hook in model.watch(f"{opening} {word}", maps):
            hooks.enter_context(hook)
        for clean in latents.split(1):
            bench.check()
            maps.clear()
            noisy = schedule.add_noise(clean, schedule.noise_like(clean, [seed]), level)
            model.predict(noisy, schedule.table([level], model.device), text)
            squares = (one.view(1, 1, math.isqrt(len(one)), -1) for one in maps)
            heat = (
                torch.cat([F.interpolate(one, (size, size), mode="bicubic")[0] for one in squares])
                .mean(0)
                .numpy(force=True)
            )
            blobs.append(heat - np.median(heat) >= 0.5 * (heat.max() - np.median(heat)))
    return blobs


def snapped(picture: Image.Image, blob: Mask, within: Mask) -> Mask:
    """Attention is coarse. This follows the colours that fill the blob as far as they run, shaded sleeves and all."""
    colours = lab(picture) * (0.5, 1, 1)
    if not len(under := colours[blob & within][::16]):
        return blob
    common = under[(np.linalg.norm(under[:, None] - under, axis=2) < SAME / 2).mean(1) > 0.2]
    palette = np.unique((common / 4).round(), axis=0) * 4
    alike = masks.union((np.linalg.norm(colours - one, axis=2) < SAME for one in palette), picture.size) & within
    # Growing it first bridges a belt, a scarf or a stripe.
    return blob | alike & masks.touching(masks.grow(alike, picture.width / 64), blob)
