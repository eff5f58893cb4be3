"""FLUX.2 klein, which draws from reference pictures and has no ControlNet."""

from collections.abc import Sequence

import torch
from diffusers.pipelines.flux2.pipeline_flux2_klein import compute_empirical_mu
from PIL import Image
from torch import Tensor, nn

from panelwright.tools.diffusion.families import text
from panelwright.tools.diffusion.families.base import Conditions
from panelwright.tools.diffusion.families.checkpoint import Layout
from panelwright.tools.diffusion.families.flow import LONGEST_TEXT, Flow, cells, patches, positions, tokens
from panelwright.tools.diffusion.families.text import Parts

READ_LAYERS = 9, 18, 27
LARGEST_REFERENCE = 1024**2
REFERENCE_SPACING = 10
"""Along the first axis of position, on which the picture being drawn is at 0."""


class Klein(Flow):
    layout = Layout(
        "Flux2KleinPipeline",
        ("transformer", "Flux2Transformer2DModel"),
        ("Qwen3ForCausalLM",),
        None,
        "black-forest-labs/FLUX.2-klein-4B",
    )
    lora_targets = "to_q", "to_k", "to_v", "to_out.0", "to_qkv_mlp_proj", "to_out"

    def _prepare(self) -> None:
        super()._prepare()
        # Nothing past the last layer that is read needs to be held or run.
        reader = self.encoders[0] = self.encoders[0].model
        reader.layers, reader.norm = reader.layers[: READ_LAYERS[-1]], nn.Identity()
        [tokenizer], message = self.tokenizers, [{"role": "user", "content": "\0"}]
        frame = tokenizer.apply_chat_template(
            message, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        self._before, self._after = tokenizer(frame.split("\0"), add_special_tokens=False).input_ids

    def _shift(self, count: int, steps: int) -> float:
        return float(compute_empirical_mu(count, steps))

    def _last_place(self, words: str) -> int:
        return len(self._before) + len(text.ids(self.tokenizers[0], words)) - 1

    def _encode_text(self, texts: Sequence[Parts]) -> Conditions:
        [tokenizer] = self.tokenizers
        rows = [[*self._before, *text.places(tokenizer, one, 0), *self._after] for one in texts]
        mask = (torch.arange(LONGEST_TEXT) < torch.tensor([[len(row)] for row in rows])).long().to(self.device)
        rows = [
            text.padded(row, LONGEST_TEXT, tokenizer.pad_token_id, one) for row, one in zip(rows, texts, strict=True)
        ]
        output = text.run(self.encoders[0], rows, attention_mask=mask, output_hidden_states=True, use_cache=False)
        return {"words": torch.cat([output.hidden_states[layer] for layer in READ_LAYERS], 2)}

    def _spread(self) -> tuple[Tensor, Tensor]:
        mean, variance = (one.float().view(1, -1, 1, 1) for one in (self.vae.bn.running_mean, self.vae.bn.running_var))
        return mean, (variance + self.vae.config.batch_norm_eps).sqrt()

    def _normalise(self, latents: Tensor) -> Tensor:
        mean, deviation = self._spread()
        return cells((patches(latents) - mean) / deviation, latents)

    def _denormalise(self, latents: Tensor) -> Tensor:
        mean, deviation = self._spread()
        return cells(patches(latents) * deviation + mean, latents)

    def references(self, pictures: Sequence[Image.Image]) -> Conditions:
        shown, places, grain = [], [], 2 * self.factor
        for number, picture in enumerate(pictures, 1):
            scale = min(1, (LARGEST_REFERENCE / picture.width / picture.height) ** 0.5)
            width, height = (max(1, round(side * scale / grain)) * grain for side in picture.size)
            patched = patches(self.encode([picture.resize((width, height), Image.Resampling.LANCZOS)]))
            shown.append(tokens(patched).to(self.dtype))
            places.append(positions(self.device, 1, *patched.shape[2:], 1))
            places[-1][:, 0] = REFERENCE_SPACING * number
        return {"references": torch.cat(shown, 1), "their places": torch.cat(places)[None]}

    def _velocity(self, patched: Tensor, noise: Tensor, given: Conditions, hint: Tensor | None, scale: float) -> Tensor:
        states, places = tokens(patched), positions(self.device, 1, *patched.shape[2:], 1)
        count = len(places)
        if "references" in given:
            states, places = torch.cat([states, given["references"]], 1), torch.cat([places, given["their places"][0]])
        velocity: Tensor = self.denoiser(
            hidden_states=states,
            timestep=noise,
            guidance=self._guidance(self.denoiser, noise),
            encoder_hidden_states=given["words"],
            txt_ids=positions(self.device, 1, 1, 1, given["words"].shape[1]),
            img_ids=places,
            return_dict=False,
        )[0]
        return velocity[:, :count]
