"""The parts of a running service, which the routes are handed as one."""

import asyncio
import threading
from collections import OrderedDict
from functools import partial
from typing import Any

from panelwright.configs.profile import read_setup
from panelwright.errors import Mistake
from panelwright.service import limits
from panelwright.service.library import Library
from panelwright.service.metrics import Metrics
from panelwright.service.reader import Reader
from panelwright.service.scheduler import Scheduler
from panelwright.service.settings import Settings
from panelwright.service.uploads import Uploads
from panelwright.service.workers.pool import Pool
from panelwright.service.workers.station import Worker

READERS = 32


class Service:
    def __init__(self, settings: Settings, library: Library, workers: list[Worker], profile: str) -> None:
        self.settings, self.library, self.profile = settings, library, profile
        self.profiles = settings.profiles(profile)
        self.pool, self.metrics = Pool(workers, lambda worker: worker.is_ready()), Metrics()
        self.scheduler = Scheduler(library, self.pool, self.metrics, settings.queue)
        self.uploads = Uploads(library.private / "uploads")
        self.exporting = threading.BoundedSemaphore(limits.EXPORTS)
        self.closing = False
        self._readers: OrderedDict[tuple[str, int], Reader] = OrderedDict()
        self.metrics.workers.set(len(workers))
        self.metrics.workers_busy.set_function(lambda: self.pool.busy)
        self.metrics.streams.set_function(self.scheduler.watchers.total)
        for state in ("queued", "running", "paused"):
            self.metrics.stories.labels(state).set_function(partial(self._count, state))

    def options_for(self, name: str | None) -> dict[str, Any]:
        """Of a new story on the profile that a request has chosen."""
        if name is not None and name not in self.profiles:
            raise Mistake(f"This server does not offer that profile. Choose {', '.join(self.profiles)}.")
        profile, settings = self.profiles[name] if name else self.profile, self.settings
        spend = settings.spend if read_setup(profile).profile().paid_models else None
        return {"profile": profile, "llm": settings.llm, "llm_url": settings.llm_url, "spend": spend}

    async def reader(self, name: str) -> Reader:
        key = name, self.library.folder(name).stat().st_ino
        if key not in self._readers:
            self._readers.setdefault(key, await asyncio.to_thread(Reader, self.library, name))
        self._readers.move_to_end(key)
        if len(self._readers) > READERS:
            self._readers.popitem(last=False)
        return self._readers[key]

    def _count(self, state: str) -> int:
        return sum(job.state == state for job in list(self.scheduler.jobs.values()))
