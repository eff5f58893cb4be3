"""The FastAPI application: its routes, its pages, and what each kind of error is answered with."""

import mimetypes
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from panelwright.errors import Busy, Mistake, PanelwrightError
from panelwright.service import limits
from panelwright.service.core import Service
from panelwright.service.errors import Full, NotFound
from panelwright.service.guard import Guard
from panelwright.service.library import plain
from panelwright.service.metrics import Timing
from panelwright.service.routes import directing, events, exports, projects, reading, system
from panelwright.service.views import Problem

STUDIO = Path(__file__).parent / "studio"
STATUSES = {NotFound: 404, Busy: 409, Full: 429, Mistake: 422, PanelwrightError: 500}


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
    detail = plain(request.app.state.service.library.root, str(error)).encode(errors="replace").decode()
    return JSONResponse({"detail": detail}, status, {"Retry-After": "30"} if status == 429 else None)


async def _refuse_shape(request: Request, error: Exception) -> JSONResponse:
    """FastAPI's own answer would echo the input."""
    assert isinstance(error, RequestValidationError)
    faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."[:300] for fault in error.errors()[:3]]
    return await _refuse(request, Mistake(" ".join(faults)))


def application(service: Service) -> FastAPI:
    app = FastAPI(
        title="Panelwright",
        version=version("panelwright"),
        summary="Turns a one-line idea into a storyboard whose characters and places stay consistent.",
        # FastAPI's own pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        max_body_size=limits.BODY_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={PanelwrightError: _refuse, RequestValidationError: _refuse_shape},
        responses={"4XX": {"model": Problem, "description": "Refused"}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    for routes in (projects, reading, events, directing, exports, system):
        app.include_router(routes.router)

    @app.get("/", include_in_schema=False)
    async def studio() -> FileResponse:
        return FileResponse(STUDIO / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(STUDIO / "docs.html")

    # Windows' registry may call a script plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/studio", StaticFiles(directory=STUDIO))
    app.mount("/swagger", StaticFiles(directory=str(files("fastapi_offline") / "static")))
    app.add_middleware(Timing, metrics=service.metrics)
    app.add_middleware(Guard, settings=service.settings)
    return app
