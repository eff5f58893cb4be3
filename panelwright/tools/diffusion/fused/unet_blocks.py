"""diffusers' blocks of U-Nets, ControlNets and autoencoders, on the fused kernels and channels-last throughout."""

from collections.abc import Callable
from typing import Any

import torch.nn.functional as F
from diffusers.models.activations import GEGLU
from diffusers.models.attention_processor import Attention
from diffusers.models.resnet import ResnetBlock2D
from diffusers.models.transformers.transformer_2d import Transformer2DModel
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from panelwright.tools.diffusion.fused.gates import geglu
from panelwright.tools.diffusion.fused.groups import group_norm
from panelwright.tools.diffusion.fused.rows import add, add_and_norm


def _places(picture: Tensor) -> Tensor:
    return picture.movedim(1, -1).flatten(1, 2)


def _picture(places: Tensor, like: Tensor) -> Tensor:
    return places.view(len(like), *like.shape[2:], -1).movedim(-1, 1)


def _resnet(block: Any, x: Tensor, temb: Tensor | None = None) -> Tensor:
    shift = block.first_bias if temb is None else block.first_bias + block.time_emb_proj(F.silu(temb))
    inner = block.conv1(group_norm(block.norm1, x, silu=True))
    inner = block.conv2(group_norm(block.norm2, inner, shift, silu=True))
    return _picture(
        add(_places(block.conv_shortcut(x) if block.conv_shortcut else x), _places(inner), block.last_bias), x
    )


def _take_biases(block: Any) -> None:
    """A convolution adds its bias in a pass of its own. Here the next kernel does."""
    last = [layer for layer in (block.conv2, block.conv_shortcut) if layer]
    block.register_buffer("first_bias", block.conv1.bias.data)
    block.register_buffer("last_bias", sum(layer.bias.data for layer in last))
    for layer in (block.conv1, *last):
        layer.bias = None


def _attention(layer: Any, x: Tensor, encoder_hidden_states: Tensor | None = None, **options: Any) -> Tensor:
    seen, mask = x if encoder_hidden_states is None else encoder_hidden_states, options.get("attention_mask")
    parts = layer.to_q(x), layer.to_k(seen), layer.to_v(seen)
    query, key, value = (part.unflatten(2, (layer.heads, -1)).transpose(1, 2) for part in parts)
    found = F.scaled_dot_product_attention(query, key, value, None if mask is None else mask[:, None])
    out: Tensor = layer.to_out[0](found.transpose(1, 2).flatten(2))
    return out


def _transformer(model: Any, picture: Tensor, encoder_hidden_states: Tensor, **options: Any) -> tuple[Tensor]:
    x, change, linear = group_norm(model.norm, picture), None, model.use_linear_projection
    x = model.proj_in(_places(x)) if linear else _places(model.proj_in(x))
    for block in model.transformer_blocks:
        if model.gradient_checkpointing and x.requires_grad:
            x, change = checkpoint(_block, block, x, change, encoder_hidden_states, use_reentrant=False)
        else:
            x, change = _block(block, x, change, encoder_hidden_states)
    assert change is not None
    x = x + change
    x = model.proj_out(x) if linear else _places(model.proj_out(_picture(x, picture)))
    return (_picture(_places(picture) + x, picture),)


def _block(block: Any, x: Tensor, change: Tensor | None, words: Tensor) -> tuple[Tensor, Tensor]:
    """The last change is handed on, to be added by the next block's first norm."""
    x, normed = add_and_norm(x, change, block.norm1)
    x, normed = add_and_norm(x, block.attn1(normed), block.norm2)
    x, normed = add_and_norm(x, block.attn2(normed, encoder_hidden_states=words), block.norm3)
    return x, block.ff(normed)


def forward_for(module: Any) -> Callable[..., Any] | None:
    """Blocks with options that these families do not use are left as they are."""
    if isinstance(module, ResnetBlock2D):
        plain = module.time_embedding_norm in ("default", "group") and not (module.up or module.down)
        if plain and module.output_scale_factor == 1 and isinstance(module.nonlinearity, nn.SiLU):
            _take_biases(module)
            return _resnet
    if isinstance(module, Attention) and module.group_norm is None:
        return _attention
    if isinstance(module, Transformer2DModel) and not module.config.only_cross_attention:
        return _transformer
    if isinstance(module, GEGLU):
        return lambda layer, x: geglu(layer.proj(x))
    return group_norm if isinstance(module, nn.GroupNorm) else None
