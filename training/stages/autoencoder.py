"""The autoencoder. Training it changes the latents, so everything that works on them must be trained after it."""

import copy
from pathlib import Path
from random import Random

import diffusers
import torch
from torch import Tensor, nn

from training import weights, world
from training.feed import Batch, Lesson, Sample
from training.stages.stage import Stage, pixels_of
from training.world.labels import subjects
from training.world.pen import SIZE

CHANNELS = 8
CROP = 128


def sample(rng: Random) -> Sample:
    [panel] = world.page(rng, 1, world.WHOLE).panels
    # Starts beyond the edge are moved onto it, or the edge would hardly ever be seen.
    top, left = (min(max(rng.randint(-32, SIZE - CROP + 32), 0), SIZE - CROP) for _ in range(2))
    window = slice(top, top + CROP), slice(left, left + CROP)
    return {"picture": panel.picture[window], "subject": subjects(panel.labels)[window]}


class Autoencoder(Stage):
    rate = 1.5e-3

    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        super().__init__(checkpoint, device)
        if (checkpoint / "model/vae").is_dir():
            self.vae = self.load(diffusers.AutoencoderTiny, "model/vae")
        else:
            blocks = {"num_encoder_blocks": (0, 1, 3, 3), "num_decoder_blocks": (3, 3, 2, 1)}
            self.vae = self.place(diffusers.AutoencoderTiny(latent_channels=CHANNELS, **blocks))
        self.norm = nn.BatchNorm2d(CHANNELS, affine=False, momentum=0.01, device=device)
        self.learner = self.vae

    def lessons(self) -> list[Lesson]:
        return [Lesson("crops", sample, 48)]

    def loss(self, batch: Batch) -> Tensor:
        pixels = 2 * pixels_of(batch["picture"]) - 1
        latents = self.norm(self.vae.encoder(pixels).float())
        # Noise keeps the decoder calm on the imperfect latents that the denoiser gives it.
        latents = latents + 0.4 * torch.randn_like(latents) * torch.rand_like(latents[:, :1, :1, :1]) ** 2
        error: Tensor = self.vae.decoder(latents).float() - pixels
        weighted = (error.abs() + 2 * error.square()) * (1 + 2 * batch["subject"][:, None])
        return weighted.mean() + error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()

    @torch.no_grad()
    def save(self) -> None:
        """Folds the norm into the encoder's last layer, so that latents have unit variance."""
        vae = copy.deepcopy(self.vae)
        last = vae.encoder.layers[-1]
        vae.encoder.layers[-1] = nn.utils.fuse_conv_bn_eval(last.eval(), copy.deepcopy(self.norm).eval())
        weights.save(vae, self.checkpoint / "model/vae")
