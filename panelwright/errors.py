"""One root for everything that a caller should catch. Each message names the cause and the cure."""

import os
import shlex
import subprocess
from pathlib import Path


def shell_word(path: Path) -> str:
    """A path as it must be typed in a command that a message suggests."""
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))


class PanelwrightError(Exception):
    exit_code = 1
    cost: float | None = None
    """Dollars that the tool call which it ended had run up, if that is known."""


class Mistake(PanelwrightError):
    """The caller asked for something that cannot be done."""

    exit_code = 2


class Busy(Mistake):
    """Another process is writing to the project."""


class RunFailed(PanelwrightError):
    """The request was sound, but a model, a server or the machine let it down."""


class Flagged(RunFailed):
    """A picture did not pass the screen for sexual content, and was thrown away."""


class Cancelled(PanelwrightError):
    """The run was stopped on request, and can be resumed."""

    exit_code = 130
