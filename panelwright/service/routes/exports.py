"""Downloads."""

import json
import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from pydantic import Field
from starlette.background import BackgroundTask

from panelwright.formats import exports
from panelwright.service import limits
from panelwright.service.errors import Full, NotFound
from panelwright.service.library import plain
from panelwright.service.routes.given import TheReader, TheService
from panelwright.values import Value

router = APIRouter(prefix="/api/projects/{name}", tags=["reading"])
OFFERED = {suffix: kind for suffix, kind in exports.FORMATS.items() if suffix != ".otio"}
"""A bare timeline would point at files on the server."""


class Options(Value):
    """Those of `panelwright export`, less the font, which is a path."""

    layout: str | None = Field(default=None, max_length=40)
    paper: str | None = Field(default=None, max_length=40)
    trim: str | None = Field(default=None, max_length=40)
    bleed: str | None = Field(default=None, max_length=40)
    author: str | None = Field(default=None, max_length=200)


@router.get("/export.{suffix}", response_class=FileResponse, responses={200: {"content": {"*/*": {}}}})
def export(
    service: TheService, reader: TheReader, name: str, suffix: str, options: Annotated[Options, Query()]
) -> FileResponse:
    """As `panelwright export`. The header `Panelwright-Notes` holds what that would print, as a JSON list."""
    if not (kind := OFFERED.get(f".{suffix}")):
        raise NotFound(f"There is no such format. Choose one of: {', '.join(OFFERED)}.")
    if not service.exporting.acquire(blocking=False):
        raise Full(f"{limits.EXPORTS} exports are being made. Try again in a moment.")
    try:
        scratch = tempfile.TemporaryDirectory(dir=service.library.private)
        path = Path(scratch.name, f"story.{suffix}")
        try:
            notes = exports.export(reader.store, path, **options.model_dump())
        except BaseException:
            scratch.cleanup()
            raise
    finally:
        service.exporting.release()
    return FileResponse(
        path,
        media_type=kind.media_type,
        filename=f"{name}.{suffix}",
        headers={"Panelwright-Notes": json.dumps([plain(service.library.root, note)[:400] for note in notes[:5]])},
        background=BackgroundTask(scratch.cleanup),
    )
