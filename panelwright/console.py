"""The terminal: notes typed in, progress, and Ctrl-C."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from panelwright.errors import Mistake
from panelwright.formats.text import agent_name, printable
from panelwright.progress import Progress
from panelwright.project import Project


def say(*lines: str) -> None:
    print(printable("\n".join(lines)), flush=True)


def notes() -> Iterator[str]:
    """The lines that are typed or piped in, until the input ends."""
    if typed := sys.stdin.isatty():
        say("Give one note to a line. Ctrl-C leaves.")
    try:
        while True:
            if note := input("> " * typed).strip("\ufeff \t\r"):
                yield note
    except EOFError:
        return
    except UnicodeDecodeError as error:
        raise Mistake(f"The notes are not in {error.encoding}, which this terminal reads. Save them so.") from None


def _time_left(seconds: float) -> str:
    return (
        f"about {round(seconds / 60)} min left" if seconds >= 90 else f"about {max(5, round(seconds / 5) * 5)} s left"
    )


@contextmanager
def watching(project: Project) -> Iterator[list[str]]:
    """Shows a run's progress, and yields the questions that it asks. A second Ctrl-C does not wait for the step."""
    questions: list[str] = []
    spinner, activity, due = Spinner("dots"), "Starting", 0.0

    def report(progress: Progress) -> None:
        nonlocal activity, due
        due = progress.seconds_left and time.monotonic() + progress.seconds_left
        if progress.kind == "working":
            activity = f"{agent_name(progress.agent)}: {progress.text}"
            return
        questions.extend([progress.text] * (progress.kind == "question"))
        left = f"[{_time_left(progress.seconds_left)}] " * (progress.seconds_left > 0 and not live.console.is_terminal)
        say(f"{left}{agent_name(progress.agent)}: " + progress.text.replace("\n", "\n    "))

    def status() -> Spinner:
        spinner.update(text=Text(activity + (f" ({_time_left(due - time.monotonic())})" if due else "")))
        return spinner

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        project.stop()

    project.on_progress = report
    handlers = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with Live(console=Console(), get_renderable=status, transient=True, refresh_per_second=4) as live:
            yield questions
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
