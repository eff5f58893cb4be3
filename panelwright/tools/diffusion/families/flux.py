"""FLUX.1, with a ControlNet such as ControlNet-Union."""

from collections.abc import Sequence

import torch
from diffusers.pipelines.flux.pipeline_flux import calculate_shift
from torch import Tensor

from panelwright.tools.diffusion.families import text
from panelwright.tools.diffusion.families.base import Conditions
from panelwright.tools.diffusion.families.checkpoint import Layout
from panelwright.tools.diffusion.families.flow import LONGEST_TEXT, Flow, patches, positions, tokens
from panelwright.tools.diffusion.families.text import Parts


class Flux(Flow):
    layout = Layout(
        "FluxPipeline",
        ("transformer", "FluxTransformer2DModel"),
        ("CLIPTextModel", "T5EncoderModel"),
        "FluxControlNetModel",
        "black-forest-labs/FLUX.1-dev",
    )
    lora_targets = "to_q", "to_k", "to_v", "to_out.0"

    def _prepare(self) -> None:
        super()._prepare()
        if self.controlnet and self.controlnet.input_hint_block is not None:
            raise ValueError("its ControlNet reads pixels, and only one that reads latents can be used")

    def _shift(self, count: int, steps: int) -> float:
        names = "base_image_seq_len", "max_image_seq_len", "base_shift", "max_shift"
        return float(calculate_shift(count, *(self._scheduler.config[name] for name in names)))

    def _last_place(self, words: str) -> int:
        return len(text.ids(self.tokenizers[1], words)) - 1

    def _encode_text(self, texts: Sequence[Parts]) -> Conditions:
        """T5 reads every word. CLIP gives only a summary, of the first 75."""
        clip, t5 = self.tokenizers
        summary, windows = text.clip(clip, self.encoders[0], [text.places(clip, one, 0) for one in texts])
        rows = [
            text.padded([*text.places(t5, one, 1), t5.eos_token_id], LONGEST_TEXT, t5.pad_token_id, one)
            for one in texts
        ]
        return {"words": text.run(self.encoders[1], rows)[0], "pooled": summary.pooler_output[::windows]}

    def hint(self, depth: Tensor | None) -> Tensor | None:
        if depth is None or self.controlnet is None:
            return None
        pictures = (2 * depth.to(self.device) - 1).expand(-1, 3, -1, -1)
        return torch.cat([self._latents(one) for one in pictures.split(1)]).to(self.dtype)

    def _velocity(self, patched: Tensor, noise: Tensor, given: Conditions, hint: Tensor | None, scale: float) -> Tensor:
        inputs = {
            "hidden_states": tokens(patched),
            "timestep": noise,
            "encoder_hidden_states": given["words"],
            "pooled_projections": given["pooled"],
            "txt_ids": noise.new_zeros(given["words"].shape[1], 3),
            "img_ids": positions(self.device, 1, *patched.shape[2:]).float(),
            "return_dict": False,
        }
        if hint is not None and self.controlnet:
            double, single = self.controlnet(
                controlnet_cond=tokens(patches(hint)),
                controlnet_mode=torch.full((len(hint), 1), self.source.control_mode, device=self.device),
                conditioning_scale=scale,
                guidance=self._guidance(self.controlnet, noise),
                **inputs,
            )
            inputs |= {"controlnet_block_samples": double, "controlnet_single_block_samples": single}
        velocity: Tensor = self.denoiser(guidance=self._guidance(self.denoiser, noise), **inputs)[0]
        return velocity
