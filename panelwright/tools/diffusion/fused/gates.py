"""Gated activations, and attention's query norm with its rotation, on tensors of (pictures, places, width)."""

from typing import Any, Literal

import torch
import triton
import triton.language as tl
from torch import Tensor, nn

WIDE = tl.constexpr(256)
TALL = tl.constexpr(8)


@triton.jit
def _tile(count: int, width: int) -> Any:
    rows = tl.program_id(0) * TALL + tl.arange(0, TALL)[:, None]
    columns = tl.program_id(1) * WIDE + tl.arange(0, WIDE)[None, :]
    return rows.to(tl.int64), columns, (rows < count) & (columns < width)


@triton.jit
def _normal_share(x: tl.tensor) -> Any:
    return 0.5 + 0.5 * tl.erf(x * 0.7071067811865476)


@triton.jit(do_not_specialize=["count"])
def _gate(
    out: tl.tensor,
    gate: tl.tensor,
    value: tl.tensor,
    out_stride: int,
    stride: int,
    count: int,
    width: int,
    kind: tl.constexpr,
) -> None:
    rows, columns, inside = _tile(count, width)
    x = tl.load(gate + rows * stride + columns, inside, 0).to(tl.float32)
    if kind == "gelu":
        x *= _normal_share(x)
    elif kind == "gelu-tanh":
        x *= tl.sigmoid(1.5957691216057308 * (x + 0.044715 * x * x * x))
    else:
        x *= tl.sigmoid(x)
    if value is not None:
        x *= tl.load(value + rows * stride + columns, inside, 0).to(tl.float32)
    tl.store(out + rows * out_stride + columns, x, inside)


@triton.jit(do_not_specialize=["count"])
def _geglu_backward(out: tl.tensor, both: tl.tensor, slopes: tl.tensor, count: int, width: int) -> None:
    rows, columns, inside = _tile(count, width)
    at = rows * 2 * width + columns
    value, x = tl.load(both + at, inside, 0).to(tl.float32), tl.load(both + at + width, inside, 0).to(tl.float32)
    slope, share = tl.load(slopes + rows * width + columns, inside, 0).to(tl.float32), _normal_share(x)
    tl.store(out + at, slope * x * share, inside)
    tl.store(out + at + width, slope * value * (share + x * 0.3989422804014327 * tl.exp(-0.5 * x * x)), inside)


def _sizes(x: Tensor) -> tuple[tuple[int, int], int, int]:
    count, width = x.shape[0] * x.shape[1], x.shape[2]
    return (triton.cdiv(count, TALL.value), triton.cdiv(width, WIDE.value)), count, width


def gated(
    kind: Literal["gelu", "gelu-tanh", "silu"], gate: Tensor, value: Tensor | None, after: Tensor | None = None
) -> Tensor:
    """`kind(gate) * value`, which may be slices of one wider tensor, joined on `after`. It has no gradient."""
    (grid, count, width), start = _sizes(gate), 0 if after is None else after.shape[2]
    out = gate.new_empty(*gate.shape[:2], start + width)
    if after is not None:
        out[..., :start] = after
    _gate[grid](out[..., start:], gate, value, start + width, gate.stride(1), count, width, kind)
    return out


class _Geglu(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, both: Tensor) -> Tensor:
        context.save_for_backward(both)
        value, gate = both.chunk(2, 2)
        return gated("gelu", gate, value)

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> Tensor:
        [both], (grid, count, width) = context.saved_tensors, _sizes(slopes)
        out = torch.empty_like(both)
        _geglu_backward[grid](out, both, slopes.contiguous(), count, width)
        return out


def geglu(both: Tensor) -> Tensor:
    out: Tensor = _Geglu.apply(both.contiguous())
    return out


@triton.jit(do_not_specialize=["heads"])
def _rotate(
    out: tl.tensor, x: tl.tensor, weight: tl.tensor, cosines: tl.tensor, sines: tl.tensor, out_stride: int,
    picture_stride: int, stride: int, eps: float, heads: int, tall: tl.constexpr, depth: tl.constexpr,
) -> None:  # fmt: skip
    place, picture = tl.program_id(0).to(tl.int64), tl.program_id(2).to(tl.int64)
    rows, columns = tl.program_id(1) * tall + tl.arange(0, tall)[:, None], tl.arange(0, depth)[None, :]
    at, inside = rows * depth + columns, (rows < heads) & (columns < depth)
    values = tl.load(x + picture * picture_stride + place * stride + at, inside, 0).to(tl.float32)
    values *= tl.rsqrt(tl.sum(values * values, 1)[:, None] / depth + eps) * tl.load(weight + columns).to(tl.float32)
    real, imaginary = tl.split(tl.reshape(values, (tall, depth // 2, 2)))
    turned = tl.reshape(tl.join(-imaginary, real), (tall, depth))
    values = values * tl.load(cosines + place * depth + columns) + turned * tl.load(sines + place * depth + columns)
    tl.store(out + picture * out_stride + place * heads * depth + at, values, inside)


def rotated(parts: list[tuple[Tensor, nn.RMSNorm]], turns: tuple[Tensor, Tensor]) -> Tensor:
    """The parts, each head normed and turned by its place, end to end as (pictures, heads, places, depth)."""
    (first, _), (places, depth), start = parts[0], turns[0].shape, 0
    heads = first.shape[2] // depth
    out = first.new_empty(len(first), places, heads, depth)
    for x, norm in parts:
        given = x, norm.weight, turns[0][start:], turns[1][start:], out.stride(0), *x.stride()[:2], norm.eps
        _rotate[x.shape[1], triton.cdiv(heads, 8), len(x)](out[:, start:], *given, heads, 8, depth)
        start += x.shape[1]
    return out.transpose(1, 2)
