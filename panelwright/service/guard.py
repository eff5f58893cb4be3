"""Decides who may ask, before any of a request's body is read."""

import hashlib
import hmac
import ipaddress
import re
import socket
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from panelwright.service.settings import Settings, is_loopback

COOKIE = "panelwright"
OPEN = re.compile(r"/(|health|docs|openapi\.json|(studio|swagger)/[\w./-]+)")
"""The pages and their scripts hold nothing of anyone's, and one must load them to be asked for the token."""
HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
        b"form-action 'self'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


def session(token: str) -> str:
    """What a browser holds in place of the token."""
    return hmac.new(token.encode(errors="replace"), b"studio session", hashlib.sha256).hexdigest()


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._session = app, settings.token and session(settings.token)
        self._exposed = not is_loopback(settings.host)
        own = [settings.host, socket.gethostname()] * self._exposed
        self._names = {name.lower() for name in (*settings.allow_host, *own)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *HEADERS]
                # Or a browser might keep one release's scripts for the next.
                MutableHeaders(scope=message).setdefault("cache-control", "no-cache")
            await send(message)

        refusal = self._refusal(HTTPConnection(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, hardened)

    def _refusal(self, request: HTTPConnection) -> JSONResponse | None:
        headers, public = request.headers, OPEN.fullmatch(request.scope["path"])
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_ours(host):
            return JSONResponse({"detail": "This server does not go by that name. See --allow-host."}, 400)
        foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        if foreign or (not public and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return JSONResponse({"detail": "Pages on other sites may not call this server."}, 403)
        if self._session and not public and not self._is_known(request, self._session):
            detail = "Send this server's token as: Authorization: Bearer TOKEN"
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot make a browser send a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return is_loopback(name) or name in self._names or (self._exposed and _is_address(name))

    @staticmethod
    def _is_known(request: HTTPConnection, expected: str) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        given = session(token) if scheme.lower() == "bearer" else request.cookies.get(COOKIE, "")
        return hmac.compare_digest(given.encode(), expected.encode())
