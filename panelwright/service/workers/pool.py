"""Shares the workers among the stories, one tool call at a time.

Each story is charged the seconds that its calls take, and the one charged least goes next. A new request starts with
credit, so a small edit waits for one call of a long book and then runs to its end.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

Worker = TypeVar("Worker")
CREDIT = 60
SLICE = 20
"""How many seconds a story may get ahead of the others. Changing stories may mean changing models."""


@dataclass(eq=False)
class Share:
    charged: float
    served: bool = False
    running: int = 0
    waiting: int = 0


@dataclass(eq=False)
class _Ticket:
    share: Share
    ahead: bool
    incumbent: bool

    @property
    def rank(self) -> tuple[bool, float, bool]:
        """A story's second worker comes after everyone's first."""
        lead = SLICE * (self.incumbent or not self.share.served)
        return self.share.running > 0, self.share.charged - lead, self.ahead


class Pool(Generic[Worker]):
    def __init__(
        self, workers: Sequence[Worker], is_ready: Callable[[Worker], bool], now: Callable[[], float] = time.monotonic
    ) -> None:
        self.workers, self._is_ready, self._now = workers, is_ready, now
        self._free = list(workers)
        self._kept: dict[Share, Worker] = {}
        """A story keeps its worker between calls, or it would lose its place while it stores each result."""
        self._line: list[_Ticket] = []
        self._clock = 0.0
        self._changed = threading.Condition()

    @property
    def busy(self) -> int:
        return len(self.workers) - len(self._free)

    def share(self) -> Share:
        return Share(self._clock - CREDIT)

    def rest(self, share: Share) -> bool:
        """Gives up the worker that the story has kept, if any."""
        with self._changed:
            if had := share in self._kept:
                self._free.append(self._kept.pop(share))
                self._changed.notify_all()
            return had

    @contextmanager
    def lend(self, share: Share, check: Callable[[], None], *, ahead: bool = False) -> Iterator[Worker]:
        """Waits for the story's turn, unless `check` raises."""
        worker, began = self._take(share, check, ahead), self._now()
        try:
            yield worker
        finally:
            self._give_back(share, worker, self._now() - began, ahead)

    def _take(self, share: Share, check: Callable[[], None], ahead: bool) -> Worker:
        with self._changed:
            ticket = _Ticket(share, ahead, self.rest(share))
            self._line.append(ticket)
            share.waiting += 1
            try:
                check()
                while (place := self._place_for(ticket)) is None:
                    ticket.incumbent = False
                    self._changed.wait(0.2)
                    check()
            finally:
                self._line.remove(ticket)
                share.waiting -= 1
                self._changed.notify_all()
            share.running, share.served = share.running + 1, True
            return self._free.pop(place)

    def _place_for(self, ticket: _Ticket) -> int | None:
        """If its turn has come, the worker that was last used, whose models are the likeliest to be loaded."""
        if not self._free or ticket is not min(self._line, key=lambda one: one.rank):
            return None
        return next((place for place in reversed(range(len(self._free))) if self._is_ready(self._free[place])), None)

    def _give_back(self, share: Share, worker: Worker, seconds: float, ahead: bool) -> None:
        with self._changed:
            share.running -= 1
            share.charged += seconds
            # The clock follows the story that is furthest behind, and never goes back.
            self._clock = max(self._clock, min(one.charged for one in [share, *(t.share for t in self._line)]))
            if ahead or share.running or share.waiting:
                self._free.append(worker)
                self._changed.notify_all()
            else:
                self._kept[share] = worker
