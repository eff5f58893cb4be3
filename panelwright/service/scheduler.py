"""Runs the stories in the queue. Each has a thread of its own, which waits in the pool whenever it needs a worker.

A change that calls no tool, such as a caption or a new order, therefore waits for no other story.
"""

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from opentelemetry import trace

from panelwright.errors import Busy, Cancelled, PanelwrightError
from panelwright.memory.records import Entry
from panelwright.project import Project
from panelwright.service.errors import Full
from panelwright.service.job import Job
from panelwright.service.library import Library
from panelwright.service.metrics import Metrics
from panelwright.service.queue import Queue
from panelwright.service.workers.pool import Pool
from panelwright.service.workers.station import Worker

PATIENCE = 10
"""Seconds to wait for a run that has been told to stop."""


class Scheduler:
    def __init__(self, library: Library, pool: Pool[Worker], metrics: Metrics, limit: int) -> None:
        self._library, self._pool, self._metrics, self._limit = library, pool, metrics, limit
        self._queue = Queue(library.private / "queue.sqlite")
        self._lock = threading.RLock()
        self.closing = False
        self.jobs: dict[str, Job] = {}
        self.watchers: Counter[str] = Counter()

    def recover(self) -> None:
        """Goes on with whatever was in the queue when the service last ended."""
        with self._lock:
            for name, paused in self._queue.jobs().items():
                job = self._job(name)
                job.paused, job.owed = paused, True
                self._review(job)

    @contextmanager
    def asking(self, name: str, *, resume: bool = False) -> Iterator[None]:
        """Runs the story once the block has added to its work. It is queued first, so no crash loses that work."""
        with self._lock:
            if self.closing or (self._is_full() and (name not in self.jobs or (resume and self.jobs[name].paused))):
                raise Full(f"The queue is full, at {self._limit} stories. Try again when one has finished.")
            job = self._job(name)
            self._queue.put(name, job.paused)
            job.askers += 1
        asked = False
        try:
            yield
            asked = True
        finally:
            with self._lock:
                job.askers -= 1
                job.owed |= asked
                if asked and resume:
                    self._hold(job, False)
                self._review(job)

    def pause(self, name: str) -> None:
        with self._lock:
            if job := self.jobs.get(name):
                self._hold(job, True)
                job.owed = True
                self._review(job)

    def cancel(self, name: str) -> None:
        """Returns once the run has stopped, or after a while if it is inside something that cannot be."""
        with self._lock:
            if not (job := self.jobs.get(name)):
                return
            job.owed = job.paused = False
            job.stopped.set()
            self._queue.drop(name)
            thread = job.thread
            self._review(job)
        if thread:
            thread.join(PATIENCE)

    def close(self) -> None:
        """Stops every run, and leaves the queue as it is for the next start."""
        with self._lock:
            self.closing = True
            threads = [job.thread for job in self.jobs.values() if job.thread]
            for job in self.jobs.values():
                job.stopped.set()
        for worker in self._pool.workers:
            worker.close()
        for thread in threads:
            thread.join(PATIENCE)

    def _is_full(self) -> bool:
        return sum(not job.paused for job in self.jobs.values()) >= self._limit

    def _job(self, name: str) -> Job:
        if name not in self.jobs:
            self.jobs[name] = Job(name, self._pool, self._metrics, self.watchers)
        return self.jobs[name]

    def _hold(self, job: Job, paused: bool) -> None:
        job.paused = paused
        self._queue.put(job.name, paused)

    def _review(self, job: Job) -> None:
        """Starts a job that is owed a run, and forgets one that is over."""
        if job.thread or self.closing:
            return
        if job.owed:
            job.owed, job.listening = False, job.paused
            job.stopped.clear()
            self._queue.put(job.name, job.paused)
            job.thread = threading.Thread(target=self._work, args=[job], name=job.name, daemon=True)
            job.thread.start()
        elif not (job.askers or job.paused):
            self._queue.drop(job.name)
            del self.jobs[job.name]

    def _work(self, job: Job) -> None:
        project, over = None, False
        try:
            project = Project(self._library.folder(job.name))
            project.workers, project.on_progress = job, job.report
            with trace.get_tracer(__name__).start_as_current_span("story", attributes={"project": job.name}):
                project.listen() if job.listening else project.run()
            over = project.status == "done"
        except Cancelled:
            pass
        except Busy:
            # The command line has the project, and may end without having seen what was asked here.
            job.owed |= not job.stopped.wait(1)
        except Exception as error:
            over = True
            self._fail(job, project, error)
        finally:
            self._pool.rest(job.share)
            with self._lock:
                job.thread = job.progress = job.preview = None
                job.paused &= not over
                self._review(job)

    def _fail(self, job: Job, project: Project | None, error: Exception) -> None:
        unforeseen = not isinstance(error, PanelwrightError)
        logging.getLogger(__name__).error("%s failed: %s", job.name, error, exc_info=unforeseen)
        self._metrics.runs_failed.inc()
        # A run records its own failure, but not one that kept it from starting.
        with suppress(PanelwrightError, OSError):
            if project and project.status != "failed":
                project.store.record(Entry(agent="orchestrator", kind="failure", text=str(error)))
                project.store.set_status("failed")
