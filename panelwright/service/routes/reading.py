"""A project's pictures and its past."""

import asyncio
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response

from panelwright.errors import RunFailed
from panelwright.memory.versions import Version, versions
from panelwright.memory.view import storyboard
from panelwright.service import history, limits
from panelwright.service.errors import NotFound
from panelwright.service.routes.given import LARGEST, TheReader
from panelwright.service.views import Line, Report, Why

router = APIRouter(prefix="/api/projects/{name}", tags=["reading"])


@router.get("/pictures/{picture}", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def read_picture(reader: TheReader, picture: Annotated[str, Path(pattern=r"^[0-9a-f]{24}\.png$")]) -> Response:
    """A picture is named by its content, and is served only if that is still so."""
    try:
        data = await asyncio.to_thread(reader.store.read, f"pictures/{picture}")
    except RunFailed:
        raise NotFound("There is no such picture.") from None
    return Response(data, media_type="image/png", headers={"Cache-Control": "private, max-age=31536000, immutable"})


@router.get("/transcript")
def read_transcript(
    reader: TheReader,
    after: Annotated[int, Query(ge=0, le=LARGEST)] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE)] = limits.PAGE,
    agent: str | None = None,
    panel: Annotated[str | None, Query(description="A panel's id")] = None,
) -> list[Line]:
    """Assignments, tool calls with their inputs and results, decisions and feedback, oldest first."""
    found = history.about(reader.store, panel) if panel else history.every_line(reader.store, after)
    return list(islice((line for line in found if line.id > after and agent in (None, line.agent)), limit))


@router.get("/audit")
def read_audit(reader: TheReader) -> Report:
    """The open findings, and both indices after each audit."""
    return history.report(reader.store)


@router.get("/panels/{panel}/why")
def explain_panel(reader: TheReader, panel: str) -> Why:
    """Why a panel looks as it does."""
    return history.why(reader.store, panel)


@router.get("/versions")
def list_versions(reader: TheReader) -> list[Version]:
    return versions(reader.store)


@router.get("/versions/{number}")
def read_version(reader: TheReader, number: int) -> dict[str, Any]:
    """The storyboard as it stood then. Its `status` is the project's present one."""
    for version in versions(reader.store):
        if version.number == number:
            return storyboard(reader.store.revision(version.revision), reader.store.status)
    raise NotFound("There is no such version.")
