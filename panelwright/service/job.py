"""One story's place in the service: how its calls reach the workers, and what its watchers see meanwhile."""

import asyncio
import logging
import threading
from collections import Counter
from typing import Literal

from panelwright.errors import Cancelled, RunFailed
from panelwright.progress import Progress
from panelwright.service.metrics import Metrics
from panelwright.service.workers.pool import Pool
from panelwright.service.workers.station import Worker, WorkerGone, WorkerLost
from panelwright.tools.calls import Call, Check, Done

TRIES = 3
"""Of a call whose worker dies. If every one does, the call itself is the likely cause."""


class Job:
    def __init__(self, name: str, pool: Pool[Worker], metrics: Metrics, watchers: Counter[str]) -> None:
        self.name, self.share, self.width = name, pool.share(), len(pool.workers)
        self._pool, self._metrics, self._watchers = pool, metrics, watchers
        self.thread: threading.Thread | None = None
        self.askers = 0
        """Requests that are adding to its work just now."""
        self.owed = False
        """Something has been asked since its present run began."""
        self.paused = self.listening = False
        self.stopped = threading.Event()
        self.progress: Progress | None = None
        self.preview: bytes | None = None

    @property
    def state(self) -> Literal["queued", "running", "paused"]:
        if self.paused and not self.share.running:
            return "paused"
        return "queued" if self.share.waiting and not self.share.running else "running"

    def report(self, progress: Progress) -> None:
        if progress.kind == "working":
            self.progress, self.preview = progress, None

    async def run(self, call: Call, check: Check) -> Done:
        return await asyncio.to_thread(self._run, call, check)

    def _run(self, call: Call, check: Check) -> Done:
        def carry_on() -> None:
            check()
            if self.stopped.is_set():
                raise Cancelled("Cancelled.")

        def begin() -> None:
            """A pause lets a call finish, and starts no other."""
            carry_on()
            if self.paused and not self.listening:
                raise Cancelled("Paused.")

        show = self._show if self._watchers[self.name] and not call.ahead else None
        # A worker that died may have been charged for its picture, and only one is reserved.
        tries, most, sent = 0, 1 if call.paid else TRIES, False
        while tries < most:
            try:
                with self._pool.lend(self.share, begin, ahead=call.ahead) as worker:
                    sent = True
                    done = worker.perform(call.packed(), carry_on, show)
            except Cancelled as stopped:
                stopped.cost = stopped.cost if sent else 0
                raise
            except WorkerLost as lost:
                carry_on()
                tries += not isinstance(lost, WorkerGone)
                logging.getLogger(__name__).warning("Lost a worker while %s (%s)", call.tool.purpose, lost)
                self._metrics.workers_lost.inc()
            else:
                self._metrics.tool_seconds.labels(call.tool.name).observe(done.seconds)
                return done
        died = f"{most} workers" if most > 1 else "A worker"
        raise RunFailed(f"{died} died while {call.tool.purpose}. Check that workers have enough memory, then resume.")

    def _show(self, preview: bytes) -> None:
        self.preview = preview
