"""The Stable Diffusion families: SD 1.5, SDXL, and the pocket model, which is built like SD 1.5."""

import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download
from PIL import Image
from torch import Tensor, nn

from panelwright.configs.drawing import Diffusion
from panelwright.configs.profile import locate
from panelwright.tools.device import best_device, half_precision
from panelwright.tools.diffusion import clip_text
from panelwright.tools.diffusion.schedule import Level


class UNetBackbone:
    def __init__(self, family: str, model: str, variant: str | None, vae: str | None, controlnet: str) -> None:
        self.device = best_device()
        self.dtype = half_precision(self.device)
        self.lora_targets = ["to_q", "to_k", "to_v", "to_out.0"]
        self._xl, self._variant = family == "sdxl", variant or None
        self._folder = _fetch(locate(model), self._variant)
        self.denoiser = self._load(diffusers.UNet2DConditionModel, self._folder / "unet", self._variant)
        self.controlnet = self._load(diffusers.ControlNetModel, locate(controlnet))
        vae_folder = locate(vae) if vae else self._folder / "vae"
        tiny = diffusers.AutoencoderKL.load_config(vae_folder)["_class_name"] == "AutoencoderTiny"
        vae_class = diffusers.AutoencoderTiny if tiny else diffusers.AutoencoderKL
        self.vae = self._load(vae_class, vae_folder, None if vae else self._variant)
        if self._xl and self.vae.config.force_upcast:
            self.vae.float()
        self.factor = 2 ** (len(self.vae.config["encoder_block_out_channels" if tiny else "block_out_channels"]) - 1)
        self.channels = int(self.denoiser.config.in_channels)
        classes = _encoder_classes(family)
        self.tokenizers = [transformers.CLIPTokenizer.from_pretrained(self._folder / f"tokenizer{n}") for n in classes]
        self.encoders = nn.ModuleList(
            self._load(kind, self._folder / f"text_encoder{n}", self._variant) for n, kind in classes.items()
        )
        self._scheduler = diffusers.DDIMScheduler.from_pretrained(self._folder / "scheduler")
        self.layers = _layers(self.denoiser, list(self.encoders))
        modules = dict(self.denoiser.named_modules(prefix="denoiser"))
        self.self_attention = {name: module for name, module in modules.items() if name.endswith(".attn1")}
        self.cross_attention = {name: module for name, module in modules.items() if name.endswith(".attn2")}
        # As InstantStyle and B-LoRA found: the first attention on the way up, and in SDXL only its second part.
        first = next(name for name in self.cross_attention if ".up_blocks." in name).partition("attentions.")[0]
        self.style_block = f"{first}attentions.1." if self._xl else first

    def _load(self, kind: Any, source: str | Path, variant: str | None = None) -> Any:
        model = kind.from_pretrained(source, dtype=self.dtype, variant=variant, use_safetensors=True)
        return model.requires_grad_(False).to(self.device, memory_format=torch.channels_last)

    @functools.cached_property
    def weights_hash(self) -> str:
        digest = hashlib.sha256()
        for pattern in ("unet", "text_encoder*"):
            for path in sorted(self._folder.glob(f"{pattern}/{_weights(self._variant)}")):
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:24]

    def _level(self, timestep: int, alpha: float) -> Level:
        return Level(timestep, alpha**0.5, (1 - alpha) ** 0.5)

    def levels(self, steps: int) -> list[Level]:
        scheduler = diffusers.DDIMScheduler.from_config(self._scheduler.config)
        scheduler.set_timesteps(steps)
        levels = [self._level(t, float(scheduler.alphas_cumprod[t])) for t in scheduler.timesteps.tolist()]
        return [*levels, self._level(0, float(scheduler.final_alpha_cumprod))]

    def training_levels(self) -> list[Level]:
        return [self._level(t, alpha) for t, alpha in enumerate(self._scheduler.alphas_cumprod.tolist())]

    def word_vectors(self, word: str) -> list[Tensor]:
        return [vectors.mean(0) for vectors in self.phrase_vectors(word)]

    def phrase_vectors(self, phrase: str) -> list[Tensor]:
        return [clip_text.phrase_vectors(*pair, phrase) for pair in zip(self.tokenizers, self.encoders, strict=True)]

    def count_tokens(self, text: str) -> int:
        return len(self.tokenizers[0].tokenize(text, split_special_tokens=True))

    def encode_text(self, texts: Sequence[Sequence[str | list[Tensor]]]) -> dict[str, Tensor]:
        states = []
        for index, pair in enumerate(zip(self.tokenizers, self.encoders, strict=True)):
            own = [[part if isinstance(part, str) else part[index] for part in text] for text in texts]
            output, windows = clip_text.encode(*pair, own)
            state = output.hidden_states[-2] if self._xl else output.last_hidden_state
            states.append(state.reshape(len(texts), -1, state.shape[-1]))
        return {"words": torch.cat(states, 2)} | ({"pooled": output.text_embeds[::windows]} if self._xl else {})

    def encode(self, pictures: Sequence[Image.Image]) -> Tensor:
        rows = []
        for picture in pictures:
            pixels = torch.from_numpy(np.array(picture))[None].permute(0, 3, 1, 2).to(self.device) / 127.5 - 1
            output = self.vae.encode(pixels.to(self.vae.dtype))
            rows.append(output.latents if "latents" in output else output.latent_dist.mode())
        return torch.cat(rows).float() * float(self.vae.config.scaling_factor)

    def decode(self, latents: Tensor) -> list[Image.Image]:
        pictures = []
        for row in (latents / self.vae.config.scaling_factor).split(1):
            pixels = self.vae.decode(row.to(self.vae.dtype, memory_format=torch.channels_last)).sample[0].float()
            pictures.append(((pixels + 1) * 127.5).clamp(0, 255).round().byte().permute(1, 2, 0).cpu().numpy())
        return [Image.fromarray(picture) for picture in pictures]

    def predict(
        self, latents: Tensor, levels: Sequence[Level], text: dict[str, Tensor], depth: Tensor | None, scale: float
    ) -> Tensor:
        timesteps, signal, noise = torch.tensor(levels, device=self.device).unbind(1)
        inputs = latents.to(self.dtype, memory_format=torch.channels_last), timesteps, text["words"]
        extra: dict[str, Any] = {}
        if self._xl:
            height, width = (side * self.factor for side in latents.shape[2:])
            sizes = text["pooled"].new_tensor([height, width, 0, 0, height, width]).expand(len(latents), -1)
            extra["added_cond_kwargs"] = {"text_embeds": text["pooled"], "time_ids": sizes}
        if depth is not None:
            hint = depth.to(self.dtype).expand(-1, 3, -1, -1)
            down, mid = self.controlnet(*inputs, hint, conditioning_scale=scale, return_dict=False, **extra)
            extra |= {"down_block_additional_residuals": down, "mid_block_additional_residual": mid}
        output: Tensor = self.denoiser(*inputs, **extra).sample.float()
        signal, noise = signal[:, None, None, None], noise[:, None, None, None]
        if self._scheduler.config.prediction_type == "v_prediction":
            return signal * latents - noise * output
        return (latents - noise * output) / signal

    def loss_weight(self, level: Level) -> float:
        velocity = self._scheduler.config.prediction_type == "v_prediction"
        return (1 if velocity else level.signal**2) / level.noise**2


def _encoder_classes(family: str) -> dict[str, Any]:
    """By what ends the name of each one's folder."""
    second = {"_2": transformers.CLIPTextModelWithProjection} if family == "sdxl" else {}
    return {"": transformers.CLIPTextModel} | second


def _layers(denoiser: nn.Module, encoders: Sequence[nn.Module]) -> dict[str, nn.Module]:
    networks = zip(("denoiser", "text_encoder", "text_encoder_2"), (denoiser, *encoders), strict=False)
    return {
        name.replace(".text_model.", "."): layer  # only some of transformers' classes have that level
        for prefix, network in networks
        for name, layer in network.named_modules(prefix=prefix)
        if isinstance(layer, nn.Linear | nn.Conv2d)
    }


def skeleton(settings: Diffusion) -> tuple[Any, dict[str, nn.Module]]:
    """The denoiser's config and the model's `layers`, with shapes but no weights. It reads only config files."""
    model, unet = locate(settings.model), diffusers.UNet2DConditionModel
    with torch.device("meta"):
        denoiser = unet.from_config(unet.load_config(model, subfolder="unet"))
        encoders = [
            kind(transformers.CLIPTextConfig.from_pretrained(model, subfolder=f"text_encoder{n}"))
            for n, kind in _encoder_classes(settings.family).items()
        ]
    return denoiser.config, _layers(denoiser, encoders)


def _weights(variant: str | None) -> str:
    return f"*model.{variant}.safetensors" if variant else "*model.safetensors"


def _fetch(model: str, variant: str | None) -> Path:
    """A folder as it is; from the hub, only the files that are used."""
    if Path(model).is_dir():
        return Path(model)
    parts = ("unet", "vae", "text_encoder*", "tokenizer*", "scheduler")
    patterns = [f"{part}/{name}" for part in parts for name in ("*.json", "*.txt", _weights(variant))]
    return Path(snapshot_download(model, allow_patterns=patterns))
