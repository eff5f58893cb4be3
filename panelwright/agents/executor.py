"""Turns ids into data, runs one tool call at a time, and stores each result as a checkpoint."""

import asyncio
import hashlib
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from panelwright.configs.profile import Profile
from panelwright.errors import Cancelled
from panelwright.memory.store import Store
from panelwright.tools.bench import Bench
from panelwright.tools.catalogue import Request, Result, Tool
from panelwright.tools.models import Models
from panelwright.values import File, files_in

# One thread for all tools: they share the loaded models, and each new thread would start its own OpenMP pool.
_WORKER = ThreadPoolExecutor(1, "tools")


class _Files(dict[File, bytes]):
    """Holds what a call makes. What it was given is read as it is asked for, since that may be a whole book."""

    def __init__(self, given: set[File], read: Callable[[File], bytes]) -> None:
        self._given, self._read = given, read

    def __missing__(self, name: File) -> bytes:
        if name not in self._given:
            raise KeyError(name)
        return self._read(name)


class Executor:
    def __init__(self, store: Store, profile: Profile, models: Models, stop: threading.Event) -> None:
        self.store, self.profile, self.models, self._stop = store, profile, models, stop
        self.weights = ""
        """The hash of the image model's weights, once they are loaded."""
        self.on_call: Callable[[str], None] = lambda purpose: None

    def check(self) -> None:
        if self._stop.is_set():
            raise Cancelled(f"Stopped. Go on with: panelwright resume {self.store.folder}")

    async def run(self, tool: Tool[Request, Result], request: Request) -> tuple[Result, bool]:
        """Returns the result, and whether it came from an earlier, identical call."""
        self.check()
        settings = self.profile.model_dump_json(exclude={"language": {"url", "timeout"}, "loop": True})
        key = hashlib.sha256(
            f"{tool.path}{request.model_dump_json()}{settings}{self.weights * tool.draws}".encode()
        ).hexdigest()
        if tool.remembered and (stored := self.store.recall(key)):
            return tool.result.model_validate_json(stored), True
        self.on_call(tool.purpose)
        given = set(files_in(request))
        bench = Bench(self.profile, self.models, _Files(given, self.store.read), self.check)
        result = await asyncio.wrap_future(_WORKER.submit(tool.run, bench, request))
        if tool.remembered:
            made = {name: bench.files[name] for name in files_in(result) if name not in given}
            self.store.checkpoint(key, result.model_dump_json(), made)
        return result, False
