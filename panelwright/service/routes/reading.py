"""A project's pictures and its past."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response

from panelwright.errors import RunFailed
from panelwright.memory.versions import Version, versions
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


def _json(answer: bytes) -> Response:
    return Response(answer, media_type="application/json")


@router.get("/transcript", response_model=list[Line])
async def read_transcript(
    reader: TheReader,
    after: Annotated[int, Query(ge=0, le=LARGEST)] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE)] = limits.PAGE,
    agent: str | None = None,
    panel: Annotated[str | None, Query(description="A panel's id")] = None,
) -> Response:
    """Assignments, tool calls with their inputs and results, decisions and feedback, oldest first."""
    return _json(await reader.answer(history.transcript, after, limit, agent, panel))


@router.get("/audit", response_model=Report)
async def read_audit(reader: TheReader) -> Response:
    """The open findings, and both indices after each audit and each round of repairs."""
    return _json(await reader.answer(history.report))


@router.get("/panels/{panel}/why", response_model=Why)
async def explain_panel(reader: TheReader, panel: str) -> Response:
    """Why a panel looks as it does."""
    return _json(await reader.answer(history.why, panel))


@router.get("/versions", response_model=list[Version])
async def list_versions(reader: TheReader) -> Response:
    return _json(await reader.answer(versions))


@router.get("/versions/{number}", response_model=dict[str, Any])
async def read_version(reader: TheReader, number: int) -> Response:
    """The storyboard as it stood then. Its `status` is the project's present one."""
    return _json(await reader.answer(history.version, number))
