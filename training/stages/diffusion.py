"""What the three stages that learn by denoising share: samples, latents and the loss."""

import functools
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import ClassVar

import diffusers
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from training import words, world
from training.feed import Batch, Lesson, Sample
from training.formats import FORMATS, Format
from training.stages.stage import Stage, pixels_of
from training.world.labels import subjects
from training.world.pages import random_script

SUBJECT_WEIGHT = 2.5
"""How much more an error counts on a figure or a prop than on scenery."""


def tile(cells: Tensor) -> Tensor:
    """(count, cells, channels, height, width) to one grid each."""
    side = round(cells.shape[1] ** 0.5)
    return torch.unflatten(cells, 1, (side, side)).permute(0, 3, 1, 4, 2, 5).flatten(4).flatten(2, 3)


class Diffusion(Stage):
    """The pipeline is frozen, and each stage thaws or adds what it trains."""

    plan: ClassVar[Mapping[str, tuple[int, int]]]
    """The batch size and the turns of each format."""

    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        super().__init__(checkpoint, device)
        if not (checkpoint / "model/unet").is_dir():
            raise FileNotFoundError(f"{checkpoint} has no denoiser yet. Give that stage a budget.")
        self.pipeline = diffusers.StableDiffusionPipeline.from_pretrained(checkpoint / "model", dtype=torch.float32)
        self.unet, self.text, self.vae = (
            self.place(model).requires_grad_(False)
            for model in (self.pipeline.unet, self.pipeline.text_encoder, self.pipeline.vae)
        )
        self._signal = self.pipeline.scheduler.alphas_cumprod.to(device)

    def lessons(self) -> list[Lesson]:
        rng = Random(0)
        examples = (random_script(rng, 1, world.WHOLE).caption(rng) for _ in range(1500))
        self.captioner = words.Captioner(self.pipeline.tokenizer, self.text.get_input_embeddings().weight, examples)
        return [Lesson(name, functools.partial(self.sample, FORMATS[name]), *how) for name, how in self.plan.items()]

    def sample(self, shape: Format, rng: Random) -> Sample:
        return self.pack(*world.page(rng, shape.side**2, world.WHOLE, shape.size), rng)

    def pack(self, panels: Sequence[world.Panel], caption: str, rng: Random) -> Sample:
        return {
            "pictures": np.stack([panel.picture for panel in panels]),
            "subjects": np.stack([subjects(panel.labels) for panel in panels]),
            "tokens": self.captioner.tokens(caption, rng),
        }

    def prepare(self, batch: Batch) -> Batch:
        """A grid's cells are encoded one by one and then tiled, as the product does."""
        pictures, masks = batch.pop("pictures"), batch.pop("subjects")
        latents = self.vae.encoder(2 * pixels_of(pictures.flatten(0, 1)) - 1).unflatten(0, pictures.shape[:2])
        masks = F.max_pool2d(masks.float(), self.pipeline.vae_scale_factor).bool()
        return batch | {"latents": tile(latents).half(), "subjects": tile(masks[:, :, None])}

    @abstractmethod
    def predict(self, noisy: Tensor, times: Tensor, text: Tensor, batch: Batch) -> Tensor: ...

    def loss(self, batch: Batch) -> Tensor:
        """The error in v. Noisy times come up more often, since they settle who is where."""
        clean = batch["latents"].float()
        times = (torch.rand(len(clean), device=self.device) ** 0.75 * len(self._signal)).long()
        times = times.clamp(max=len(self._signal) - 1)
        signal, epsilon = self._signal[times].view(-1, 1, 1, 1), torch.randn_like(clean)
        noisy = (signal.sqrt() * clean + (1 - signal).sqrt() * epsilon).contiguous(memory_format=torch.channels_last)
        velocity: Tensor = signal.sqrt() * epsilon - (1 - signal).sqrt() * clean
        error = self.predict(noisy, times, words.encode(self.text, batch["tokens"]), batch).float() - velocity
        return (error.square() * (1 + (SUBJECT_WEIGHT - 1) * batch["subjects"])).mean()
