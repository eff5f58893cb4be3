"""Turns ids into data, hands tool calls to the workers, and stores each result as a checkpoint."""

import asyncio
import hashlib
import threading
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from panelwright.configs.profile import Profile
from panelwright.errors import Cancelled
from panelwright.memory.store import Store
from panelwright.tools.calls import Call, Done, Workers
from panelwright.tools.catalogue import Request, Result, Tool


class Executor:
    def __init__(self, store: Store, profile: Profile, workers: Workers, stop: threading.Event) -> None:
        self.store, self.profile, self.workers, self._stop = store, profile, workers, stop
        self.weights = ""
        """The hash of the image model's weights, once they are loaded."""
        self.on_call: Callable[[str], None] = lambda purpose: None
        self._settings = profile.model_dump_json(exclude={"language": {"url", "timeout"}, "loop": True})
        self._ahead: dict[str, asyncio.Task[Done]] = {}
        self._closed = False

    def check(self) -> None:
        if self._stop.is_set() or self._closed:
            raise Cancelled(f"Stopped. Go on with: panelwright resume {self.store.folder}")

    async def run(self, tool: Tool[Request, Result], request: Request) -> tuple[Result, float | None]:
        """Returns the result, and the seconds that the tool took: None if an earlier, identical call has served."""
        self.check()
        key = self._key(tool, request)
        if key not in self._ahead and tool.remembered and (stored := self.store.recall(key)):
            return tool.result.model_validate_json(stored), None
        self.on_call(tool.purpose)
        done = await (self._ahead.pop(key, None) or self._make(key, self._call(tool, request)))
        return done.result, done.seconds

    def start(self, tool: Tool[Any, Any], request: BaseModel) -> None:
        """Begins a call that a later turn is expected to make. If the story changes first, only time is lost."""
        key = self._key(tool, request)
        if key not in self._ahead and not self.store.recall(key):
            self._ahead[key] = asyncio.create_task(self._make(key, self._call(tool, request, ahead=True)))

    async def close(self, *, finish: bool = False) -> None:
        """Ends the calls that no turn came for, or lets them finish and keeps their results."""
        self._closed = not finish
        await asyncio.gather(*self._ahead.values(), return_exceptions=True)

    def _key(self, tool: Tool[Any, Any], request: BaseModel) -> str:
        text = f"{tool.path}{request.model_dump_json()}{self._settings}{self.weights * tool.draws}"
        return hashlib.sha256(text.encode()).hexdigest()

    def _call(self, tool: Tool[Any, Any], request: BaseModel, ahead: bool = False) -> Call:
        return Call(tool, request, self.profile, self.store.read, self.weights, ahead)

    async def _make(self, key: str, call: Call) -> Done:
        done = await self.workers.run(call, self.check)
        if call.tool.remembered:
            self.store.checkpoint(key, done.result.model_dump_json(), dict(done.made))
        return done
