"""Takes a stage's steps. On a GPU each step, optimiser included, is one replay of a CUDA graph."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from training.feed import REUSE, YOUNG, Feed, Lesson, Pool
from training.kernels import Kernels
from training.optimiser import Muon
from training.stages.stage import Stage

WARM_UP = 150
"""Steps over which the rate rises. The optimiser's averages are not saved, so it rises again when a run resumes."""
COOLING = 0.7
"""The share of a stage's time, at its end, over which the rate falls to zero."""
REHEARSALS = 2
"""Plain steps before a lesson is captured, in which kernels are chosen and compiled."""


@dataclass(frozen=True)
class Settings:
    workers: int = 1
    batch: float = 1  # multiplies each lesson's own
    rate: float = 1  # multiplies each stage's own
    seed: str = "0"


def prepare_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    torch.cuda.set_stream(torch.cuda.Stream())  # the default stream cannot be captured
    torch.backends.cuda.enable_cudnn_sdp(False)  # it builds a plan for every shape, and there are many
    return torch.device("cuda")


def timetable(lessons: Sequence[Lesson]) -> list[str]:
    """One round of lessons, each one's turns spread evenly."""
    turns = [(turn / lesson.turns, lesson.name) for lesson in lessons for turn in range(lesson.turns)]
    return [name for _, name in sorted(turns, key=lambda turn: turn[0])]


class Trainer:
    def __init__(self, stage: Stage, settings: Settings) -> None:
        self.steps = Counter[str]()
        self._stage, self._settings = stage, settings
        lessons = [replace(one, batch=max(one.least, round(one.batch * settings.batch))) for one in stage.lessons()]
        self._timetable = itertools.cycle(timetable(lessons))
        self._feed = Feed(lessons, stage.device, settings.workers, settings.seed)
        self._pools: dict[str, Pool] = defaultdict(Pool)
        self._optimiser = Muon(stage.learner, stage.decay)
        self._graphs: dict[str, tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def step(self, done: float) -> tuple[str, float]:
        """Returns the lesson and its loss. `done` is the share of the stage's time that has passed."""
        name = next(self._timetable)
        pool, rise = self._pools[name], (self.steps.total() + 1) / WARM_UP
        if not pool.batches:
            self._refill(name)
        self._optimiser.rate.fill_(self._settings.rate * self._stage.rate * min(rise, 1, (1 - done) / COOLING))
        graphed = self._stage.device.type == "cuda" and self.steps[name] >= REHEARSALS
        loss = self._replay(name) if graphed else self.learn(name)
        self.steps[name] += 1
        if pool.batches < YOUNG + self.steps[name] / REUSE and self._feed.ready(name):
            self._refill(name)
        return name, loss.item()

    def learn(self, name: str) -> Tensor:
        """The work of one step. It must not pass values between host and device, which a graph cannot hold."""
        with self._autocast(), Kernels():
            loss = self._stage.loss(self._pools[name].draw())
        self._optimiser.step(loss)
        return loss.detach()

    def close(self) -> None:
        self._feed.close()
        self._graphs.clear()

    def _refill(self, name: str) -> None:
        with torch.no_grad(), self._autocast():
            self._pools[name].add(self._stage.prepare(self._feed.take(name)))

    def _replay(self, name: str) -> Tensor:
        if name not in self._graphs:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, self._memory, torch.cuda.current_stream()):
                self._graphs[name] = graph, self.learn(name)
        graph, loss = self._graphs[name]
        graph.replay()
        return loss

    @functools.cached_property
    def _memory(self) -> Any:
        """The graphs can share their memory, because each loss is read before the next graph runs."""
        return torch.cuda.graph_pool_handle()

    def _autocast(self) -> torch.autocast:
        return torch.autocast("cuda", torch.bfloat16, enabled=self._stage.device.type == "cuda", cache_enabled=False)
