"""The service itself."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from panelwright import limits as story_limits
from panelwright.formats.readers import SOURCES
from panelwright.service import limits
from panelwright.service.guard import COOKIE, session
from panelwright.service.routes.exports import OFFERED
from panelwright.service.routes.given import TheService
from panelwright.service.views import Export, Offer

router = APIRouter(tags=["service"])


@router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: TheService) -> Response:
    """In Prometheus's text format."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/api/service")
async def describe_service(service: TheService) -> Offer:
    """What it reads and writes, and its limits."""
    return Offer(
        exports=[Export(suffix=one, description=f.description, layouts=f.layouts) for one, f in OFFERED.items()],
        sources=list(SOURCES),
        profiles=list(service.profiles),
        limits={
            "panels": story_limits.PANELS,
            "text": story_limits.TEXT,
            "upload_bytes": limits.UPLOAD_BYTES,
            "queue": service.settings.queue,
        },
    )


@router.post("/api/session", status_code=204)
async def sign_in(service: TheService, request: Request, response: Response) -> None:
    """Trades the token for a cookie, since a browser can add no header to a picture or an event stream."""
    if token := service.settings.token:
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, session(token), httponly=True, samesite="strict", secure=secure)
