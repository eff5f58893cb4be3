"""The worker on this machine. It is a process of its own, so models never hold up or bring down the API."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from panelwright.errors import Cancelled, PanelwrightError
from panelwright.service.workers.station import Show, Station, WorkerLost
from panelwright.tools.calls import Call, Check, Done

POLL_SECONDS = 0.1
EXIT_SECONDS = 3


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(0)


def _work(pipe: Connection) -> None:
    # Ctrl-C reaches the whole process group, and the service ends its worker in its own time.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # An orderly exit releases the semaphores that libraries hold, about which Python would otherwise warn.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if hasattr(os, "nice"):
        os.nice(5)
    threading.Thread(target=_die_with_parent, daemon=True).start()

    def check() -> None:
        if pipe.poll():
            raise Cancelled("Stopped.")

    station = Station()
    with suppress(EOFError, OSError):
        while True:
            match pipe.recv():
                case "profile":
                    pipe.send(station.suited_profile())
                case Call() as call, watched:
                    try:
                        pipe.send(station.perform(call, check, pipe.send if watched else None))
                    except PanelwrightError as error:
                        pipe.send(error)


class Child:
    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=[theirs], name="panelwright-worker", daemon=True)
        self._process.start()
        theirs.close()

    def is_ready(self) -> bool:
        return True

    def suited_profile(self) -> str:
        return str(self._ask("profile", lambda: None, None))

    def perform(self, call: Call, check: Check, show: Show | None) -> Done:
        done: Done = self._ask((call, show is not None), check, show)
        return done

    def close(self) -> None:
        self._process.terminate()
        self._process.join(EXIT_SECONDS)
        self._process.kill()
        self._process.join()

    def _ask(self, question: object, check: Callable[[], None], show: Show | None) -> Any:
        if not self._process.is_alive():
            self._start()
        try:
            self._pipe.send(question)
            while isinstance(answer := self._receive(check), bytes):
                if show:
                    show(answer)
        except (EOFError, OSError):
            self.close()
            raise WorkerLost(f"exit code {self._process.exitcode}") from None
        if isinstance(answer, PanelwrightError):
            raise answer
        return answer

    def _receive(self, check: Check) -> object:
        """Any message stops the call in hand. One that comes too late for that is passed over."""
        try:
            check()
            while not self._pipe.poll(POLL_SECONDS):
                check()
        except Cancelled:
            self._pipe.send("stop")
        return self._pipe.recv()
