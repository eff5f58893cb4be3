"""A residual sum and the layer norm after it, on tensors of (pictures, places, width)."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor, nn


@triton.jit
def _tile(count: int, width: int, tall: tl.constexpr, wide: tl.constexpr) -> Any:
    rows, columns = tl.program_id(0) * tall + tl.arange(0, tall)[:, None], tl.arange(0, wide)[None, :]
    return rows, columns, rows.to(tl.int64) * width + columns, (rows < count) & (columns < width)


@triton.jit
def _unit(values: tl.tensor, inside: tl.tensor, width: int, eps: float) -> Any:
    centred = tl.where(inside, values - tl.sum(values, 1)[:, None] / width, 0)
    inverse = tl.rsqrt(tl.sum(centred * centred, 1)[:, None] / width + eps)
    return centred * inverse, inverse


@triton.jit(do_not_specialize=["count", "places"])
def _forward(
    total: tl.tensor, normed: tl.tensor, x: tl.tensor, y: tl.tensor, gate: tl.tensor, bias: tl.tensor, scale: tl.tensor,
    shift: tl.tensor, gate_stride: int, scale_stride: int, base: float, eps: float, count: int, places: int, width: int,
    tall: tl.constexpr, wide: tl.constexpr,
) -> None:  # fmt: skip
    rows, columns, at, inside = _tile(count, width, tall, wide)
    values = tl.load(x + at, inside, 0).to(tl.float32)
    if y is not None:
        change = tl.load(y + at, inside, 0).to(tl.float32)
        if gate is not None:
            change *= tl.load(gate + rows // places * gate_stride + columns, inside, 0).to(tl.float32)
        if bias is not None:
            change += tl.load(bias + columns, columns < width, 0).to(tl.float32)
        values += change
        tl.store(total + at, values, inside)
    if scale is not None:
        own = rows // places * scale_stride + columns
        gain = base + tl.load(scale + own, inside, 0).to(tl.float32)
        unit, _ = _unit(values, inside, width, eps)
        tl.store(normed + at, unit * gain + tl.load(shift + own, inside, 0).to(tl.float32), inside)


@triton.jit(do_not_specialize=["count"])
def _backward(
    out: tl.tensor, total: tl.tensor, weight: tl.tensor, of_total: tl.tensor, of_normed: tl.tensor, eps: float,
    count: int, width: int, tall: tl.constexpr, wide: tl.constexpr,
) -> None:  # fmt: skip
    _, columns, at, inside = _tile(count, width, tall, wide)
    unit, inverse = _unit(tl.load(total + at, inside, 0).to(tl.float32), inside, width, eps)
    gain = tl.load(weight + columns, columns < width, 0).to(tl.float32)
    slope = tl.load(of_normed + at, inside, 0).to(tl.float32) * gain
    slope -= (tl.sum(slope, 1)[:, None] + unit * tl.sum(slope * unit, 1)[:, None]) / width
    tl.store(out + at, slope * inverse + tl.load(of_total + at, inside, 0).to(tl.float32), inside)


def _shape(x: Tensor) -> tuple[tuple[int], int, int]:
    wide = triton.next_power_of_2(x.shape[2])
    tall = max(1, 2048 // wide)
    return (triton.cdiv(x.shape[0] * x.shape[1], tall),), tall, wide


def _stride(vector: Tensor | None) -> int:
    return 0 if vector is None or vector.ndim == 1 else vector.stride(0)


def modulated(
    x: Tensor,
    y: Tensor | None = None,
    gate: Tensor | None = None,
    scale: Tensor | None = None,
    shift: Tensor | None = None,
    *,
    bias: Tensor | None = None,
    base: float = 1,
    eps: float = 1e-6,
) -> tuple[Tensor, Tensor]:
    """`x + gate * y + bias`, and its layer norm times `base + scale`, plus `shift`. It has no gradient."""
    x, y = x.contiguous(), None if y is None else y.contiguous()
    total, normed = (x if part is None else torch.empty_like(x) for part in (y, scale))
    (grid, tall, wide), (pictures, places, width) = _shape(x), x.shape
    numbers = _stride(gate), _stride(scale), float(base), eps, pictures * places, places, width, tall, wide
    _forward[grid](total, normed, x, y, gate, bias, scale, shift, *numbers)
    return total, normed


class _Add(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, y: Tensor, bias: Tensor | None) -> Tensor:
        return modulated(x, y, bias=bias)[0]

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, Tensor, None]:
        return slopes, slopes, None


class _AddAndNorm(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, y: Tensor | None, norm: nn.LayerNorm) -> tuple[Tensor, Tensor]:
        total, normed = modulated(x, y, None, norm.weight, norm.bias, base=0, eps=norm.eps)
        context.norm = norm
        context.save_for_backward(total)
        return total, normed

    @staticmethod
    def backward(context: Any, of_total: Tensor, of_normed: Tensor) -> tuple[Tensor, Tensor | None, None]:
        [total], norm = context.saved_tensors, context.norm
        out, (grid, tall, wide), (pictures, places, width) = torch.empty_like(total), _shape(total), total.shape
        slopes = of_total.contiguous(), of_normed.contiguous()
        _backward[grid](out, total, norm.weight, *slopes, norm.eps, pictures * places, width, tall, wide)
        return out, out if context.needs_input_grad[1] else None, None


def add(x: Tensor, y: Tensor, bias: Tensor | None = None) -> Tensor:
    total: Tensor = _Add.apply(x, y, bias)
    return total


def add_and_norm(x: Tensor, y: Tensor | None, norm: nn.LayerNorm) -> tuple[Tensor, Tensor]:
    """`x + y` and its norm. The norm itself is not trained."""
    both: tuple[Tensor, Tensor] = _AddAndNorm.apply(x, y, norm)
    return both
