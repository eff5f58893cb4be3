"""Starts the service, and ends it so that the next start goes on from there."""

import gc
import importlib
import logging
import signal
import socket
from contextlib import ExitStack
from importlib.util import find_spec
from types import FrameType

import filelock
import uvicorn

from panelwright.errors import Busy, Mistake, RunFailed
from panelwright.service.app import application
from panelwright.service.core import Service
from panelwright.service.library import Library
from panelwright.service.settings import Settings, is_loopback
from panelwright.service.tracing import tracing
from panelwright.service.workers.child import Child
from panelwright.service.workers.station import Worker, WorkerLost


class _Server(uvicorn.Server):
    def __init__(self, service: Service) -> None:
        app = application(service)
        super().__init__(uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=5))
        self._service = service

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Event streams never end by themselves, and uvicorn waits for every answer to."""
        self._service.closing = True
        super().handle_exit(sig, frame)


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except OSError as error:
        raise Mistake(f"Cannot listen on {settings.host}: {error.strerror}. Choose another --port or --host.") from None
    # Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _workers(settings: Settings) -> list[Worker]:
    if settings.ray is None:
        return [Child()]
    if not find_spec("ray"):
        raise Mistake("--ray needs Ray. In Panelwright's folder, run: pip install '.[ray]'")
    from panelwright.service.workers.cluster import join

    return list(join(settings.ray, settings.workers))


def _profile(settings: Settings, worker: Worker) -> str:
    """It is the workers' hardware that counts, and this machine may have no GPU."""
    try:
        return settings.profile or worker.suited_profile()
    except WorkerLost as lost:
        raise RunFailed(f"A worker could not start ({lost}). Check that Panelwright is installed there.") from None


def run(settings: Settings) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    library = Library(settings.library)
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(library.private / "lock", blocking=False))
        except filelock.Timeout:
            raise Busy(f"{library.root} is being served already. Stop that server, or choose another.") from None
        listener = stack.enter_context(_listen(settings))
        stack.enter_context(tracing(settings.otlp))
        workers = _workers(settings)
        # Otherwise the first story would hold up every request while AutoGen is imported.
        importlib.import_module("panelwright.orchestrator")
        service = Service(settings, library, workers, _profile(settings, workers[0]))
        stack.callback(service.scheduler.close)
        server = _Server(service)
        # A full collection would walk every imported module, and stall the answers in hand for that long.
        gc.freeze()
        service.scheduler.recover()
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        print(f"Serving {library.root} with the {service.profile} profile. Stop with Ctrl-C.")
        if not is_loopback(settings.host):
            print("The token travels in the clear unless a proxy in front adds TLS.")
        print(f"The studio is at http://{host}:{listener.getsockname()[1]}/", flush=True)
        # uvicorn raises the signal again once it has stopped, which must not cut the closing short.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        server.run([listener])
