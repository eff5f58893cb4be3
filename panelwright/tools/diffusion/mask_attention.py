"""Masks from the denoiser's cross-attention: where in a picture it looks for a word."""

import math
from contextlib import ExitStack
from typing import Any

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
    model, size = backbone(bench), latents.shape[-1] * backbone(bench).factor
    level = schedule.last(model.levels(bench.profile.diffusion.steps), NOISE)[0]
    text, place = model.encode_text([[f"{opening} {word}"]]), model.count_tokens(f"{opening} {word}")
    maps: list[Tensor] = []

    def watch(layer: Any, arguments: Any, keywords: dict[str, Any]) -> None:
        query, key = layer.to_q(arguments[0]), layer.to_k(keywords["encoder_hidden_states"])
        scores = layer.get_attention_scores(layer.head_to_batch_dim(query), layer.head_to_batch_dim(key))
        side = math.isqrt(scores.shape[1])
        heat = scores[..., min(place, scores.shape[2] - 1)].float().mean(0).view(1, 1, side, side)
        maps.append(F.interpolate(heat, (size, size), mode="bicubic")[0, 0])

    blobs = []
    with ExitStack() as hooks:
        for layer in model.denoiser.modules():
            if getattr(layer, "is_cross_attention", False):
                hooks.enter_context(layer.register_forward_pre_hook(watch, with_kwargs=True))
        for clean in latents.split(1):
            bench.check()
            maps.clear()
            model.predict(schedule.add_noise(clean, schedule.noise_like(clean, [seed]), level), [level], text, None, 0)
            heat = torch.stack(maps).mean(0).cpu().numpy()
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
