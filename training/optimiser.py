"""Muon for matrices and Adam for the rest. It never reads a value on the host, so a CUDA graph can hold it."""

from collections import defaultdict

import torch
from torch import Tensor, nn

MOMENTUM = 0.94
THINNEST = 24
"""A matrix with fewer rows or columns, such as a first or last layer, is left to Adam."""


def orthogonalise(matrices: Tensor) -> Tensor:
    """Brings every singular value near 1, by five Newton-Schulz steps on a stack of matrices."""
    tall = matrices.shape[-2] > matrices.shape[-1]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(-2, -1), keepdim=True) + 1e-7)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.mT if tall else x).float()


class Muon:
    """Unlike `torch.optim.Muon`, it takes convolutions, and treats all matrices of one shape in one batch."""

    def __init__(self, model: nn.Module, decay: float) -> None:
        named = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        self.weights: list[Tensor] = list(named.values())
        self.rate = self.weights[0].new_zeros(())
        self._decay = decay
        self._matrices: dict[torch.Size, list[int]] = defaultdict(list)
        self._others: list[int] = []
        for index, (name, weight) in enumerate(named.items()):
            is_matrix = weight.ndim > 1 and min(weight.shape[:2]) >= THINNEST and "position" not in name
            (self._matrices[weight.shape] if is_matrix else self._others).append(index)
        self._means = [torch.zeros_like(weight) for weight in self.weights]
        self._squares = [torch.zeros_like(self.weights[index]) for index in self._others]

    def step(self, loss: Tensor) -> None:
        slopes = list(torch.autograd.grad(loss, self.weights, materialize_grads=True))
        with torch.no_grad():
            length = torch.stack(torch._foreach_norm(slopes)).norm()
            slopes = list(torch._foreach_div(slopes, length.clamp(min=1)))
            torch._foreach_lerp_(self._means, slopes, 1 - MOMENTUM)
            torch._foreach_lerp_(slopes, self._means, MOMENTUM)  # Nesterov's look ahead
            for group in self._matrices.values():
                self._muon([self.weights[index] for index in group], [slopes[index] for index in group])
            self._adam([self.weights[index] for index in self._others], [slopes[index] for index in self._others])

    def _muon(self, weights: list[Tensor], slopes: list[Tensor]) -> None:
        flat = torch.stack(slopes).flatten(2)
        moves = orthogonalise(flat) * (self.rate * 0.2 * max(flat.shape[1:]) ** 0.5)  # as large as Adam's would be
        torch._foreach_mul_(weights, 1 - self.rate * self._decay)
        torch._foreach_sub_(weights, moves.reshape(-1, *weights[0].shape).unbind())

    def _adam(self, weights: list[Tensor], slopes: list[Tensor]) -> None:
        torch._foreach_lerp_(self._squares, torch._foreach_mul(slopes, slopes), 0.01)
        moves = torch._foreach_div(slopes, torch._foreach_add(torch._foreach_sqrt(self._squares), 1e-8))
        torch._foreach_mul_(moves, self.rate * 0.25)
        torch._foreach_sub_(weights, moves)
