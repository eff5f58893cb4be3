"""Turns ids into data, hands tool calls to the workers, and stores each result as a checkpoint."""

import asyncio
import hashlib
import threading
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from panelwright.configs.profile import STAGES, Profile, Stage
from panelwright.errors import Cancelled, Flagged, PanelwrightError, shell_word
from panelwright.memory.spending import Account
from panelwright.memory.store import Store
from panelwright.tools.calls import Call, Done, Workers
from panelwright.tools.catalogue import LOAD_PAINTER, Request, Result, Tool
from panelwright.tools.requests import Nothing

FLAGGED = '"flagged"'
"""All that is stored of a call whose picture did not pass the screen."""
APART: Any = {
    "language": {"url", "timeout"},
    "hosted": {"timeout", "patience", "cap", "prices"},
    **dict.fromkeys(("loop", "editing", "repairing"), True),
}
"""Settings on which no tool's result depends."""


class Executor:
    def __init__(self, store: Store, profile: Profile, workers: Workers, stop: threading.Event) -> None:
        self.store, self.profile, self.workers, self._stop = store, profile, workers, stop
        self.on_call: Callable[[str], None] = lambda purpose: None
        self._settings = {stage: profile.at(stage).model_dump_json(exclude=APART) for stage in STAGES}
        self._weights: dict[str, str] = {}
        """By the settings that they were loaded under, which stages with one model share."""
        self._ahead: dict[str, asyncio.Task[Done]] = {}
        self._closed = False

    @property
    def weights(self) -> str:
        """The hash of the drawing model's weights, once they are loaded."""
        return self._hash("drawing")

    def check(self) -> None:
        if self._stop.is_set() or self._closed:
            raise Cancelled(f"Stopped. Go on with: panelwright resume {shell_word(self.store.folder)}")

    async def load(self, stage: Stage = "drawing") -> None:
        if self.profile.at(stage).paid:
            self._account().require_cap()
        self._weights[self._settings[stage]] = (await self.run(LOAD_PAINTER, Nothing(), stage))[0].hash

    async def run(
        self, tool: Tool[Request, Result], request: Request, stage: Stage = "drawing"
    ) -> tuple[Result, float | None]:
        """Returns the result, and the seconds that the tool took: None if an earlier, identical call has served."""
        self.check()
        if tool.draws and not self._hash(stage):
            await self.load(stage)
        key = self._key(tool, request, stage)
        if key not in self._ahead and tool.remembered and (stored := self.store.recall(key)):
            if stored == FLAGGED:
                raise Flagged
            return tool.result.model_validate_json(stored), None
        self.on_call(tool.purpose)
        done = await (self._ahead.pop(key, None) or self._make(key, self._call(tool, request, stage)))
        return done.result, done.seconds

    def start(self, tool: Tool[Any, Any], request: BaseModel, stage: Stage = "drawing") -> None:
        """Begins a call that a later turn is expected to make. If the story changes first, only time is lost."""
        key, call = self._key(tool, request, stage), self._call(tool, request, stage, ahead=True)
        if call.weights and not call.paid and key not in self._ahead and not self.store.recall(key):
            self._ahead[key] = asyncio.create_task(self._make(key, call))

    async def close(self, *, finish: bool = False) -> None:
        """Ends the calls that no turn came for, or lets them finish and keeps their results."""
        self._closed = not finish
        await asyncio.gather(*self._ahead.values(), return_exceptions=True)

    def _hash(self, stage: Stage) -> str:
        return self._weights.get(self._settings[stage], "")

    def _account(self) -> Account:
        return Account(self.store.folder, self.store.story.brief)

    def _key(self, tool: Tool[Any, Any], request: BaseModel, stage: Stage) -> str:
        text = f"{tool.path}{request.model_dump_json()}{self._settings[stage]}{self._hash(stage) * tool.draws}"
        return hashlib.sha256(text.encode()).hexdigest()

    def _call(self, tool: Tool[Any, Any], request: BaseModel, stage: Stage, ahead: bool = False) -> Call:
        return Call(tool, request, self.profile.at(stage), self.store.read, self._hash(stage), ahead)

    async def _make(self, key: str, call: Call) -> Done:
        try:
            done = await (self._pay_for(call) if call.paid else self.workers.run(call, self.check))
        except Flagged:
            self.store.checkpoint(key, FLAGGED, {})
            raise
        if call.tool.remembered:
            self.store.checkpoint(key, done.result.model_dump_json(), dict(done.made))
        return done

    async def _pay_for(self, call: Call) -> Done:
        account = self._account()
        charge = account.reserve()
        try:
            done = await self.workers.run(call, self.check)
        except PanelwrightError as error:
            account.settle(charge, error.cost)
            raise
        account.settle(charge, done.cost)
        return done
