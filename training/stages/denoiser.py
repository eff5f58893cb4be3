"""The U-Net, the text encoder and the image-prompt adapter, which learn together."""

from pathlib import Path
from random import Random
from typing import Any

import diffusers
import torch
import transformers
from torch import Tensor, nn

from training import adapter, weights, words, world
from training.feed import Batch, Lesson, Sample
from training.stages.autoencoder import CHANNELS
from training.stages.diffusion import Diffusion

PLAN = {
    "square": (128, 12),
    "16:9": (72, 2),
    "2x2": (28, 2),
    "3:2": (88, 1),
    "2:3": (88, 1),
    "9:16": (72, 1),
    "3x3": (10, 1),
}
PROMPTED = 128, 6
"""The batch size and the turns of squares that come with a reference picture."""


def new_unet() -> Any:
    unet = diffusers.UNet2DConditionModel(
        sample_size=32,
        in_channels=CHANNELS,
        out_channels=CHANNELS,
        block_out_channels=(128, 192, 288),
        layers_per_block=1,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "CrossAttnUpBlock2D", "UpBlock2D"),
        attention_head_dim=(4, 6, 9),
        cross_attention_dim=words.WIDTH,
        use_linear_projection=True,
    )
    for name, weight in unet.named_parameters():
        if name.endswith(("conv2.weight", "proj_out.weight", "conv_out.weight")):  # each block starts as the identity
            nn.init.zeros_(weight)
    return unet


def create(model: Path, unet: Any) -> None:
    """Makes a pipeline of the words and the autoencoder that are in the folder."""
    if not (model / "vae").is_dir():
        raise FileNotFoundError(f"{model} has no autoencoder yet. Give that stage a budget.")
    scheduler = diffusers.DDIMScheduler(
        beta_start=0.00085,
        beta_end=0.012,
        beta_schedule="scaled_linear",
        prediction_type="v_prediction",
        rescale_betas_zero_snr=True,
        timestep_spacing="trailing",
        clip_sample=False,
        steps_offset=1,
    )
    diffusers.StableDiffusionPipeline(
        vae=diffusers.AutoencoderTiny.from_pretrained(model / "vae"),
        text_encoder=transformers.CLIPTextModel.from_pretrained(model / "text_encoder"),
        tokenizer=transformers.CLIPTokenizer.from_pretrained(model / "tokenizer"),
        unet=unet,
        scheduler=scheduler,
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_config(model)
    weights.save(scheduler, model / "scheduler")
    weights.save(unet, model / "unet")


class Denoiser(Diffusion):
    rate = 1.4e-3
    decay = 0.1
    plan = PLAN

    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        if not (checkpoint / "model/unet").is_dir():
            create(checkpoint / "model", new_unet())
        super().__init__(checkpoint, device)
        self.adapter = adapter.Adapter(checkpoint / "adapter", self.unet).to(device)
        self.learner = nn.ModuleList([self.unet, self.text, self.adapter]).requires_grad_()
        self.text.get_input_embeddings().requires_grad_(False)

    def lessons(self) -> list[Lesson]:
        return [*super().lessons(), Lesson("prompted", self._prompted, *PROMPTED)]

    def _prompted(self, rng: Random) -> Sample:
        """Captions mostly leave the look unsaid, so that it has to come from the picture."""
        shown, drawn, traits = adapter.random_pair(rng)
        caption = world.caption(drawn, rng, detail=rng.choice((0, 0, 0.3, 1)) if len(drawn.cast) < 2 else None)
        return self.pack([world.render(drawn, rng)], caption, rng) | adapter.sample(shown, traits, rng)

    def loss(self, batch: Batch) -> Tensor:
        if "reference" not in batch:
            return super().loss(batch)
        with self.adapter.showing(self.quick_unet, batch) as misreading:
            return super().loss(batch) + 0.05 * misreading

    def predict(self, noisy: Tensor, times: Tensor, text: Tensor, batch: Batch) -> Tensor:
        velocity: Tensor = self.quick_unet(noisy, times, text).sample
        return velocity

    def save(self) -> None:
        weights.save(self.unet, self.checkpoint / "model/unet")
        weights.save(self.text, self.checkpoint / "model/text_encoder")
        self.adapter.save()
