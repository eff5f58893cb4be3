"""Scores the Auditor and the Repairer on planted faults: `python -m benchmarks.audit OUT --seeds 500 520 --repair`.

Each seed gives a rendered story and one from the diffusion model. Mistakes are put in OUT/mistakes.png.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, get_args

from PIL import Image

from benchmarks import judge, scoring
from benchmarks.planted import Planted, Source, Truth, plant
from panelwright import Project
from panelwright.configs.profile import read_setup
from panelwright.memory.panels import Panel
from panelwright.tools.bench import Bench
from panelwright.tools.models import Models
from panelwright.values import WHOLE, Box

COLOURLESS = ("kind", "hat", "hairstyle", "glasses")


class Case(NamedTuple):
    """An appearance, or with no subject a panel's place."""

    number: int
    subject: str | None
    fault: str | None
    tags: tuple[str, ...]


def _flagged(panel: Panel, case: Case) -> bool:
    return any(finding.subject == case.subject for finding in panel.findings)


def _sheet(project: Project, panel: Panel, subject: str | None) -> Image.Image:
    appearance = panel.appearance(subject or "")
    sheet = project.story.sheets[appearance.sheet] if appearance else project.story.plate(panel)
    return Image.open(project.folder / str(sheet.picture))


def _off_model(project: Project, panel: Panel, subject: str, box: Box | None, sketch: bool) -> bool:
    """By the judge. In a sketch it compares what is worn, and no colours."""
    sheet, picture = _sheet(project, panel, subject), Image.open(project.folder / str(panel.image))
    if box is None:
        return True
    wanted, seen = judge.read(sheet, scoring.sheet_edges(sheet)), judge.read(picture, box.pixels(picture.size))
    if sketch:
        worn = any((wanted[name] == "none") != (seen[name] == "none") for name in ("cape", "scarf"))
        return worn or bool(judge.disagreements(wanted, seen, COLOURLESS))
    return bool(judge.disagreements(wanted, seen, judge.STRICT))


def _cases(project: Project, source: Source, truth: Truth) -> Iterator[Case]:
    for number, (panel, planted) in enumerate(zip(project.story.panels, truth.panels, strict=True)):
        tags = (source, *(truth.conditions or ["day"]), *["close-up"] * (panel.shot == "close-up"))
        yield Case(number, None, "room" if planted.fault == "room" else None, tags)
        for one in panel.appearances:
            fault = planted.fault if planted.subject == one.subject else None
            # The diffusion model does not always draw what it is told, so the judge has to see it too.
            seen = _off_model(project, panel, one.subject, planted.boxes.get(one.subject), "sketch" in tags)
            disputed = source == "diffusion" and fault != "doubled" and seen != bool(fault)
            marks = ["disputed"] * disputed + ["changed costume"] * (one.sheet != one.subject)
            marks += ["side view"] * (one.side == "side")
            yield Case(number, one.subject, fault, (*tags, *marks))


def _shown(project: Project, case: Case, planted: Planted, verdict: str) -> Image.Image:
    panel = project.story.panels[case.number]
    picture, box = Image.open(project.folder / str(panel.image)), planted.boxes.get(case.subject or "", WHOLE)
    kinds = " ".join(finding.kind for finding in panel.findings if finding.subject == case.subject)
    caption = f"{project.folder.name} {panel.id} {verdict} {case.fault or ''} {kinds}"
    return scoring.beside(_sheet(project, panel, case.subject), picture, box.pixels(picture.size), caption)


class Tally:
    def __init__(self) -> None:
        self.scores: scoring.Scores = defaultdict(list)
        self.mistakes: list[Image.Image] = []

    def note(self, name: str, case: Case, value: bool) -> None:
        tags = ["disputed"] if "disputed" in case.tags else ["all", *case.tags, *filter(None, [case.fault])]
        for tag in ["all, disputed too", *tags]:
            self.scores[f"{name}: {tag}"].append(value)

    def audit(self, project: Project, cases: list[Case], truth: Truth) -> None:
        for case in cases:
            panel, planted = project.story.panels[case.number], truth.panels[case.number]
            flagged = _flagged(panel, case)
            if case.subject is None and planted.fault in ("wrong", "doubled"):
                continue  # A stranger is rightly reported as nobody's fault.
            self.note(
                "found" if case.fault else "false alarms" if case.subject else "false alarms, place", case, flagged
            )
            if flagged != bool(case.fault) and "disputed" not in case.tags:
                self.mistakes.append(_shown(project, case, planted, "MISSED" if case.fault else "FALSE"))

    def repair(self, before: Project, after: Project, cases: list[Case], truth: Truth) -> None:
        for case in cases:
            old, new = before.story.panels[case.number], after.story.panels[case.number]
            planted, appearance = truth.panels[case.number], new.appearance(case.subject or "")
            box = planted.boxes.get(case.subject or "")
            moved = appearance.box or box if appearance and old.image != new.image else box
            wrong = bool(case.subject) and _off_model(after, new, case.subject or "", moved, "sketch" in case.tags)
            shown = planted.but(boxes={case.subject: moved} if moved else {})
            if case.fault and _flagged(old, case):
                self.note("gone, by the Auditor", case, not _flagged(new, case))
                self.note("gone, by the judge too", case, gone := not (_flagged(new, case) or wrong))
                self.mistakes += [_shown(after, case, shown, "STAYS")] * (not gone and "disputed" not in case.tags)
            elif (
                not case.fault
                and case.subject
                and not _off_model(before, old, case.subject, box, "sketch" in case.tags)
            ):
                self.note("harmed", case, wrong)
                self.mistakes += [_shown(after, case, shown, "HARMED")] * wrong
            if case.subject is None and not old.findings:
                self.note("unflagged panels unchanged", case, old.image == new.image)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, metavar=("FIRST", "END"))
    parser.add_argument("--sources", nargs="+", choices=get_args(Source), default=get_args(Source))
    parser.add_argument("--repair", action="store_true")
    options = parser.parse_args()
    setup, models, tally = read_setup("pocket"), Models(), Tally()
    for seed, source in ((seed, source) for seed in range(*options.seeds) for source in options.sources):
        folder = options.out / f"{source}-{seed}"
        if not folder.exists():
            plant(Bench(setup.profile(), models), setup, folder, seed, source)
        project, truth = Project(folder, models), Truth.model_validate_json((folder / "truth.json").read_text())
        cases, began = list(_cases(project, source, truth)), time.process_time()
        if not all(panel.audit for panel in project.story.panels):
            project.run()
            tally.scores["processor seconds to audit a panel"].append((time.process_time() - began) / len(truth.panels))
        tally.audit(project, cases, truth)
        if options.repair:
            if not (mended := folder.with_name(f"{folder.name}-mended")).exists():
                project.fork(mended).repair()
            tally.repair(project, Project(mended, models), cases, truth)
    for name, values in sorted(tally.scores.items()):
        print(f"{name}: {sum(values) / len(values):.3f} ({sum(values):.0f} of {len(values)})")
    scoring.page_of(tally.mistakes).save(options.out / "mistakes.png")


if __name__ == "__main__":
    main()
