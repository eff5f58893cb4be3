"""diffusers' blocks of FLUX.1 and FLUX.2 on the fused kernels. Training takes the blocks' own way."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from panelwright.tools.diffusion.fused.gates import gated, rotated
from panelwright.tools.diffusion.fused.rows import modulated

Turns = tuple[Tensor, Tensor]


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    value = value.unflatten(2, (query.shape[1], -1)).transpose(1, 2)
    return F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)


def _two_streams(
    block: Any, streams: Sequence[Tensor], modulations: Sequence[Tensor], turns: Turns, feed: Callable[..., Tensor]
) -> tuple[Tensor, ...]:
    """The words come first. Each stream has a shift, a scale and a gate for attention, and three for its feed."""
    layer, sets = block.attn, [modulation.chunk(6, 1) for modulation in modulations]
    words, picture = (modulated(x, scale=own[1], shift=own[0])[1] for x, own in zip(streams, sets, strict=True))
    found = _attend(
        rotated([(layer.add_q_proj(words), layer.norm_added_q), (layer.to_q(picture), layer.norm_q)], turns),
        rotated([(layer.add_k_proj(words), layer.norm_added_k), (layer.to_k(picture), layer.norm_k)], turns),
        torch.cat([layer.add_v_proj(words), layer.to_v(picture)], 1),
    )
    ends = zip(found.tensor_split([words.shape[1]], 1), (layer.to_add_out, layer.to_out[0]), strict=True)
    results = []
    for x, own, (part, out), ff in zip(streams, sets, ends, (block.ff_context, block.ff), strict=True):
        x, normed = modulated(x, out(part), own[2], own[4], own[3])
        results.append(modulated(x, feed(ff, normed), own[5])[0])
    return tuple(results)


def _one_stream(layer: Any, query: Tensor, key: Tensor, value: Tensor, turns: Turns) -> Tensor:
    return _attend(rotated([(query, layer.norm_q)], turns), rotated([(key, layer.norm_k)], turns), value)


def _flux_feed(ff: Any, x: Tensor) -> Any:
    return ff.net[2](gated("gelu-tanh", ff.net[0].proj(x), None))


def _flux_double(
    block: Any, hidden_states: Tensor, encoder_hidden_states: Tensor, temb: Tensor, image_rotary_emb: Turns, **_: Any
) -> tuple[Tensor, ...]:
    modulations = [norm.linear(F.silu(temb)) for norm in (block.norm1_context, block.norm1)]
    return _two_streams(block, (encoder_hidden_states, hidden_states), modulations, image_rotary_emb, _flux_feed)


def _flux_single(
    block: Any, hidden_states: Tensor, encoder_hidden_states: Tensor, temb: Tensor, image_rotary_emb: Turns, **_: Any
) -> tuple[Tensor, ...]:
    layer, (shift, scale, gate) = block.attn, block.norm.linear(F.silu(temb)).chunk(3, 1)
    x, normed = modulated(torch.cat([encoder_hidden_states, hidden_states], 1), scale=scale, shift=shift)
    found = _one_stream(layer, layer.to_q(normed), layer.to_k(normed), layer.to_v(normed), image_rotary_emb)
    change = block.proj_out(gated("gelu-tanh", block.proj_mlp(normed), None, found))
    return modulated(x, change, gate)[0].tensor_split([encoder_hidden_states.shape[1]], 1)


def _klein_feed(ff: Any, x: Tensor) -> Any:
    gate, value = ff.linear_in(x).chunk(2, 2)
    return ff.linear_out(gated("silu", gate, value))


def _klein_double(
    block: Any, hidden_states: Tensor, encoder_hidden_states: Tensor, image_rotary_emb: Turns, **given: Any
) -> tuple[Tensor, ...]:
    modulations = given["temb_mod_txt"], given["temb_mod_img"]
    return _two_streams(block, (encoder_hidden_states, hidden_states), modulations, image_rotary_emb, _klein_feed)


def _klein_single(block: Any, hidden_states: Tensor, temb_mod: Tensor, image_rotary_emb: Turns, **_: Any) -> Tensor:
    layer, (shift, scale, gate) = block.attn, temb_mod.chunk(3, 1)
    x, normed = modulated(hidden_states, scale=scale, shift=shift)
    query, key, value, *feed = layer.to_qkv_mlp_proj(normed).split(
        [layer.inner_dim] * 3 + [layer.mlp_hidden_dim] * 2, 2
    )
    found = _one_stream(layer, query, key, value, image_rotary_emb)
    return modulated(x, layer.to_out(gated("silu", feed[0], feed[1], found)), gate)[0]


FORWARDS: dict[str, Callable[..., Any]] = {
    "FluxTransformerBlock": _flux_double,
    "FluxSingleTransformerBlock": _flux_single,
    "Flux2TransformerBlock": _klein_double,
    "Flux2SingleTransformerBlock": _klein_single,
}


def _unless_training(forward: Callable[..., Any], block: Any, *arguments: Any, **keywords: Any) -> Any:
    return (type(block).forward if torch.is_grad_enabled() else forward)(block, *arguments, **keywords)


def forward_for(module: Any) -> Callable[..., Any] | None:
    forward = FORWARDS.get(type(module).__name__)
    return partial(_unless_training, forward) if forward else None
