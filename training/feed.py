"""Renders samples in worker processes while the model trains, and keeps the latest on the device."""

import gc
import mmap
import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Sample = dict[str, NDArray[Any]]
Batch = dict[str, Tensor]

CAPACITY = 256
"""Batches that a pool holds."""
YOUNG = 32
"""Until a pool has had this many batches, it takes every one that is ready."""
REUSE = 6
"""Steps for each new batch after that. Encoding a panel costs a good part of what learning from it does."""


@dataclass(frozen=True)
class Lesson:
    """Samples of one shape, which make one CUDA graph."""

    name: str
    sample: Callable[[Random], Sample]
    batch: int
    turns: int = 1  # how often it comes up, against the other lessons of its stage
    least: int = 1  # the smallest batch that will do


class Pool:
    """A ring of prepared samples. Its tensors never move, so a captured graph sees each new batch."""

    def __init__(self) -> None:
        self.batches = 0
        self._rows: Batch = {}

    def add(self, batch: Batch) -> None:
        first = next(iter(batch.values()))
        self._size = len(first)
        if not self._rows:
            self._rows = {name: rows.new_empty(CAPACITY * len(rows), *rows.shape[1:]) for name, rows in batch.items()}
            self._filled = first.new_zeros((), dtype=torch.long)
        start = self.batches % CAPACITY * self._size
        for name, rows in batch.items():
            self._rows[name][start : start + self._size] = rows
        self.batches += 1
        self._filled.fill_(min(self.batches, CAPACITY) * self._size)

    def draw(self) -> Batch:
        pick = torch.randint(2**30, (self._size,), device=self._filled.device) % self._filled
        return {name: rows[pick] for name, rows in self._rows.items()}


_shared: dict[str, tuple[Lesson, list[Sample]]] = {}
"""In a worker: each lesson and its slots."""


def _start_worker(shared: dict[str, tuple[Lesson, list[Sample]]]) -> None:
    os.nice(5)  # the process that drives the GPU goes first
    gc.freeze()  # a forked process must not free the GPU tensors that it inherited
    _shared.update(shared)


def _fill(name: str, slot: int, seed: str) -> int:
    lesson, slots = _shared[name]
    rng = Random(seed)
    for row in range(lesson.batch):
        for field, values in lesson.sample(rng).items():
            slots[slot][field][row] = values
    return slot


def _slots(lesson: Lesson, number: int) -> list[Sample]:
    """Room for batches in anonymous shared memory. Pipes cannot keep up, and /dev/shm is often small."""

    def rows(like: NDArray[Any]) -> NDArray[Any]:
        return np.frombuffer(mmap.mmap(-1, lesson.batch * like.nbytes), like.dtype).reshape(-1, *like.shape)

    example = lesson.sample(Random(0))
    return [{field: rows(values) for field, values in example.items()} for _ in range(number)]


class Feed:
    def __init__(self, lessons: Sequence[Lesson], device: torch.device, workers: int, seed: str) -> None:
        self._device, self._seeds = device, (f"{seed} {number}" for number in count())
        self._uploads = torch.cuda.Stream() if device.type == "cuda" else None
        self._shared = {lesson.name: (lesson, _slots(lesson, workers)) for lesson in lessons}
        self._pending = {name: deque[Future[int]]() for name in self._shared}
        self._workers = ProcessPoolExecutor(
            workers, multiprocessing.get_context("fork"), _start_worker, (self._shared,)
        )
        for slot in range(workers):
            for name in self._shared:
                self._order(name, slot)

    def ready(self, name: str) -> bool:
        return self._pending[name][0].done()

    def take(self, name: str) -> Batch:
        """Waits for the lesson's next batch. A worker's error is raised here."""
        slot = self._pending[name].popleft().result()
        batch = {field: self._upload(rows) for field, rows in self._shared[name][1][slot].items()}
        self._order(name, slot)
        return batch

    def close(self) -> None:
        self._workers.shutdown(cancel_futures=True)

    def _order(self, name: str, slot: int) -> None:
        self._pending[name].append(self._workers.submit(_fill, name, slot, next(self._seeds)))

    def _upload(self, rows: NDArray[Any]) -> Tensor:
        """On a stream of its own, so that the copy overlaps the step in flight."""
        if not self._uploads:
            return torch.tensor(rows, device=self._device)
        with torch.cuda.stream(self._uploads):
            tensor = torch.from_numpy(rows).to(self._device)
        tensor.record_stream(torch.cuda.current_stream())
        return tensor
