"""A real `panelwright serve` on a free port, for the benchmark and the tests."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import psutil

Found = TypeVar("Found")
PATIENCE = 600
AT_WORK = ("queued", "running")


def until(look: Callable[[], Found | None]) -> Found:
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.1)
    return found


class Server:
    def __init__(self, library: Path, *options: str, environment: Mapping[str, str] | None = None) -> None:
        self.library, self.log = library, library.with_suffix(".log")
        command = [sys.executable, "-m", "panelwright", "serve", "--library", str(library), "--port", "0", *options]
        with self.log.open("w") as log:
            self.process = psutil.Popen(
                command, stdout=log, stderr=subprocess.STDOUT, env={**os.environ, **(environment or {})}
            )
        self.url = until(self._address)
        self.http = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False)

    def _address(self) -> str | None:
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text())
        said = re.search(r"The studio is at (\S+)/\n", self.log.read_text())
        return said[1] if said else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()
        with suppress(psutil.NoSuchProcess):
            self.process.terminate()
            self.process.wait(PATIENCE)

    def get(self, path: str, **query: Any) -> Any:
        return self.http.get(f"/api/projects/{path}", params=query).raise_for_status().json()

    def post(self, path: str, **body: Any) -> Any:
        answer = self.http.post(f"/api/projects/{path}".rstrip("/"), json=body)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def upload(self, name: str, content: bytes) -> str:
        return str(self.http.post("/api/uploads", files={"file": (name, content)}).raise_for_status().json()["id"])

    def create(self, plan: Mapping[str, Any], **options: Any) -> str:
        return str(self.post("", source=self.upload("plan.json", json.dumps(plan).encode()), **options)["name"])

    def settled(self, name: str) -> Any:
        """The project, once nothing more will happen to it unasked."""
        return until(lambda: (now := self.get(name))["state"] not in AT_WORK and not now["pending"] and now)

    def events(self, name: str, headers: Mapping[str, str] | None = None, **query: Any) -> Iterator[dict[str, Any]]:
        with self.http.stream("GET", f"/api/projects/{name}/events", params=query, headers=headers) as stream:
            event: dict[str, Any] = {}
            for line in stream.raise_for_status().iter_lines():
                field, _, value = line.partition(": ")
                if field:
                    event[field] = json.loads(value) if field == "data" else value
                elif event:
                    yield event
                    event = {}

    def metric(self, name: str) -> float:
        """Summed over its labels."""
        text = self.http.get("/metrics").text
        return sum(map(float, re.findall(rf"^{re.escape(name)}(?:{{.*}})? (\S+)$", text, re.MULTILINE)))

    def worker(self) -> psutil.Process:
        return next(child for child in self.process.children() if "--multiprocessing-fork" in child.cmdline())
