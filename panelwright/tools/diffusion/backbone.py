"""The small interface that a model family implements, so that each kernel is written once."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from PIL import Image
from torch import Tensor, nn

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.schedule import Level
from panelwright.tools.diffusion.unet import UNetBackbone


class Backbone(Protocol):
    device: torch.device
    dtype: torch.dtype
    denoiser: nn.Module
    layers: dict[str, nn.Module]
    """Every layer that a LoRA may change, in the denoiser and the text encoders."""
    self_attention: dict[str, Any]
    cross_attention: dict[str, Any]
    """The denoiser's diffusers `Attention`s, in its own order, named as `layers` are."""
    lora_targets: list[str]
    """The layers of an attention module that a learned LoRA changes."""
    style_block: str
    """How the names begin of the layers that decide a picture's style more than its content."""
    factor: int
    """Pixels to a latent cell."""
    channels: int

    @property
    def weights_hash(self) -> str: ...

    def levels(self, steps: int) -> list[Level]:
        """From pure noise to clean: one more level than steps."""

    def training_levels(self) -> list[Level]:
        """Every level that the model was trained on, least noisy first."""

    def word_vectors(self, word: str) -> list[Tensor]:
        """One vector for each text encoder, from which to start learning a token."""

    def phrase_vectors(self, phrase: str) -> list[Tensor]:
        """The same, with a row for each place that the phrase takes."""

    def count_tokens(self, text: str) -> int:
        """How many places the text takes in the rows that `encode_text` returns, which open with one more."""

    def encode_text(self, texts: Sequence[Sequence[str | list[Tensor]]]) -> dict[str, Tensor]:
        """Each text is a row of words and learned tokens. Every tensor returned has a row for each."""

    def encode(self, pictures: Sequence[Image.Image]) -> Tensor: ...

    def decode(self, latents: Tensor) -> list[Image.Image]: ...

    def predict(
        self, latents: Tensor, levels: Sequence[Level], text: dict[str, Tensor], depth: Tensor | None, scale: float
    ) -> Tensor:
        """Estimates the clean latents. `depth` has one channel at pixel size, and steers with strength `scale`."""

    def loss_weight(self, level: Level) -> float:
        """Turns squared error on the clean latents into the loss that the model was trained with."""


def backbone(bench: Bench) -> Backbone:
    settings = bench.profile.diffusion
    return bench.models.get(
        settings.model,
        UNetBackbone,
        settings.family,
        settings.model,
        settings.variant,
        settings.vae,
        settings.controlnet,
    )
