"""The small interface that a model family implements, so that each kernel is written once."""

from collections.abc import Sequence
from typing import Protocol

import torch
from PIL import Image
from torch import Tensor, nn

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.schedule import Level
from panelwright.tools.diffusion.unet import UNetBackbone


class Backbone(Protocol):
    device: torch.device
    denoiser: nn.Module
    lora_targets: list[str]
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
