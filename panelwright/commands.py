"""What each command does and prints."""

import json
import shlex
from argparse import Namespace
from dataclasses import fields

from panelwright.brief import Options
from panelwright.console import say, watching
from panelwright.errors import Mistake
from panelwright.formats import text
from panelwright.project import CONTACT_SHEET, Project


def _conclude(project: Project) -> None:
    say("", *text.summary(project.story, project.status))
    if (project.folder / CONTACT_SHEET).exists():
        say(f"Look at {project.folder / CONTACT_SHEET}")
    if project.status == "waiting":
        folder = shlex.quote(str(project.folder))
        say(f"Review the {project.story.gates[0]}. Give feedback, or go on with: panelwright resume {folder}")


def new(options: Namespace) -> None:
    options.references = dict(options.reference)
    if len(options.references) < len(options.reference):
        raise Mistake("--reference names someone twice. Give one picture for each name.")
    chosen = {field.name: getattr(options, field.name) for field in fields(Options)}
    project = Project.create(options.out, options.idea, plan=options.plan, **chosen)
    say(*(entry.text for entry in project.transcript()))
    with watching(project):
        project.run()
    _conclude(project)


def resume(options: Namespace) -> None:
    project = Project(options.folder)
    with watching(project):
        project.resume(options.llm, options.llm_url)
    _conclude(project)


def feedback(options: Namespace) -> int:
    project = Project(options.folder)
    with watching(project) as questions:
        acted = project.feedback(options.text)
    if not acted:
        say("The story is running. Your feedback joins it at its next step.")
    elif not questions:
        _conclude(project)
    return Mistake.exit_code if questions else 0


def audit(options: Namespace) -> None:
    project = Project(options.folder)
    with watching(project):
        project.audit()
    _conclude(project)


def repair(options: Namespace) -> None:
    project = Project(options.folder)
    with watching(project):
        project.repair()
    _conclude(project)


def undo(options: Namespace) -> None:
    project = Project(options.folder)
    say(f"Undid: {project.undo()}")
    _conclude(project)


def show(options: Namespace) -> None:
    _conclude(Project(options.folder))


def transcript(options: Namespace) -> None:
    entries = Project(options.folder).transcript()
    if options.json:
        print(json.dumps([entry.model_dump(mode="json") for entry in entries], indent=1))
    else:
        say(*text.transcript(entries))


def export(options: Namespace) -> None:
    Project(options.folder).export(options.file, replace=options.force)
    say(f"Wrote {options.file}")
