"""Which networks are on the GPU. Those that pass its budget wait in the computer's own memory."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Protocol, TypeVar
from weakref import WeakKeyDictionary, WeakSet

import torch
from torch import Tensor, nn

from panelwright.errors import RunFailed
from panelwright.tools import device

Result = TypeVar("Result")


class Dependant(Protocol):
    def clear(self) -> None:
        """Lets go of whatever rests on where the weights are."""


def _tensors(network: nn.Module) -> list[Tensor]:
    return [*network.parameters(), *network.buffers()]


def bytes_of(network: nn.Module) -> int:
    return sum(tensor.nbytes for tensor in _tensors(network))


class Residence:
    def __init__(self, budget: float) -> None:
        self.budget, self.dependants = budget, WeakSet[Dependant]()
        self._limit = budget
        self.short = False
        """Memory has run out before, so none is spent on speed."""
        self.apart = device.best_device().type == "cuda"
        """Whether the GPU has memory of its own, so that anything is gained by leaving it."""
        self._present = WeakKeyDictionary[nn.Module, int]()
        self._homes = WeakKeyDictionary[nn.Module, list[Tensor]]()
        self._held: list[nn.Module] = []

    @contextmanager
    def holding(self, *networks: nn.Module) -> Iterator[None]:
        """They are on the device throughout, even past the budget. The least recently used make way."""
        self._held += networks
        try:
            absent = [network for network in networks if network not in self._present]
            for network in networks:
                self._present[network] = self._present.pop(network, 0) or bytes_of(network)
            for idle in self._idle() if absent else ():
                if sum(self._present.values()) > self._limit:
                    self._park(idle)
            self._fetch(absent)
            yield
        finally:
            del self._held[len(self._held) - len(networks) :]

    def _fetch(self, networks: list[nn.Module]) -> None:
        sizes = {network: self._present.pop(network) for network in networks}
        for network, size in sizes.items():
            if self.apart:  # weights never change, so the copy that was loaded need not be written again
                self._homes.setdefault(network, [tensor.data for tensor in _tensors(network)])
            self.retrying(partial(network.to, device.best_device()))
            self._present[network] = size

    def _idle(self) -> list[nn.Module]:
        return [network for network in self._present if self.apart and network not in self._held]

    def _park(self, network: nn.Module) -> None:
        self._void()
        del self._present[network]
        for tensor, home in zip(_tensors(network), self._homes[network], strict=True):
            tensor.data = home.cpu()

    def _void(self) -> None:
        for dependant in self.dependants:
            dependant.clear()

    def tighten(self) -> bool:
        """Lets fewer networks stay, for work that needs more room than it was left. False once none may."""
        was, self._limit = self._limit, self._limit / 2 if self._limit == self.budget else 0
        return self.apart and was > 0

    def retrying(self, work: Callable[[], Result], shrink: Callable[[], bool] = lambda: False) -> Result:
        """`work()`. When memory runs out, all that is idle leaves the GPU; from then on, the work has to shrink."""
        again = False
        while True:
            try:
                return work()
            except torch.OutOfMemoryError:
                self.short = True  # nothing is freed in here, as the error holds the tensors that filled the memory
            if again and not shrink():
                raise RunFailed(
                    f"The GPU's {device.memory() / 1e9:.0f} GB are too few, even for one picture at a time. Close what "
                    "else uses it and resume, or start anew with a smaller diffusion.size or the profile sd15."
                )
            again = True
            for network in self._idle():
                self._park(network)
            self._void()
            gc.collect()
            torch.cuda.empty_cache()
