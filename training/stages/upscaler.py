"""The upscaler, which doubles a finished panel and clears the blur that drawing and pasting leave."""

from pathlib import Path
from random import Random

import diffusers
import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from torch import Tensor

from panelwright.tools.vision.upscaler import Compact
from training import world
from training.feed import Batch, Lesson, Sample
from training.formats import FORMATS
from training.stages.diffusion import repertoire_for
from training.stages.stage import Stage, pixels_of
from training.world.labels import subjects
from training.world.pen import SIZE

CROP = 96
CROPS = 4
"""From each panel, since rendering takes longer than learning."""


def sample(rng: Random) -> Sample:
    """Windows on a panel drawn at twice the size, and on the same panel made small and now and then soft."""
    [panel] = world.page(rng, 1, repertoire_for(FORMATS["16:9"]), (2 * SIZE, 2 * SIZE)).panels
    between = round(SIZE / rng.choice((1, 1, 1.08, 1.35, rng.uniform(1, 1.5))))
    small = Image.fromarray(panel.picture).resize((between, between), Image.Resampling.BOX)
    pixels, points = (
        np.asarray(small.resize((SIZE, SIZE), Image.Resampling.LANCZOS)),
        np.argwhere(subjects(panel.labels)[::8, ::8]),
    )
    smalls, larges = [], []
    for index in range(CROPS):
        middle = (
            4 * points[rng.randrange(len(points))] if len(points) and index % 2 else [rng.randrange(SIZE) for _ in "yx"]
        )
        top, left = np.clip(np.array(middle) - CROP // 2, 0, SIZE - CROP)
        smalls.append(pixels[top : top + CROP, left : left + CROP])
        larges.append(panel.picture[2 * top : 2 * (top + CROP), 2 * left : 2 * (left + CROP)])
    return {"picture": np.stack(smalls), "truth": np.stack(larges)}


class Upscaler(Stage):
    rate = 2e-3
    decay = 0.01

    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        super().__init__(checkpoint, device)
        self.vae, self.file = (
            self.load(diffusers.AutoencoderTiny, "model/vae"),
            checkpoint / "upscaler/model.safetensors",
        )
        self.learner = self.place(Compact(width=32, depth=10, factor=2))
        if self.file.exists():
            self.learner.load_state_dict(load_file(self.file))

    def lessons(self) -> list[Lesson]:
        return [Lesson("windows", sample, 8)]

    def prepare(self, batch: Batch) -> Batch:
        """Most go through the autoencoder with noise, to look as the diffusion model's pictures do."""
        pixels = pixels_of(batch["picture"].flatten(0, 1))
        latents = self.vae.encoder(2 * pixels - 1)
        latents += 0.15 * torch.randn_like(latents) * torch.rand_like(latents[:, :1, :1, :1])
        drawn = ((self.vae.decoder(latents).float() + 1) / 2).clamp(0, 1)
        pixels = torch.where(torch.rand_like(pixels[:, :1, :1, :1]) < 0.8, drawn, pixels)
        return {"picture": pixels.half(), "truth": batch["truth"].flatten(0, 1)}

    def loss(self, batch: Batch) -> Tensor:
        """The error, and its slopes, which keep edges sharp and flat colour flat."""
        pixels = batch["picture"].float().contiguous(memory_format=torch.channels_last)
        error: Tensor = self.learner(pixels).float() - pixels_of(batch["truth"])
        return 10 * (error.abs().mean() + error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean())

    def save(self) -> None:
        self.file.parent.mkdir(exist_ok=True)
        save_file({name: value.contiguous() for name, value in self.learner.state_dict().items()}, self.file)
