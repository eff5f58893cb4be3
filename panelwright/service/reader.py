"""Answers many readers of one project from memory, for as long as its database has not changed."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from pydantic_core import to_json

from panelwright.agents.turns import agenda
from panelwright.memory.store import DATABASE, Store
from panelwright.memory.view import storyboard
from panelwright.service import history
from panelwright.service.errors import NotFound
from panelwright.service.job import Job
from panelwright.service.library import Library
from panelwright.service.views import Line, Pending, ProjectView

SETTLED = 0.02
"""A file's clock ticks coarsely, so a second write within this many seconds might leave its time unchanged."""
RECENT = 64
ANSWERS = 8


@dataclass(frozen=True)
class Snapshot:
    view: ProjectView
    recent: list[Line]
    """The end of the transcript, which is all that a stream that keeps up needs."""
    answers: dict[Hashable, "asyncio.Future[bytes]"] = field(default_factory=dict)


class Reader:
    def __init__(self, library: Library, name: str) -> None:
        self._name = name
        self.store = Store(library.folder(name))
        self._database = self.store.folder / DATABASE
        self._lock = asyncio.Lock()
        self._stamp: int | None = None
        self._began = 0.0
        self._snapshot: Snapshot | None = None
        self._json: tuple[object, bytes] = (None, b"")

    async def snapshot(self) -> Snapshot:
        """Reflects every write that had ended when it was asked for."""
        stamp = self._changed()
        if self._snapshot is None or stamp != self._stamp:
            asked = time.monotonic()
            async with self._lock:
                if self._snapshot is None or self._began < asked:
                    began, stamp = time.monotonic(), self._changed()
                    settled = abs(time.time() - stamp / 1e9) > SETTLED
                    self._snapshot = await asyncio.to_thread(self._read)
                    self._began, self._stamp = began, stamp if settled else None
        return self._snapshot

    async def answer(self, work: Callable[..., object], *arguments: Hashable) -> bytes:
        """`work(store, *arguments)` as JSON. It is done once, however many ask, until the project changes."""
        answers, key = (await self.snapshot()).answers, (work, arguments)
        if key not in answers:
            if len(answers) >= ANSWERS:
                del answers[next(iter(answers))]
            answers[key] = asyncio.create_task(asyncio.to_thread(lambda: to_json(work(self.store, *arguments))))
        try:
            return await asyncio.shield(answers[key])
        except Exception:
            answers.pop(key, None)
            raise

    def json(self, snapshot: Snapshot, job: Job | None) -> bytes:
        """The same object for as long as nothing has changed. The queue knows the state better than the store does."""
        key = snapshot.view, job and job.state
        if self._json[0] != key:
            queued = {"state": job.state, "in_queue": True, "failure": None} if job else {}
            self._json = key, snapshot.view.but(**queued).model_dump_json().encode()
        return self._json[1]

    def _changed(self) -> int:
        try:
            return self._database.stat().st_mtime_ns
        except FileNotFoundError:
            raise NotFound("There is no such project.") from None

    def _read(self) -> Snapshot:
        # In this order, feedback is never missing from the inbox while the story still lacks it.
        store = self.store
        unread, status, story = store.unread(), store.status, store.story
        [(undoes,)] = store.query("SELECT iif(undo_to IS NULL, NULL, note) FROM revisions ORDER BY id DESC LIMIT 1")
        turn = next(agenda(story, story.brief.setup.profile()), None) if story.gates else None
        view = ProjectView(
            name=self._name,
            state=status,
            in_queue=False,
            review=turn if isinstance(turn, str) else None,
            failure=history.failure(store) if status == "failed" else None,
            idea=story.brief.idea,
            style=story.brief.style,
            aspect=story.brief.aspect,
            length=len(story.panels) if story.planned else story.brief.panels,
            undoes=undoes,
            pending=[Pending(**one.model_dump(mode="json")) for one in unread],
            storyboard=storyboard(story, status),
        )
        known = self._snapshot.recent if self._snapshot else []
        after = max(known[-1].id if known else 0, history.last_line(store) - RECENT)
        fresh = history.lines(store, after)
        joined = known + fresh if known and known[-1].id == after else fresh
        return Snapshot(view, joined[-RECENT:])
