"""The worker's end of a tool call, wherever that worker is."""

import io
import logging
import time
from collections.abc import Callable
from typing import Protocol

from PIL import Image

from panelwright.errors import PanelwrightError, RunFailed
from panelwright.tools.calls import Call, Check, Done
from panelwright.tools.models import Models

Show = Callable[[bytes], None]
PREVIEW_SIDE = 320
PREVIEW_SECONDS = 0.5
PREVIEW_SHARE = 0.05
"""Of a call's time, at most, goes on decoding previews."""


class WorkerLost(Exception):
    """The worker died during a call. Another takes its place."""


class WorkerGone(WorkerLost):
    """It had died before the call, which is therefore not to blame."""


class Worker(Protocol):
    """The service's end. One thread uses it at a time."""

    def is_ready(self) -> bool:
        """False while it waits for a machine to run on."""

    def suited_profile(self) -> str: ...

    def perform(self, call: Call, check: Check, show: Show | None) -> Done: ...

    def close(self) -> None: ...


class Station:
    """Keeps models loaded between calls, and nothing else."""

    def __init__(self) -> None:
        self._models: Models | None = None

    @staticmethod
    def suited_profile() -> str:
        from panelwright.tools.device import default_profile

        return default_profile()[0]

    def perform(self, call: Call, check: Check, show: Show | None) -> Done:
        """Raises only the project's own errors, which the service can unpickle without importing torch."""
        self._models = self._models or Models(call.profile.memory_gb)
        try:
            return call.run(self._models, check, _Previews(show)) if show else call.run(self._models, check)
        except PanelwrightError:
            raise
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", call.tool.name)
            raise RunFailed(f"A worker failed while {call.tool.purpose}: {type(error).__name__}: {error}") from None


class _Previews:
    def __init__(self, show: Show) -> None:
        self._show, self._due = show, 0.0

    def __call__(self, decode: Callable[[], Image.Image]) -> None:
        if (began := time.monotonic()) < self._due:
            return
        picture, jpeg = decode(), io.BytesIO()
        picture.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
        picture.save(jpeg, "JPEG", quality=70)
        self._show(jpeg.getvalue())
        self._due = began + max(PREVIEW_SECONDS, (time.monotonic() - began) / PREVIEW_SHARE)
