"""What the stages that learn by denoising share: samples, latents and the loss."""

import copy
import functools
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, ClassVar

import diffusers
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from panelwright.tools.diffusion import fused
from panelwright.tools.diffusion.grid import tile
from training import words, world
from training.feed import Batch, Lesson, Sample
from training.formats import FORMATS, Format
from training.stages.stage import Stage, pixels_of
from training.world.labels import LABELS_PER_SLOT, Pixels, subjects
from training.world.pages import random_script
from training.world.pen import SQUARE

DETAILS = [world.PART[name] for name in ("face", "glasses", "prop")]


def as_grids(cells: Tensor) -> Tensor:
    """(count, cells, channels, height, width) to one grid each."""
    return tile(cells.flatten(0, 1), round(cells.shape[1] ** 0.5))


def importance(labels: Pixels) -> Pixels:
    """How much an error counts: more on a figure than on scenery, and most on what a reader looks at first."""
    every = np.arange(256, dtype=np.uint8)
    return np.where(subjects(every), np.where(np.isin(every % LABELS_PER_SLOT, DETAILS), 5, 3), 1).astype(np.uint8)[
        labels
    ]


def repertoire_for(shape: Format) -> world.Repertoire:
    """The product draws and edits figures on square studio grounds, and mostly places in other shapes."""
    if shape.size != SQUARE:
        return replace(world.WHOLE, studio=0, act=0.2, cast_sizes={**world.WHOLE.cast_sizes, 0: 0.5})
    return replace(world.WHOLE, studio=0.75) if shape.side > 1 else world.WHOLE


def quickened(network: Any) -> Any:
    """A twin with the same weights on the product's fused kernels, under which norms and some biases do not learn."""
    twin = copy.deepcopy(network, {id(weight): weight for weight in network.parameters()})
    if fused.available(twin.device):
        fused.install(twin)
    return twin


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
        self.quick_unet = quickened(self.unet)
        self._signal = self.pipeline.scheduler.alphas_cumprod.to(device)

    def lessons(self) -> list[Lesson]:
        rng = Random(0)
        examples = (random_script(rng, 1, world.WHOLE).caption(rng) for _ in range(1500))
        self.captioner = words.Captioner(self.pipeline.tokenizer, self.text.get_input_embeddings().weight, examples)
        return [Lesson(name, functools.partial(self.sample, FORMATS[name]), *how) for name, how in self.plan.items()]

    def sample(self, shape: Format, rng: Random) -> Sample:
        return self.pack(*world.page(rng, shape.side**2, repertoire_for(shape), shape.size), rng)

    def pack(self, panels: Sequence[world.Panel], caption: str, rng: Random) -> Sample:
        return {
            "pictures": np.stack([panel.picture for panel in panels]),
            "importance": np.stack([importance(panel.labels) for panel in panels]),
            "tokens": self.captioner.tokens(caption, rng),
        }

    def prepare(self, batch: Batch) -> Batch:
        """A grid's cells are encoded one by one and then tiled, as the product does."""
        pictures, masks = batch.pop("pictures"), batch.pop("importance")
        latents = self.vae.encoder(2 * pixels_of(pictures.flatten(0, 1)) - 1).unflatten(0, pictures.shape[:2])
        masks = F.max_pool2d(masks.float(), self.pipeline.vae_scale_factor).byte()
        return batch | {"latents": as_grids(latents).half(), "importance": as_grids(masks[:, :, None])}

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
        return (error.square() * batch["importance"]).mean()
