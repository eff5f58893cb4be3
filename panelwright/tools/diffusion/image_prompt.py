"""IP-Adapter: a picture becomes a few tokens, to which cross-attention attends through keys and values of their own."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import diffusers
import safetensors
import torch
import torch.nn.functional as F
import transformers
from huggingface_hub import hf_hub_download
from PIL import Image
from torch import Tensor, nn

from panelwright.configs.drawing import IPAdapter
from panelwright.configs.profile import locate
from panelwright.errors import Mistake
from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.backbone import Backbone, backbone


class Shown(NamedTuple):
    """An image prompt, and the row of the batch that it is for."""

    row: int
    tokens: Tensor
    style: bool


def _read(settings: IPAdapter, part: str) -> dict[str, Tensor]:
    model = locate(settings.model)
    path = Path(model) / settings.weights if Path(model).is_dir() else hf_hub_download(model, settings.weights)
    with safetensors.safe_open(path, "pt") as file:
        names = file.keys()
        return {name.removeprefix(f"{part}."): file.get_tensor(name) for name in names if name.startswith(f"{part}.")}


class _Encoder:
    """Needed only to make a concept. Drawing uses the tokens in the concept's file."""

    def __init__(self, settings: IPAdapter, device: torch.device, dtype: torch.dtype) -> None:
        self.vision = transformers.CLIPVisionModelWithProjection.from_pretrained(
            locate(settings.model), subfolder=settings.encoder, dtype=dtype, use_safetensors=True
        ).to(device)
        convert = diffusers.loaders.UNet2DConditionLoadersMixin()._convert_ip_adapter_image_proj_to_diffusers
        self.projection = convert(_read(settings, "image_proj"), low_cpu_mem_usage=False).to(device, dtype).eval()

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
    def __init__(self, settings: IPAdapter, device: torch.device, dtype: torch.dtype) -> None:
        weights = _read(settings, "ip_adapter")
        # The file numbers all attention layers in the denoiser's order, and every second one is cross-attention.
        self.keys, self.values = (
            nn.ParameterList(weights[f"{n}.to_{part}_ip.weight"] for n in range(1, len(weights), 2))
            .requires_grad_(False)
            .to(device, dtype)
            for part in "kv"
        )


def _settings(bench: Bench) -> IPAdapter:
    bench.profile.check_method("ip-adapter")
    assert bench.profile.ip_adapter
    return bench.profile.ip_adapter


def _keys_and_values(bench: Bench, model: Backbone) -> _KeysAndValues:
    settings = _settings(bench)
    adapter = bench.models.get(settings.model, _KeysAndValues, settings, model.device, model.dtype)
    if [key.shape for key in adapter.keys] != [layer.to_k.weight.shape for layer in model.cross_attention.values()]:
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
    return bench.models.get(settings.model, _Encoder, settings, model.device, model.dtype).tokens(pictures)


def _hooks(layer: Any, key: Tensor, value: Tensor, prompts: list[Shown], scale: float) -> Iterator[Any]:
    asked: dict[str, Tensor] = {}

    def heads(states: Tensor) -> Tensor:
        return states.reshape(len(states), layer.heads, -1).transpose(0, 1)[None]

    def add(module: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        states = inputs[0].clone()
        for row, tokens, _ in prompts:
            parts = asked["query"][row], F.linear(tokens, key), F.linear(tokens, value)
            query, keys, values = map(heads, parts)
            states[row] += scale * F.scaled_dot_product_attention(query, keys, values)[0].transpose(0, 1).flatten(1)
        return states

    yield layer.to_q.register_forward_hook(lambda module, inputs, query: asked.update(query=query))
    yield layer.to_out[0].register_forward_pre_hook(add)


@contextmanager
def prompted(bench: Bench, model: Backbone, prompts: Sequence[Shown]) -> Iterator[None]:
    """Rows without an image prompt are left alone. A style's reaches only the style block, as in InstantStyle."""
    with ExitStack() as hooks:
        if prompts:
            adapter, scale = _keys_and_values(bench, model), _settings(bench).scale
            for (name, layer), key, value in zip(
                model.cross_attention.items(), adapter.keys, adapter.values, strict=True
            ):
                own = [prompt for prompt in prompts if not prompt.style or name.startswith(model.style_block)]
                for hook in _hooks(layer, key, value, own, scale):
                    hooks.enter_context(hook)
        yield
