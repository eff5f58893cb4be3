"""What routes are given. These are coroutines, since FastAPI would spend a thread on each plain function."""

from typing import Annotated

from fastapi import Depends, Request

from panelwright.service.core import Service
from panelwright.service.reader import Reader


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _reader(request: Request, name: str) -> Reader:
    service: Service = request.app.state.service
    return await service.reader(name)


TheService = Annotated[Service, Depends(_service)]
TheReader = Annotated[Reader, Depends(_reader)]
LARGEST = 2**53
"""Of an id, which SQLite and JavaScript must both hold."""
