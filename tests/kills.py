"""Kills a run, an edit or an export at random moments, and checks that nothing was lost.

    OMP_NUM_THREADS=1 python -m tests.kills 100

Every step runs in a fork of this process, which has loaded the tiny models once and started no thread.
"""

import importlib
import json
import multiprocessing
import pkgutil
import random
import shutil
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

import pypdfium2

import panelwright
from panelwright import Project, changes, doctor
from panelwright.configs.profile import read_setup
from panelwright.tools.bench import Bench
from panelwright.tools.language.ask import chat
from panelwright.tools.models import Models
from panelwright.tools.readiness import load_painter
from panelwright.tools.requests import Nothing
from tests import tiny
from tests.conftest import PLAN

FORK = multiprocessing.get_context("fork")
EDIT = changes.Dress(who="Mina", trait="green dress"), changes.Relight(light="night", panels=(2,))
EXPORTS = "book.pdf", "book.epub", "whole.zip"


def calls(project):
    return project.store.query("SELECT count(*) FROM calls")[0][0]


def outcome(project):
    """The pictures are named by their content, so equal storyboards have equal pictures."""
    return {"board": json.loads((project.folder / "storyboard.json").read_text()), "calls": calls(project)}


class Workshop:
    def __init__(self, root):
        self.root, self.models = root, Models()
        self.profile = tiny.profile(root, "sd15")
        with Path(self.profile).open("a") as profile:
            profile.write("tries = 1")
        for module in pkgutil.walk_packages(panelwright.__path__, "panelwright."):
            if module.name.startswith(("panelwright.orchestrator", "panelwright.tools", "panelwright.formats")):
                importlib.import_module(module.name)
        bench = Bench(read_setup(self.profile).profile(), self.models)
        load_painter(bench, Nothing())
        chat(bench, "reader")

    def fork(self, work, *arguments, kill_after=None):
        process = FORK.Process(target=work, args=arguments)
        process.start()
        process.join(kill_after or 600)
        process.kill()
        process.join()
        return process.exitcode


class Trials(Workshop):
    def __init__(self, root):
        super().__init__(root)
        self.folder = root / "work/story"
        (root / "plan.json").write_text(json.dumps(PLAN | {"Story": PLAN["Story"][:2]}))
        self.seconds, self.unbroken = {}, {}
        for phase in ("run", "edit", "export"):
            self.reset(phase)
            began = time.monotonic()
            assert self.fork(getattr(self, phase)) == 0
            self.seconds[phase], self.unbroken[phase] = time.monotonic() - began, outcome(Project(self.folder))
            shutil.copytree(self.folder, root / f"after-{phase}")
        assert self.unbroken["run"]["board"] != self.unbroken["edit"]["board"]

    def reset(self, phase):
        shutil.rmtree(self.folder.parent, ignore_errors=True)
        if phase != "run":
            shutil.copytree(self.root / ("after-run" if phase == "edit" else "after-edit"), self.folder)
            for name in EXPORTS:
                (self.folder.parent / name).write_text("the old file")

    def run(self):
        Project.create(self.folder, plan=self.root / "plan.json", profile=self.profile, models=self.models).run()

    def edit(self):
        Project(self.folder, self.models).edit(*EDIT)

    def export(self):
        for name in EXPORTS:
            Project(self.folder).export(self.folder.parent / name, replace=True)

    def check_exports(self, finished):
        for path in (self.folder.parent / name for name in EXPORTS):
            if finished or path.read_bytes() != b"the old file":
                whole = (
                    len(pypdfium2.PdfDocument(path)) == 3
                    if path.suffix == ".pdf"
                    else not zipfile.ZipFile(path).testzip()
                )
                assert whole, path

    def recover(self, phase):
        if not (
            self.folder / "project.sqlite"
        ).exists():  # killed before there was a project: the command is given again
            self.run()
        project = Project(self.folder, self.models)
        assert not [check for check in doctor.project(self.folder) if check.state == "fault"]
        finished, read = calls(project), len(project.transcript())
        if phase == "edit" and not project.store.query("SELECT * FROM inbox"):  # likewise
            self.edit()
        project.resume()
        made = [entry for entry in project.transcript()[read:] if entry.kind == "call" and not entry.reused]
        assert finished + len(made) == self.unbroken[phase]["calls"], "finished work was done again"
        assert outcome(project) == self.unbroken[phase]
        if phase == "export":
            self.check_exports(finished=False)
            self.export()
            self.check_exports(finished=True)

    def kill(self, phase, chance):
        """Only a kill that comes before the work has ended counts."""
        while True:
            self.reset(phase)
            moment = chance.uniform(0.001, self.seconds[phase])
            if code := self.fork(getattr(self, phase), kill_after=moment):
                return code == -9 and self.fork(self.recover, phase) == 0, moment


def main(count, seed=0):
    chance, survived = random.Random(seed), Counter()
    with tempfile.TemporaryDirectory() as root:
        trials = Trials(Path(root))
        for number in range(count):
            phase = ("run", "edit", "export", "run", "edit")[number % 5]
            whole, moment = trials.kill(phase, chance)
            survived[phase] += whole
            print(f"{phase} killed at {moment:.2f} of {trials.seconds[phase]:.2f} s: {'whole' if whole else 'LOST'}")
    print(f"{survived.total()} of {count} whole: {dict(survived)}")
    return survived.total() != count


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
