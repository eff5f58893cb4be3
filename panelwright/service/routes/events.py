"""A project's server-sent events.

An event's id is its place in the transcript, so a client can resume after any break, a restart included. The other
events describe the present, and a new stream is simply sent them afresh.
"""

import asyncio
import base64
from collections.abc import AsyncIterator
from itertools import count
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query
from fastapi.responses import StreamingResponse
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import BaseModel

from panelwright.errors import PanelwrightError
from panelwright.progress import Progress
from panelwright.service import history, limits
from panelwright.service.core import Service
from panelwright.service.errors import Full
from panelwright.service.library import plain
from panelwright.service.reader import Reader, Snapshot
from panelwright.service.routes.given import LARGEST, TheReader, TheService
from panelwright.service.views import Line, Preview, Problem, Working

router = APIRouter(prefix="/api/projects/{name}", tags=["reading"])
TICK = 0.1
"""Looking is one `stat`, and also finds what the command line has written."""
PING_TICKS = 150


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


def _event(kind: str, data: BaseModel, number: int | None = None) -> bytes:
    return format_sse_event(event=kind, data_str=data.model_dump_json(), id=None if number is None else str(number))


async def _stream(service: Service, reader: Reader, name: str, after: int, follow: bool) -> AsyncIterator[bytes]:
    project, progress, preview = None, None, None
    for tick in count(1):
        job = service.scheduler.jobs.get(name)
        try:
            snapshot = await reader.snapshot()
            async for line in _missed(reader, snapshot, after):
                after = line.id
                yield _event("entry", line, line.id)
        except PanelwrightError as error:
            yield _event("gone", Problem(detail=plain(service.library.root, str(error))))
            return
        if (now := reader.json(snapshot, job)) != project:
            project = now
            yield format_sse_event(event="project", data_str=now.decode())
        if job and job.progress is not progress and (progress := job.progress):
            yield _event("progress", _working(progress))
        if job and job.preview is not preview and (preview := job.preview):
            yield _event("preview", Preview(picture=f"data:image/jpeg;base64,{base64.b64encode(preview).decode()}"))
        if not tick % PING_TICKS:
            yield format_sse_event(comment="ping")
        if service.closing or not follow:
            return
        await asyncio.sleep(TICK)


# A route that yields its events makes FastAPI log a traceback whenever a client leaves in the middle of a burst.
@router.get(
    "/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
    dependencies=[Depends(_watching)],
)
async def stream_events(
    service: TheService,
    reader: TheReader,
    name: str,
    after: Annotated[int, Query(ge=0, le=LARGEST, description="The last entry that you have")] = 0,
    follow: Annotated[bool, Query(description="If false, the stream ends once it has caught up")] = True,
    last_event_id: Annotated[int, Header(ge=0, le=LARGEST)] = 0,
) -> StreamingResponse:
    """`entry`: a line of the transcript, with its id. `project`: the project, whenever it has changed.
    `progress`: the tool call in hand. `preview`: its picture so far. `gone`: the project has been deleted.
    """
    events = _stream(service, reader, name, max(after, last_event_id), follow)
    return EventSourceResponse(events, headers={"X-Accel-Buffering": "no"})
