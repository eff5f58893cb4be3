"""Times each feature through each interface, on a short story and a long one: `python -m benchmarks.features OUT 3 60`.

The command line pays for a new process each time. Python and the server have their models loaded already.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.plans import plan
from benchmarks.runs import planned, run
from benchmarks.serving import PATIENCE, Server, until
from panelwright import Project
from panelwright.tools.models import Models

Features = dict[str, Callable[[], object]]
FEEDBACK = "redo panel 2"


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _long_plan(panels: int) -> dict[str, Any]:
    story = plan(0)[0]
    return story | {"Story": [story["Story"][number % 6] for number in range(panels)]}


def _python(folder: Path, models: Models) -> Features:
    project = Project(folder, models)
    return {
        "show": lambda: Project(folder, models).storyboard(),
        "transcript": project.transcript,
        "redraw a panel": lambda: project.feedback(FEEDBACK),
        "undo": project.undo,
        "audit": project.audit,
        "export a PDF": lambda: project.export(folder / "book.pdf"),
        "fork": lambda: project.fork(folder / "fork"),
    }


def _command_line(folder: Path) -> Features:
    def command(name: str, *rest: str | Path) -> Callable[[], object]:
        words = [sys.executable, "-m", "panelwright", name, folder, *rest]
        return lambda: subprocess.run(words, check=True, capture_output=True)

    return {
        "show": command("show"),
        "transcript": command("transcript"),
        "redraw a panel": command("feedback", FEEDBACK),
        "undo": command("undo"),
        "audit": command("audit"),
        "export a PDF": command("export", folder / "book.pdf"),
        "fork": command("fork", folder / "fork"),
    }


def _further_note(folder: Path) -> Features:
    """In a `feedback` command that has taken one note already."""
    words = [sys.executable, "-m", "panelwright", "feedback", str(folder)]
    process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def note() -> None:
        print(FEEDBACK, file=process.stdin, flush=True)
        next(line for line in process.stdout or () if line.startswith("Look at"))

    note()
    return {"redraw a panel": note, "leave": process.communicate}


def _http(server: Server, name: str) -> Features:
    def asking(path: str, **body: str) -> Callable[[], object]:
        return lambda: (server.post(f"{name}/{path}", **body), server.settled(name))

    return {
        "show": lambda: server.get(name),
        "transcript": lambda: server.get(f"{name}/transcript"),
        "redraw a panel": asking("feedback", text=FEEDBACK),
        "undo": asking("undo"),
        "audit": asking("audit"),
        "export a PDF": lambda: server.http.get(f"/api/projects/{name}/export.pdf").raise_for_status(),
        "fork": lambda: server.post(f"{name}/fork"),
    }


def _studio(page: Page, server: Server, name: str) -> Features:
    """Its other features are the server's own."""

    def opened(tab: str, part: str) -> None:
        page.goto(f"/#/{name}/{tab}")
        expect(page.locator(part).first).to_be_visible()

    def redraw() -> None:
        opened("board", ".panel img")
        before = server.get(name)["storyboard"]["panels"][1]["image"]
        page.get_by_label("Feedback", exact=True).fill(FEEDBACK)
        page.keyboard.press("Enter")
        until(lambda: server.get(name)["storyboard"]["panels"][1]["image"] != before)
        after = server.settled(name)["storyboard"]["panels"][1]["image"]
        expect(page.locator(f'.panel img[src*="{Path(after).stem}"]')).to_be_visible()

    return {
        "show": lambda: opened("board", ".panel img"),
        "transcript": lambda: opened("transcript", ".turn"),
        "redraw a panel": redraw,
    }


def _report(panels: int, interface: str, features: Features) -> None:
    print(panels, interface, ", ".join(f"{name} {_seconds(work):.2f}" for name, work in features.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("panels", type=int, nargs="+")
    options, models = parser.parse_args(), Models()
    out, library = options.out, options.out / "library"
    shutil.rmtree(library, ignore_errors=True)
    library.mkdir(parents=True)
    for panels in options.panels:
        project = planned(out / str(panels), _long_plan(panels), models, profile="pocket")
        copy = library / f"python-{panels}"
        _report(panels, "Python", {"draw": partial(run, project)})
        _report(panels, "Python", _python(shutil.copytree(project.folder, copy), models))
    expect.set_options(timeout=1000 * PATIENCE)
    with Server(library, "--profile", "pocket") as server, sync_playwright() as playwright:
        _http(server, shutil.copytree(out / str(options.panels[0]), library / "warm-up").name)["redraw a panel"]()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(base_url=server.url)
        for panels in options.panels:
            own = {
                name: shutil.copytree(out / str(panels), library / f"{name}-{panels}")
                for name in ("command", "notes", "http", "studio")
            }
            _report(panels, "command line", _command_line(own["command"]))
            _report(panels, "command line, a further note", _further_note(own["notes"]))
            _report(panels, "HTTP", _http(server, own["http"].name))
            _report(panels, "studio", _studio(page, server, own["studio"].name))


if __name__ == "__main__":
    main()
