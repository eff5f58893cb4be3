"""Group norm on channels-last pictures, with what is added before it and the SiLU after."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor, nn

TILE = tl.constexpr(64)
MOST_SPANS = 512


@triton.jit
def _tile(x: tl.tensor, shift: tl.tensor, start: int, pixels: int, channels: int) -> Any:
    """This program's pixels and channels of `x + shift`, where they lie, and which of them exist."""
    picture, rows, columns = tl.program_id(2), start + tl.arange(0, TILE), tl.program_id(1) * TILE + tl.arange(0, TILE)
    inside = (rows < pixels)[:, None] & (columns < channels)[None, :]
    at = (picture.to(tl.int64) * pixels + rows)[:, None] * channels + columns[None, :]
    values = tl.load(x + at, inside, 0).to(tl.float32)
    if shift is not None:
        values += tl.load(shift + picture * channels + columns, columns < channels, 0).to(tl.float32)[None, :]
    return values, at, inside, columns


@triton.jit
def _pair(table: tl.tensor, columns: tl.tensor, channels: int, width: int) -> Any:
    """The two numbers that `_means` keeps for each channel's group."""
    at = table + 2 * ((tl.program_id(2) * channels + columns) // width)
    return tl.load(at, columns < channels, 0)[None, :], tl.load(at + 1, columns < channels, 0)[None, :]


@triton.jit
def _normed(
    values: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    moments: tl.tensor,
    columns: tl.tensor,
    channels: int,
    width: int,
    eps: float,
) -> Any:
    mean, square = _pair(moments, columns, channels, width)
    inverse = tl.rsqrt(tl.maximum(square - mean * mean, 0) + eps)
    gain = tl.load(weight + columns, columns < channels, 0).to(tl.float32)[None, :]
    unit = (values - mean) * inverse
    return unit * gain + tl.load(bias + columns, columns < channels, 0).to(tl.float32)[None, :], unit, gain, inverse


@triton.jit
def _before_silu(slope: tl.tensor, normed: tl.tensor, silu: tl.constexpr) -> Any:
    if silu:
        gate = tl.sigmoid(normed)
        slope *= gate * (1 + normed * (1 - gate))
    return slope


@triton.jit(do_not_specialize=["pixels", "width", "span"])
def _sums(
    sums: tl.tensor, x: tl.tensor, shift: tl.tensor, weight: tl.tensor, bias: tl.tensor, moments: tl.tensor,
    slopes: tl.tensor, pixels: int, channels: int, width: int, eps: float, span: int, silu: tl.constexpr,
) -> None:  # fmt: skip
    """For each channel, over a span of pixels: of x and its square, or of the two terms that its gradient needs."""
    first, second = tl.zeros((TILE, TILE), tl.float32), tl.zeros((TILE, TILE), tl.float32)
    for step in range(span):
        values, at, inside, columns = _tile(x, shift, (tl.program_id(0) * span + step) * TILE, pixels, channels)
        other = values
        if slopes is not None:
            normed, other, gain, _ = _normed(values, weight, bias, moments, columns, channels, width, eps)
            values = _before_silu(tl.load(slopes + at, inside, 0).to(tl.float32), normed, silu) * gain
        values = tl.where(inside, values, 0)
        first += values
        second += values * other
    own = tl.program_id(1) * TILE + tl.arange(0, TILE)
    to = sums + (tl.program_id(2) * tl.num_programs(0) + tl.program_id(0)) * 2 * channels + own
    tl.store(to, tl.sum(first, 0), own < channels)
    tl.store(to + channels, tl.sum(second, 0), own < channels)


@triton.jit(do_not_specialize=["spans", "pixels", "width"])
def _means(means: tl.tensor, sums: tl.tensor, spans: int, pixels: int, channels: int, width: int) -> None:
    group, which, picture = tl.program_id(0), tl.program_id(1), tl.program_id(2)
    total = tl.zeros((1024,), tl.float32)
    for start in range(0, spans * width, 1024):
        index = start + tl.arange(0, 1024)
        at = ((picture * spans + index // width) * 2 + which) * channels + group * width + index % width
        total += tl.load(sums + at, index < spans * width, 0)
    tl.store(means + (picture * tl.num_programs(0) + group) * 2 + which, tl.sum(total, 0) / (pixels * width))


@triton.jit(do_not_specialize=["pixels", "width"])
def _apply(
    out: tl.tensor, x: tl.tensor, shift: tl.tensor, weight: tl.tensor, bias: tl.tensor, moments: tl.tensor,
    slopes: tl.tensor, pixels: int, channels: int, width: int, eps: float, terms: tl.tensor, silu: tl.constexpr,
) -> None:  # fmt: skip
    """The norm itself or, given the slopes after it, those before it."""
    values, at, inside, columns = _tile(x, shift, tl.program_id(0) * TILE, pixels, channels)
    result, unit, gain, inverse = _normed(values, weight, bias, moments, columns, channels, width, eps)
    if slopes is not None:
        plain, along = _pair(terms, columns, channels, width)
        slope = _before_silu(tl.load(slopes + at, inside, 0).to(tl.float32), result, silu) * gain
        result = (slope - plain - unit * along) * inverse
    elif silu:
        result *= tl.sigmoid(result)
    tl.store(out + at, result, inside)


def _pass(
    norm: nn.GroupNorm, x: Tensor, shift: Tensor | None, silu: bool, moments: Tensor | None, slopes: Tensor | None
) -> tuple[Tensor, Tensor]:
    count, channels = len(x), x.shape[-1]
    pixels, width, across = x[0].numel() // channels, channels // norm.num_groups, triton.cdiv(channels, TILE.value)
    tiles = triton.cdiv(pixels, TILE.value)
    span = max(2, triton.cdiv(tiles, MOST_SPANS))
    spans = triton.cdiv(tiles, span)
    sums = x.new_empty(count, spans, 2, channels, dtype=torch.float32)
    means, out = sums.new_empty(count, norm.num_groups, 2), torch.empty_like(x)
    given, sizes = (x, shift, norm.weight, norm.bias), (pixels, channels, width, norm.eps)
    _sums[spans, across, count](sums, *given, moments, slopes, *sizes, span, silu and slopes is not None)
    _means[norm.num_groups, 2, count](means, sums, spans, pixels, channels, width)
    _apply[tiles, across, count](out, *given, means if moments is None else moments, slopes, *sizes, means, silu)
    return out, means


class _GroupNorm(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, shift: Tensor | None, norm: nn.GroupNorm, silu: bool) -> Tensor:
        out, moments = _pass(norm, x, shift, silu, None, None)
        context.norm, context.silu = norm, silu
        context.save_for_backward(x, shift, moments)
        return out

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, Tensor | None, None, None]:
        x, shift, moments = context.saved_tensors
        slopes = _pass(context.norm, x, shift, context.silu, moments, slopes.contiguous())[0]
        return slopes, slopes.flatten(1, -2).sum(1) if context.needs_input_grad[1] else None, None, None


def group_norm(norm: nn.GroupNorm, x: Tensor, shift: Tensor | None = None, silu: bool = False) -> Tensor:
    """`norm(x + shift)`, where the shift has a number for each picture and channel. The norm itself is not trained."""
    shift = None if shift is None else shift.expand(x.shape[:2]).contiguous()
    out: Tensor = _GroupNorm.apply(x.movedim(1, -1).contiguous(), shift, norm, silu)
    return out.movedim(-1, 1)
