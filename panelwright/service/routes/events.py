"""A project's server-sent events.

An event's id is its place in the transcript, so a client can resume after any break, a restart included. The other
events describe the present, and a new stream is simply sent them afresh.
"""

import asyncio
import base64
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query
from fastapi.sse import EventSourceResponse, ServerSentEvent

from panelwright.errors import PanelwrightError
from panelwright.progress import Progress
from panelwright.service import history, limits
from panelwright.service.errors import Full
from panelwright.service.reader import Reader, Snapshot
from panelwright.service.routes.given import LARGEST, TheReader, TheService
from panelwright.service.views import Line, Preview, Working

router = APIRouter(prefix="/api/projects/{name}", tags=["reading"])
TICK = 0.1
"""Looking is one `stat`, and also finds what the command line has written."""


async def _watching(service: TheService, name: str) -> AsyncIterator[None]:
    watchers = service.scheduler.watchers
    if watchers.total() >= limits.STREAMS:
        raise Full(f"{limits.STREAMS} event streams are open. Close one first.")
    watchers[name] += 1
    try:
        yield
    finally:
        watchers[name] -= 1
        if not watchers[name]:
            del watchers[name]


async def _missed(reader: Reader, snapshot: Snapshot, after: int) -> AsyncIterator[Line]:
    while snapshot.recent and after < snapshot.recent[-1].id:
        at_hand = after + 1 >= snapshot.recent[0].id
        for line in snapshot.recent if at_hand else await asyncio.to_thread(history.lines, reader.store, after):
            if line.id > after:
                after = line.id
                yield line


def _working(progress: Progress) -> Working:
    return Working(
        agent=progress.agent,
        doing=progress.text,
        panels=progress.panels,
        sheet=progress.sheet,
        seconds_left=round(progress.seconds_left),
    )


@router.get("/events", response_class=EventSourceResponse, dependencies=[Depends(_watching)])
async def stream_events(
    service: TheService,
    reader: TheReader,
    name: str,
    after: Annotated[int, Query(ge=0, le=LARGEST, description="The last entry that you have")] = 0,
    follow: Annotated[bool, Query(description="If false, the stream ends once it has caught up")] = True,
    last_event_id: Annotated[int, Header(ge=0, le=LARGEST)] = 0,
) -> AsyncIterable[ServerSentEvent]:
    """`entry`: a line of the transcript, with its id. `project`: the project, whenever it has changed.
    `progress`: the tool call in hand. `preview`: its picture so far. `gone`: the project has been deleted.
    """
    after, project, progress, preview = max(after, last_event_id), None, None, None
    with suppress(PanelwrightError):
        while not service.closing:
            job = service.scheduler.jobs.get(name)
            snapshot = await reader.snapshot()
            async for line in _missed(reader, snapshot, after):
                after = line.id
                yield ServerSentEvent(event="entry", id=str(line.id), raw_data=line.model_dump_json())
            if (now := reader.json(snapshot, job)) != project:
                project = now
                yield ServerSentEvent(event="project", raw_data=now.decode(), retry=1000)
            if job and job.progress is not progress and (progress := job.progress):
                yield ServerSentEvent(event="progress", data=_working(progress))
            if job and job.preview is not preview and (preview := job.preview):
                picture = f"data:image/jpeg;base64,{base64.b64encode(preview).decode()}"
                yield ServerSentEvent(event="preview", data=Preview(picture=picture))
            if not follow:
                break
            await asyncio.sleep(TICK)
        return
    yield ServerSentEvent(event="gone", data={})
