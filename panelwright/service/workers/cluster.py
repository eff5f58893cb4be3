"""Workers on a Ray cluster: one actor for each GPU. A call's files travel with it, so no disk is shared."""

import logging
import threading
from importlib.metadata import version
from typing import Any

import ray
from ray.exceptions import RayError

from panelwright.errors import Cancelled, Mistake, PanelwrightError, RunFailed
from panelwright.service.workers.station import Show, Station, WorkerGone, WorkerLost
from panelwright.tools.calls import Call, Check, Done
from panelwright.tools.catalogue import LOAD_PAINTER
from panelwright.tools.requests import Nothing

POLL_SECONDS = 0.25


class PanelwrightWorker:
    """The actor. One of its threads runs a call, while the other passes previews out and a stop in."""

    def __init__(self, release: str) -> None:
        self._station, self._release = Station(), release
        self._busy = threading.Lock()
        self._stopped = -1
        self._preview: bytes | None = None

    def suited_profile(self) -> str:
        return self._station.suited_profile()

    def perform(self, number: int, call: Call, watched: bool) -> Done | PanelwrightError:
        def check() -> None:
            if self._stopped >= number:
                raise Cancelled("Stopped.")

        with self._busy:
            self._preview = None
            try:
                self._check_alike(call, check)
                return self._station.perform(call, check, self._show if watched else None)
            except PanelwrightError as error:
                return error

    def poll(self, stop: int) -> bytes | None:
        preview, self._preview, self._stopped = self._preview, None, max(self._stopped, stop)
        return preview

    def _show(self, preview: bytes) -> None:
        self._preview = preview

    def _check_alike(self, call: Call, check: Check) -> None:
        """A concept that was learned on one worker would draw nonsense on another with other weights."""
        if (own := version("panelwright")) != self._release:
            raise RunFailed(f"A worker has Panelwright {own}, and the service {self._release}. Install one release.")
        if call.tool.draws and call.weights:
            loading = Call(LOAD_PAINTER, Nothing(), call.profile, call.read)
            if self._station.perform(loading, check, None).result.hash != call.weights:
                raise RunFailed(f"The workers have different copies of {call.profile.diffusion.model}. Give them one.")


class Actor:
    def __init__(self, **resources: Any) -> None:
        remote: Any = ray.remote(PanelwrightWorker)
        self._kind = remote.options(max_concurrency=2, scheduling_strategy="SPREAD", **resources)
        self._calls = 0
        self._start()

    def _start(self) -> None:
        self._actor = self._kind.remote(version("panelwright"))
        self._greeting, self._has_worked = self._actor.poll.remote(-1), False

    def is_ready(self) -> bool:
        return self._has_worked or bool(ray.wait([self._greeting], timeout=0)[0])

    def suited_profile(self) -> str:
        return str(self._wait(self._actor.suited_profile.remote(), lambda: None, None))

    def perform(self, call: Call, check: Check, show: Show | None) -> Done:
        if self._has_worked:
            self._wait(self._actor.poll.remote(-1), check, None, WorkerGone)
        self._calls += 1
        done = self._wait(self._actor.perform.remote(self._calls, call, show is not None), check, show)
        if isinstance(done, PanelwrightError):
            raise done
        assert isinstance(done, Done)
        return done

    def close(self) -> None:
        ray.kill(self._actor)

    def _wait(self, answer: Any, check: Check, show: Show | None, loss: type[WorkerLost] = WorkerLost) -> object:
        """Never blocks on the actor, so that a run can be stopped even if its node has fallen silent."""
        polled = None
        try:
            while not ray.wait([answer], timeout=POLL_SECONDS)[0]:
                check()
                if polled and ray.wait([polled], timeout=0)[0]:
                    preview, polled = ray.get(polled), None
                    if preview and show:
                        show(preview)
                polled = polled or (show and self._actor.poll.remote(-1))
            found, self._has_worked = ray.get(answer), True
            return found
        except Cancelled:
            self._actor.poll.remote(self._calls)
            raise
        except RayError as error:
            self.close()
            self._start()
            raise loss(type(error).__name__) from None


def join(address: str, count: int | None) -> list[Actor]:
    """The actors end with this process, however it ends."""
    try:
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise Mistake(f"Cannot join the Ray cluster at {address}: {error} Check it with: ray status") from None
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]  # type: ignore[no-untyped-call]
    gpus, cores = (int(sum(node.get(kind, 0) for node in nodes)) for kind in ("GPU", "CPU"))
    count = count or gpus or len(nodes)
    if not 0 < count <= (gpus or cores):
        raise Mistake(f"The cluster has {gpus} GPUs and {cores} cores, too few for {count or 'any'} workers.")
    # Every worker has the same number of threads, on which a CPU's exact pictures depend.
    threads = max(1, int(min(node["CPU"] for node in nodes)) // -(-count // len(nodes)))
    return [Actor(num_gpus=1, num_cpus=1) if gpus else Actor(num_cpus=threads) for _ in range(count)]
