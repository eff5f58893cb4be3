"""Records a pass as a CUDA graph and replays it, where launching its kernels takes longer than running them."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from panelwright.tools.residence import Residence

KEPT = 4


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    outputs: Sequence[Tensor]


class Replays:
    def __init__(self, residence: Residence) -> None:
        self._residence = residence
        self._seen: set[Hashable] = set()
        self._recorded: dict[Hashable, _Recording] = {}
        residence.dependants.add(self)

    def clear(self) -> None:
        """A graph holds the addresses of the weights, so it is void once they move."""
        self._recorded.clear()

    def run(self, key: Hashable, work: Callable[..., Sequence[Tensor]], *inputs: Tensor) -> Sequence[Tensor]:
        """`work(*inputs)`. All else that it depends on must be named by `key`, and live as long as this object."""
        if not inputs[0].is_cuda or self._residence.short:
            return work(*inputs)
        key = key, *(one.shape for one in inputs)
        if key not in self._seen:  # the first run builds kernels and plans, which a recording cannot
            self._seen.add(key)
            return work(*inputs)
        recording = self._recorded.pop(key, None) or self._record(work, inputs)
        self._recorded[key] = recording
        torch._foreach_copy_(recording.inputs, list(inputs))
        recording.graph.replay()
        return [one.clone() for one in recording.outputs]

    def _record(self, work: Callable[..., Sequence[Tensor]], inputs: Sequence[Tensor]) -> _Recording:
        # They never run at once, and their outputs are copied, so all can work in the same memory.
        pool = next((one.graph.pool() for one in self._recorded.values()), None)
        if len(self._recorded) == KEPT:
            del self._recorded[next(iter(self._recorded))]
        graph, own = torch.cuda.CUDAGraph(), [one.clone() for one in inputs]
        with torch.cuda.graph(graph, pool, capture_error_mode="thread_local"):
            return _Recording(graph, own, work(*own))
