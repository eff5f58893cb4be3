"""Cheaper forms of the library functions that slow a step on a GPU."""

import functools
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode


@functools.cache
def _stretcher(old: int, new: int, corners: bool, device: torch.device) -> Tensor:
    weights: Tensor = torch.ops.aten.upsample_linear1d(torch.eye(old)[None], [new], corners)[0]
    return weights.T.contiguous().to(device)


def stretch(maps: Tensor, size: Any, scale_factor: Any, align_corners: bool | None, **_: Any) -> Tensor:
    """Bilinear `F.interpolate` as two matrix products, whose gradients need no atomic additions."""
    maps = maps.bfloat16() if maps.is_cuda else maps  # or autocast would copy the expanded matrices
    count, channels, height, width = maps.shape
    rows, columns = size or (round(height * scale_factor), round(width * scale_factor))
    across = _stretcher(width, columns, bool(align_corners), maps.device).to(maps.dtype)
    down = _stretcher(height, rows, bool(align_corners), maps.device).to(maps.dtype)
    maps = across.expand(count * height, -1, -1).bmm(maps.permute(0, 2, 3, 1).reshape(-1, width, channels))
    maps = down.expand(count, -1, -1).bmm(maps.view(count, height, -1))
    return maps.view(count, rows, columns, channels).permute(0, 3, 1, 2)


class Kernels(TorchFunctionMode):
    """Also keeps norms in their input's precision. Autocast would widen them, doubling the bytes that they move."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is F.interpolate and kwargs["mode"] == "bilinear" and args[0].requires_grad:
            return stretch(*args, **kwargs)
        if func in (F.group_norm, F.layer_norm, F.interpolate) and args[0].dtype == torch.bfloat16:
            narrow = {name: value.bfloat16() if isinstance(value, Tensor) else value for name, value in kwargs.items()}
            with torch.autocast(args[0].device.type, enabled=False):
                return func(*args, **narrow)
        return func(*args, **kwargs)
