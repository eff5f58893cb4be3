"""IP-Adapter: a picture becomes a few tokens, to which cross-attention attends through keys and values of their own."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

import diffusers
import safetensors
import torch
import torch.nn.functional as F
import transformers
from PIL import Image
from torch import Tensor, nn

from panelwright.configs.drawing import IPAdapter
from panelwright.configs.profile import locate
from panelwright.errors import Mistake
from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.backbone import Backbone, backbone
from panelwright.tools.diffusion.families.checkpoint import file_of


class Shown(NamedTuple):
    """An image prompt, and the row of the batch that it is for."""

    row: int
    tokens: Tensor
    style: bool


NAMES = {
    r"^ip_adapter_proj_model\.": "image_proj.",
    r"^double_blocks\.(\d+)\.processor\.ip_adapter_double_stream_([kv])_proj": r"ip_adapter.\1.to_\2_ip",
}
"""From XLabs' names, in FLUX.1's adapters, to the original ones."""


def _read(settings: IPAdapter, part: str) -> dict[str, Tensor]:
    with safetensors.safe_open(file_of(settings.model, settings.weights), "pt") as file:
        names = {name: name for name in list(file.keys())}
        for theirs, ours in NAMES.items():
            names = {re.sub(theirs, ours, name): stored for name, stored in names.items()}
        own = {name: stored for name, stored in names.items() if name.startswith(f"{part}.")}
        return {name.removeprefix(f"{part}."): file.get_tensor(stored) for name, stored in own.items()}


class _Encoder:
    """Needed only to make a concept. Drawing uses the tokens in the concept's file."""

    def __init__(self, settings: IPAdapter, convert: Any, dtype: torch.dtype) -> None:
        self.vision = transformers.CLIPVisionModelWithProjection.from_pretrained(
            locate(settings.encoder_model or settings.model),
            subfolder=settings.encoder,
            dtype=dtype,
            use_safetensors=True,
        )
        self.projection = convert(None, _read(settings, "image_proj"), low_cpu_mem_usage=False).to(dtype).eval()

    def tokens(self, pictures: Sequence[Image.Image]) -> Tensor:
        side = self.vision.config.image_size
        pixels = transformers.CLIPImageProcessor(size=side, crop_size=side)(pictures, return_tensors="pt").pixel_values
        pixels = torch.cat([pixels, torch.zeros_like(pixels)]).to(self.vision.device, self.vision.dtype)
        seen = self.vision(pixels, output_hidden_states=True)
        if isinstance(self.projection, diffusers.models.ImageProjection):  # not "plus": it reads the pooled embedding
            seen.image_embeds[len(pictures) :] = 0
            tokens: Tensor = self.projection(seen.image_embeds)
        else:
            tokens = self.projection(seen.hidden_states[-2])
        return tokens.reshape(2, -1, tokens.shape[-1])


class _KeysAndValues:
    def __init__(self, settings: IPAdapter, dtype: torch.dtype) -> None:
        weights, self.layers = _read(settings, "ip_adapter"), nn.ModuleList()
        # The file numbers attention layers in the denoiser's order.
        for number in sorted({int(name.partition(".")[0]) for name in weights}):
            pair = [
                {n.rpartition(".")[2]: t for n, t in weights.items() if n.startswith(f"{number}.to_{p}")} for p in "kv"
            ]
            self.layers.append(nn.ModuleList(map(_linear, pair)).requires_grad_(False).to(dtype))


def _linear(weights: dict[str, Tensor]) -> nn.Linear:
    outputs, inputs = weights["weight"].shape
    layer = nn.Linear(inputs, outputs, "bias" in weights, device="meta")
    layer.load_state_dict(weights, assign=True)
    return layer


def _settings(bench: Bench) -> IPAdapter:
    bench.profile.check_method("ip-adapter")
    assert bench.profile.ip_adapter
    return bench.profile.ip_adapter


def _keys_and_values(bench: Bench, model: Backbone) -> _KeysAndValues:
    settings = _settings(bench)
    adapter = bench.models.get(settings.model, _KeysAndValues, settings, model.dtype)
    widths = [layer.to_q.out_features for layer in model.cross_attention.values()]
    if [pair.get_parameter("0.weight").shape for pair in adapter.layers] != [(w, model.text_width) for w in widths]:
        raise Mistake(
            f"The IP-Adapter {settings.weights} was made for another model than {bench.profile.diffusion.model}. "
            'Set ip_adapter.weights to one that fits, or use the method "reference".'
        )
    return adapter


@torch.no_grad()
def embed(bench: Bench, pictures: Sequence[Image.Image]) -> Tensor:
    """The tokens of all the pictures, and then those of as many blank ones, which guidance pushes away from."""
    settings, model = _settings(bench), backbone(bench)
    _keys_and_values(bench, model)
    convert = type(model.denoiser)._convert_ip_adapter_image_proj_to_diffusers
    return bench.models.get(settings.model, _Encoder, settings, convert, model.dtype).tokens(pictures)


def _attention(heads: int, pair: Any, prompts: list[Shown], scale: float, queries: Tensor) -> Tensor:
    found = torch.zeros_like(queries)
    for row, tokens, _ in prompts:
        parts = queries[row], pair[0](tokens), pair[1](tokens)
        query, key, value = (part.unflatten(1, (heads, -1)).transpose(0, 1)[None] for part in parts)
        found[row] += scale * F.scaled_dot_product_attention(query, key, value)[0].transpose(0, 1).flatten(1)
    return found


@contextmanager
def prompted(bench: Bench, model: Backbone, prompts: Sequence[Shown]) -> Iterator[None]:
    """Rows without an image prompt are left alone. A style's reaches only the style block, as in InstantStyle."""
    with ExitStack() as hooks:
        if prompts:
            adapter, scale = _keys_and_values(bench, model), _settings(bench).scale
            hooks.enter_context(model.residence.holding(adapter.layers))
            for (name, layer), pair in zip(model.cross_attention.items(), adapter.layers, strict=True):
                own = [prompt for prompt in prompts if not prompt.style or name.startswith(model.style_block)]
                for hook in model.attend_also(name, partial(_attention, layer.heads, pair, own, scale)):
                    hooks.enter_context(hook)
        yield
