"""The denoising loss (Make-A-Storyboard, eq. 4), and the one loop that lowers it."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor

from panelwright.errors import RunFailed
from panelwright.tools.bench import Bench
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.backbone import Backbone, backbone
from panelwright.tools.diffusion.painter import Parts
from panelwright.tools.diffusion.schedule import Level

LOSS_SCALE = 1024
"""Keeps float16 gradients from rounding to zero. Adam's steps do not depend on it."""


class Example(NamedTuple):
    latents: Tensor
    text: Parts
    weight: float = 1


class Trained(NamedTuple):
    weights: list[Tensor]
    rate: float


def errors(model: Backbone, batch: Sequence[Example], levels: list[Level], seeds: list[int]) -> Tensor:
    clean = torch.stack([example.latents for example in batch])
    epsilon = schedule.noise_like(clean, seeds)
    noisy = torch.stack([schedule.add_noise(*row) for row in zip(clean, epsilon, levels, strict=True)])
    text = model.encode_text([example.text for example in batch])
    error = (model.predict(noisy, levels, text, None, 0) - clean).square().mean((1, 2, 3))
    return error * error.new_tensor(
        [model.loss_weight(level) * one.weight for level, one in zip(levels, batch, strict=True)]
    )


def _deck(examples: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """Shuffled again and again, so that even a short run sees every picture."""
    while True:
        yield from rng.sample(examples, len(examples))


def fit(
    bench: Bench, sets: Sequence[Sequence[Example]], trained: Sequence[Trained], steps: int, batch: int, seed: int
) -> list[float]:
    """Each step takes `batch` examples from every set. Returns each step's loss."""
    model, rng = backbone(bench), random.Random(seed)
    levels = model.training_levels()
    levels = levels[int(bench.profile.concepts.lowest_noise * len(levels)) :]
    weights = [weight.requires_grad_() for group in trained for weight in group.weights]
    optimiser = torch.optim.AdamW([{"params": group.weights} for group in trained], weight_decay=0, fused=True)
    decks, losses = [_deck(examples, rng) for examples in sets], []
    for step in range(steps):
        for group, own in zip(optimiser.param_groups, trained, strict=True):
            group["lr"] = own.rate * min(1, 3 * (1 - step / steps))
        optimiser.zero_grad()
        loss = 0.0
        for deck in decks:  # one at a time, so that a second set takes no more memory
            bench.check()
            drawn = list(islice(deck, batch))
            # One level from each band of the schedule, which steadies so short a run.
            chosen = [levels[int((row + rng.random()) / batch * len(levels))] for row in range(batch)]
            error = errors(model, drawn, chosen, [rng.getrandbits(31) for _ in chosen]).mean()
            torch.autograd.backward(error * LOSS_SCALE)
            loss += error.item()
        if torch.nn.utils.clip_grad_norm_(weights, LOSS_SCALE, foreach=True).isfinite():
            optimiser.step()
            losses.append(loss)
    if not losses:
        raise RunFailed("Every step of learning a concept overflowed. Check the model's weights and its VAE.")
    return losses
