"""One tool call, and whatever can run it: this process, or workers that share no disk with it."""

import asyncio
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, Self

from PIL import Image
from pydantic import BaseModel

from panelwright.configs.profile import Profile
from panelwright.errors import PanelwrightError
from panelwright.tools.bench import Bench
from panelwright.tools.catalogue import Tool
from panelwright.tools.models import Models
from panelwright.values import File, files_in

Check = Callable[[], None]
Glimpse = Callable[[Callable[[], Image.Image]], None]

# One thread for all tools: they share the loaded models, and each new thread would start its own OpenMP pool.
_THREAD = ThreadPoolExecutor(1, "tools")


class _Files(dict[File, bytes]):
    """Holds what a call makes. What it was given is read as it is asked for, since that may be a whole book."""

    def __init__(self, given: set[File], read: Callable[[File], bytes]) -> None:
        self._given, self._read = given, read

    def __missing__(self, name: File) -> bytes:
        if name not in self._given:
            raise KeyError(name)
        return self._read(name)


class Done(NamedTuple):
    result: Any
    made: Mapping[File, bytes]
    seconds: float
    """In the tool itself, without any wait for a worker."""
    cost: float | None = 0


@dataclass(frozen=True)
class Call:
    tool: Tool[Any, Any]
    request: BaseModel
    profile: Profile
    read: Callable[[File], bytes]
    weights: str = ""
    """The hash of the image model that the story is being drawn with."""
    ahead: bool = False
    """It belongs to a later turn, and is made early because a worker is spare."""

    @property
    def paid(self) -> bool:
        return self.tool.draws and self.profile.paid

    def packed(self) -> Self:
        """With its files inside it, so that it can be pickled and sent."""
        return replace(self, read={name: self.read(name) for name in files_in(self.request)}.__getitem__)

    def run(self, models: Models, check: Check, glimpse: Glimpse = lambda picture: None) -> Done:
        began, given = time.monotonic(), set(files_in(self.request))
        bench = Bench(self.profile, models, _Files(given, self.read), check, glimpse)
        screened = self.tool.draws and self.profile.screening.enabled
        if screened:
            from panelwright.tools.screening import screen, veiled

            bench.glimpse = lambda decode: glimpse(lambda: veiled(bench, decode()))
        try:
            result = self.tool.run(bench, self.request)
            made = {name: bench.files[name] for name in files_in(result) if name not in given}
            if screened:
                models.residence.retrying(lambda: screen(bench, made.items()))
        except PanelwrightError as error:
            error.cost = bench.cost
            raise
        return Done(result, made, time.monotonic() - began, bench.cost)


class Workers(Protocol):
    @property
    def width(self) -> int:
        """How many calls can run at once."""

    async def run(self, call: Call, check: Check) -> Done: ...


class InProcess:
    width = 1

    def __init__(self, models: Models) -> None:
        self._models = models

    async def run(self, call: Call, check: Check) -> Done:
        return await asyncio.wrap_future(_THREAD.submit(call.run, self._models, check))
