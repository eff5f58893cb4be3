"""Random IP-Adapters and LoRAs, with the keys of the published files."""

from typing import Any

import torch
from torch import Tensor, nn


def plus_adapter(unet: Any, seen: int, inner: int, tokens: int) -> dict[str, Tensor]:
    """For an image encoder that is `seen` wide."""
    width = unet.config.cross_attention_dim
    shapes = {"latents": (1, tokens, inner), "proj_in.weight": (inner, seen), "proj_in.bias": (inner,)}
    shapes |= {"proj_out.weight": (width, inner), "proj_out.bias": (width,)}
    shapes |= {"norm_out.weight": (width,), "norm_out.bias": (width,)}
    layer: dict[str, tuple[int, ...]] = {
        f"{norm}.{part}": (inner,) for norm in ("0.norm1", "0.norm2", "1.0") for part in ("weight", "bias")
    }
    layer |= {"0.to_q.weight": (inner, inner), "0.to_kv.weight": (2 * inner, inner), "0.to_out.weight": (inner, inner)}
    layer |= {"1.1.weight": (4 * inner, inner), "1.3.weight": (inner, 4 * inner)}
    shapes |= {f"layers.{depth}.{name}": shape for depth in range(4) for name, shape in layer.items()}
    weights = {f"image_proj.{name}": torch.randn(shape) / 2 for name, shape in shapes.items()}
    for index, name in enumerate(unet.attn_processors):
        if "attn2" in name:
            shape = unet.get_submodule(name.removesuffix(".processor")).to_k.weight.shape
            weights |= {f"ip_adapter.{index}.to_{part}_ip.weight": torch.randn(shape) for part in "kv"}
    return weights


def few_step_lora(unet: Any, rank: int = 64) -> dict[str, Tensor]:
    weights = {}
    for name, layer in unet.named_modules(prefix="unet"):
        if isinstance(layer, nn.Linear):
            weights[f"{name}.lora_A.weight"] = torch.randn(rank, layer.in_features) / 100
            weights[f"{name}.lora_B.weight"] = torch.randn(layer.out_features, rank) / 100
    return weights
