"""Linear layers with 8-bit weights, since a CPU decodes only as fast as it can read them."""

import torch
from torch import Tensor, nn

ROWS_FOR_ONE = 4
"""The kernel for few tokens takes this many in the time of one."""
_BLOCK = 32
_HAS_INTEGER_PRODUCTS = bool(torch.cpu.get_capabilities().get("avx512_vnni"))


def _whole_numbers(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row stretched to fill 8 bits, and the scale that brings it back."""
    scales = (rows.abs().amax(1, keepdim=True) / 127).clamp_(min=1e-12)
    return rows / scales, scales


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight = nn.Buffer(torch.empty(layer.weight.shape, dtype=torch.int8))
        self.scales = nn.Buffer(torch.empty(layer.out_features))
        self.bias = layer.bias
        # A few rows at a time stay in the processor's cache.
        for start in range(0, layer.out_features, _BLOCK):
            block = slice(start, start + _BLOCK)
            stretched, scales = _whole_numbers(layer.weight.detach()[block].float())
            self.weight[block], self.scales[block] = stretched.round_(), scales[:, 0]
        self._unscaled = torch.ones(layer.out_features, dtype=torch.bfloat16)

    def forward(self, x: Tensor) -> Tensor:
        rows = x.reshape(-1, x.shape[-1])
        many = len(rows) > ROWS_FOR_ONE and _HAS_INTEGER_PRODUCTS
        y = ((self._in_integers(rows) if many else self._in_floats(rows)) * self.scales).reshape(*x.shape[:-1], -1)
        return y if self.bias is None else y + self.bias

    def _in_floats(self, rows: Tensor) -> Tensor:
        y: Tensor = torch.ops.aten._weight_int8pack_mm(rows.bfloat16().contiguous(), self.weight, self._unscaled)
        return y

    def _in_integers(self, rows: Tensor) -> Tensor:
        """An activation is split into two bytes, because a few are so large that one byte would lose the rest."""
        stretched, scales = _whole_numbers(rows)
        high = stretched.round()
        low = stretched.sub_(high).mul_(254).round_()
        coarse, fine = torch._int_mm(torch.cat([high, low]).to(torch.int8), self.weight.T).float().chunk(2)
        return coarse.add_(fine, alpha=1 / 254).mul_(scales)


def narrow(model: nn.Module) -> None:
    for path, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear) and layer.in_features % 32 == 0:
            model.set_submodule(path, Int8Linear(layer))
    # Widening what is left also lets go of the mapped weights file.
    model.float()
