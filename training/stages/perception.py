"""What the stages that read pictures share."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import diffusers
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from training import weights
from training.feed import Batch
from training.stages.stage import Stage, pixels_of
from training.world.pen import SIZE


class Perception(Stage):
    """A sample is a `picture` and the `truth` about it."""

    rate = 3e-3
    decay = 0.02
    folder: ClassVar[str]

    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        super().__init__(checkpoint, device)
        self.vae = self.load(diffusers.AutoencoderTiny, "model/vae")
        self.model = self.new_model()
        if (file := checkpoint / self.folder / "model.safetensors").exists():
            self.model.load_state_dict(self.inherit({name: value.float() for name, value in load_file(file).items()}))
        self.learner = self.place(self.model).train()

    @abstractmethod
    def new_model(self) -> Any: ...

    def inherit(self, earlier: dict[str, Tensor]) -> dict[str, Tensor]:
        return earlier

    @abstractmethod
    def error(self, pixels: Tensor, truth: Tensor) -> Tensor: ...

    def prepare(self, batch: Batch) -> Batch:
        """Passes every other picture through the autoencoder with noise, to look as the diffusion model's do."""
        pictures = batch["picture"][::2]
        zoom = SIZE / pictures.shape[1]
        latents = self.vae.encoder(2 * F.interpolate(pixels_of(pictures), scale_factor=zoom, mode="bilinear") - 1)
        latents += 0.2 * latents.std() * torch.randn_like(latents) * torch.rand_like(latents[:, :1, :1, :1])
        pixels = F.interpolate(self.vae.decoder(latents).float(), pictures.shape[1:3], mode="bilinear")
        pictures.copy_(((pixels + 1) * 127.5).clamp(0, 255).round().permute(0, 2, 3, 1))
        return batch

    def loss(self, batch: Batch) -> Tensor:
        pixels = pixels_of(batch["picture"])
        pixels = pixels * (1 + 0.025 * torch.randn_like(pixels[..., :1, :1])) + 0.01 * torch.randn_like(pixels)
        return self.error(pixels, batch["truth"])

    def save(self) -> None:
        weights.save(self.model, self.checkpoint / self.folder)
