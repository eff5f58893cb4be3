"""The Stable Diffusion families: SD 1.5, SDXL, and the pocket model, which is built like SD 1.5."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import diffusers
import torch
from torch import Tensor

from panelwright.tools.diffusion.families import text
from panelwright.tools.diffusion.families.base import Backbone, Conditions
from panelwright.tools.diffusion.families.checkpoint import Layout
from panelwright.tools.diffusion.families.text import Parts
from panelwright.tools.diffusion.schedule import Level


def _level(timestep: int, alpha: float) -> Level:
    return Level(timestep, alpha**0.5, (1 - alpha) ** 0.5)


class StableDiffusion(Backbone):
    layout = Layout(
        "StableDiffusionPipeline",
        ("unet", "UNet2DConditionModel"),
        ("CLIPTextModel",),
        "ControlNetModel",
        "stable-diffusion-v1-5/stable-diffusion-v1-5",
    )
    gpu_dtype = torch.float16
    lora_targets = "to_q", "to_k", "to_v", "to_out.0"
    text_targets = "to_k", "to_v"
    replayed_cells = 4 * 128**2

    def _prepare(self) -> None:
        self._schedule = diffusers.DDIMScheduler.load_config(self._checkpoint.folder / "scheduler")
        self._scheduler = diffusers.DDIMScheduler.from_config(self._schedule)
        self._velocity = self._scheduler.config.prediction_type == "v_prediction"
        modules = dict(self.denoiser.named_modules(prefix="denoiser"))
        self.self_attention = {name: module for name, module in modules.items() if name.endswith(".attn1")}
        self.cross_attention = {name: module for name, module in modules.items() if name.endswith(".attn2")}
        # As InstantStyle and B-LoRA found: the first attention on the way up.
        self.style_block = next(n for n in self.cross_attention if ".up_blocks." in n).partition("attentions.")[0]

    def levels(self, steps: int, size: tuple[int, int]) -> list[Level]:
        sampler = self.source.sampler
        kind = diffusers.LCMScheduler if sampler == "lcm" else diffusers.DDIMScheduler
        scheduler = kind.from_config(self._schedule, **{"timestep_spacing": sampler} if sampler == "trailing" else {})
        scheduler.set_timesteps(steps)
        levels = [_level(t, float(scheduler.alphas_cumprod[t])) for t in scheduler.timesteps.tolist()]
        # Euler's steps are DDIM's, but for the last, which leaves no noise at all.
        to_the_end = sampler != "ddim" or "Euler" in self._schedule["_class_name"]
        return [*levels, _level(0, 1 if to_the_end else float(scheduler.final_alpha_cumprod))]

    def training_levels(self) -> list[Level]:
        return [_level(t, alpha) for t, alpha in enumerate(self._scheduler.alphas_cumprod.tolist())]

    def loss_weight(self, level: Level) -> float:
        return (1 if self._velocity else level.signal**2) / level.noise**2

    def _clip(self, index: int, texts: Sequence[Parts]) -> tuple[Any, int]:
        tokenizer = self.tokenizers[index]
        return text.clip(tokenizer, self.encoders[index], [text.places(tokenizer, one, index) for one in texts])

    def _encode_text(self, texts: Sequence[Parts]) -> Conditions:
        states = self._clip(0, texts)[0].last_hidden_state
        return {"words": states.reshape(len(texts), -1, states.shape[-1])}

    def _extra(self, latents: Tensor, given: Conditions) -> dict[str, Any]:
        return {}

    def _predict(self, latents: Tensor, levels: Tensor, given: Conditions, hint: Tensor | None, scale: float) -> Tensor:
        inputs = latents.to(self.dtype, memory_format=torch.channels_last), levels[:, 0], given["words"]
        extra = self._extra(latents, given)
        if hint is not None and self.controlnet:
            hint = hint.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)
            down, mid = self.controlnet(*inputs, hint, conditioning_scale=scale, return_dict=False, **extra)
            extra |= {"down_block_additional_residuals": down, "mid_block_additional_residual": mid}
        with self._outermost(given["deep"]) if "deep" in given else nullcontext():
            output: Tensor = self.denoiser(*inputs, **extra).sample.float()
        signal, noise = levels[:, 1, None, None, None], levels[:, 2, None, None, None]
        return signal * latents - noise * output if self._velocity else (latents - noise * output) / signal

    @contextmanager
    def keeping(self, wanted: bool) -> Iterator[list[Tensor]]:
        deep: list[Tensor] = []
        inner = self.denoiser.up_blocks[-2]
        with inner.register_forward_hook(lambda block, inputs, output: deep.append(output) if wanted else None):
            yield deep

    @contextmanager
    def _outermost(self, deep: Tensor) -> Iterator[None]:
        """Leaves the U-Net only its first and last blocks, with `deep` in place of all between."""
        unet = self.denoiser
        whole = down, _, up = unet.down_blocks, unet.mid_block, unet.up_blocks

        def shortened(block: Any, inputs: Any, output: Any) -> tuple[Tensor, Any]:
            return deep.contiguous(memory_format=torch.channels_last), output[1][:-1]

        unet.down_blocks, unet.mid_block, unet.up_blocks = down[:1], None, up[-1:]
        try:
            with down[0].register_forward_hook(shortened):
                yield
        finally:
            unet.down_blocks, unet.mid_block, unet.up_blocks = whole

    def watch(self, words: str, maps: list[Tensor]) -> Iterator[Any]:
        place = len(text.ids(self.tokenizers[0], words))  # the row opens with one more

        def note(layer: Any, arguments: Any, keywords: dict[str, Any]) -> None:
            query, key = layer.to_q(arguments[0]), layer.to_k(keywords["encoder_hidden_states"])
            scores = layer.get_attention_scores(layer.head_to_batch_dim(query), layer.head_to_batch_dim(key))
            maps.append(scores[..., min(place, scores.shape[2] - 1)].float().mean(0))

        for layer in self.cross_attention.values():
            yield layer.register_forward_pre_hook(note, with_kwargs=True)

    def attend_also(self, name: str, extra: Callable[[Tensor], Tensor]) -> Iterator[Any]:
        layer, asked = self.cross_attention[name], list[Tensor]()
        yield layer.to_q.register_forward_hook(lambda module, inputs, query: asked.append(query))
        yield layer.to_out[0].register_forward_pre_hook(lambda module, inputs: inputs[0] + extra(asked.pop()))


class StableDiffusionXL(StableDiffusion):
    layout = StableDiffusion.layout._replace(
        pipeline="StableDiffusionXLPipeline",
        encoders=("CLIPTextModel", "CLIPTextModelWithProjection"),
        home="stabilityai/stable-diffusion-xl-base-1.0",
    )

    def _prepare(self) -> None:
        super()._prepare()
        self.style_block += "attentions.1."
        if self.vae.config.force_upcast and self.dtype == torch.float16:
            self.vae.float()

    def _encode_text(self, texts: Sequence[Parts]) -> Conditions:
        (first, _), (second, windows) = (self._clip(index, texts) for index in range(2))
        states = torch.cat([first.hidden_states[-2], second.hidden_states[-2]], 2)
        return {"words": states.reshape(len(texts), -1, states.shape[-1]), "pooled": second.text_embeds[::windows]}

    def _extra(self, latents: Tensor, given: Conditions) -> dict[str, Any]:
        # Filled in on the device, as a recorded pass can copy nothing to it.
        sizes = latents.new_zeros(len(latents), 6)
        sizes[:, 0::4].fill_(latents.shape[2] * self.factor)
        sizes[:, 1::4].fill_(latents.shape[3] * self.factor)
        return {"added_cond_kwargs": {"text_embeds": given["pooled"], "time_ids": sizes}}
