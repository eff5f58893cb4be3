"""Noise levels, and the two moves that every kernel makes between them. Nothing here keeps state."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor


class Level(NamedTuple):
    """A latent at this level is `signal * clean + noise * epsilon`, which covers diffusion and flow alike."""

    timestep: float
    signal: float
    noise: float


def _sent(values: Tensor, device: torch.device) -> Tensor:
    """Without waiting for the steps before, so that the GPU never runs out of work."""
    return values.to(device, non_blocking=device.type == "cuda")


def table(levels: Sequence[Level], device: torch.device) -> Tensor:
    return _sent(torch.tensor(levels, dtype=torch.float32), device)


def add_noise(clean: Tensor, epsilon: Tensor, level: Level) -> Tensor:
    return level.signal * clean + level.noise * epsilon


def step(latents: Tensor, clean: Tensor, now: Level, then: Level) -> Tensor:
    """DDIM, given the model's estimate of the clean latents."""
    return add_noise(clean, (latents - now.signal * clean) / now.noise, then)


def last(levels: list[Level], share: float) -> list[Level]:
    """The final `share` of a schedule, at least one step long."""
    return levels[-1 - max(1, round(share * (len(levels) - 1))) :]


def noise(shape: tuple[int, ...], seeds: list[int], device: torch.device) -> Tensor:
    """One row for each seed. Drawn on the CPU, so that a seed means the same on any device and in any batch."""
    rows = [torch.randn(shape, generator=torch.Generator().manual_seed(seed)) for seed in seeds]
    return _sent(torch.stack(rows), device)


def noise_like(latents: Tensor, seeds: list[int]) -> Tensor:
    return noise(tuple(latents.shape[1:]), seeds, latents.device)
