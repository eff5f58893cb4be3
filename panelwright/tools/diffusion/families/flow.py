"""What the flow transformers share: a straight path from noise, and latents read in patches of 2x2 cells."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import diffusers
import numpy as np
import torch
import torch.nn.functional as F
from diffusers.models.embeddings import apply_rotary_emb
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from panelwright.tools.diffusion.families.base import Backbone, Conditions
from panelwright.tools.diffusion.schedule import Level

LONGEST_TEXT = 512
TRAINING_SHIFT = 3


def patches(latents: Tensor) -> Tensor:
    """An odd side gets one more cell, so a panel can have any size that a U-Net's can."""
    return F.pixel_unshuffle(F.pad(latents, (0, latents.shape[3] % 2, 0, latents.shape[2] % 2), "replicate"), 2)


def cells(patched: Tensor, like: Tensor) -> Tensor:
    return F.pixel_shuffle(patched, 2)[:, :, : like.shape[2], : like.shape[3]]


def tokens(patched: Tensor) -> Tensor:
    return patched.flatten(2).transpose(1, 2).contiguous()


def positions(device: torch.device, *extents: int) -> Tensor:
    """A row for each token, with its place along each axis."""
    return torch.cartesian_prod(*(torch.arange(extent, device=device) for extent in extents))


def _level(share: float) -> Level:
    return Level(1000 * share, 1 - share, share)


class Flow(Backbone):
    gpu_dtype = torch.bfloat16
    text_targets = "add_k_proj", "add_v_proj"

    def _prepare(self) -> None:
        self._scheduler = diffusers.FlowMatchEulerDiscreteScheduler.from_pretrained(
            self._checkpoint.folder / "scheduler"
        )
        modules = {n: m for n, m in self.denoiser.named_modules(prefix="denoiser") if n.endswith(".attn")}
        # Only the first blocks give the words layers of their own.
        self.cross_attention = {name: module for name, module in modules.items() if "single" not in name}
        self.self_attention = {name: module for name, module in modules.items() if "single" in name}
        self.style_block = "denoiser."

    @abstractmethod
    def _shift(self, count: int, steps: int) -> float:
        """How far the schedule leans towards noise, for a picture of this many patches."""

    def levels(self, steps: int, size: tuple[int, int]) -> list[Level]:
        scheduler = type(self._scheduler).from_config(self._scheduler.config)
        shift = self._shift(size[0] * size[1] // (2 * self.factor) ** 2, steps)
        scheduler.set_timesteps(sigmas=np.linspace(1, 1 / steps, steps), mu=shift)
        return [_level(share) for share in scheduler.sigmas.tolist()]

    def training_levels(self) -> list[Level]:
        even = np.arange(1, 1001) / 1000
        return [_level(share) for share in (TRAINING_SHIFT * even / (1 + (TRAINING_SHIFT - 1) * even)).tolist()]

    def loss_weight(self, level: Level) -> float:
        return 1 / level.noise**2

    def learning(self) -> AbstractContextManager[object]:
        # Not cuDNN, under which training FLUX.1 on an H100 met an illegal memory access.
        return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])

    def _guidance(self, network: Any, like: Tensor) -> Tensor | None:
        return torch.full_like(like, self.source.embedded_guidance) if network.config.guidance_embeds else None

    @abstractmethod
    def _velocity(self, patched: Tensor, noise: Tensor, given: Conditions, hint: Tensor | None, scale: float) -> Tensor:
        """As tokens."""

    def _predict(self, latents: Tensor, levels: Tensor, given: Conditions, hint: Tensor | None, scale: float) -> Tensor:
        patched, noise = patches(latents).to(self.dtype), levels[:, 2]
        velocity = self._velocity(patched, noise, given, hint, scale).transpose(1, 2).reshape(patched.shape)
        return latents - noise[:, None, None, None] * cells(velocity.float(), latents)

    @abstractmethod
    def _last_place(self, words: str) -> int: ...

    def watch(self, words: str, maps: list[Tensor]) -> Iterator[Any]:
        place, seen = self._last_place(words), dict[str, Any]()

        def keep(part: str, module: Any, inputs: Any, output: Tensor) -> None:
            seen[part] = output

        def turns(block: Any, inputs: Any, keywords: dict[str, Any]) -> None:
            seen["turns"] = keywords["image_rotary_emb"]

        def note(layer: Any, block: Any, inputs: Any, output: Any) -> None:
            query, key = (seen[part].unflatten(2, (layer.heads, -1)) for part in ("to_q", "add_k_proj"))
            joint = torch.cat([layer.norm_added_k(key), layer.norm_q(query)], 1)
            key, query = apply_rotary_emb(joint, seen["turns"], sequence_dim=1)[0].tensor_split([key.shape[1]])
            scores = torch.einsum("qhd,khd->hqk", query, key) / key.shape[2] ** 0.5
            maps.append(scores.softmax(2, torch.float32)[..., place].mean(0))

        for block in self.denoiser.transformer_blocks:
            for part in ("to_q", "add_k_proj"):
                yield getattr(block.attn, part).register_forward_hook(partial(keep, part))
            yield block.register_forward_pre_hook(turns, with_kwargs=True)
            yield block.register_forward_hook(partial(note, block.attn))

    def attend_also(self, name: str, extra: Callable[[Tensor], Tensor]) -> Iterator[Any]:
        layer, asked = self.cross_attention[name], list[Tensor]()

        def add(block: Any, inputs: Any, output: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
            return output[0], output[1] + extra(layer.norm_q(asked.pop().unflatten(2, (layer.heads, -1))).flatten(2))

        yield layer.to_q.register_forward_hook(lambda module, inputs, query: asked.append(query))
        yield self.denoiser.get_submodule(name.removeprefix("denoiser.").removesuffix(".attn")).register_forward_hook(
            add
        )
