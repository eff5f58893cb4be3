"""What each command does and prints."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import partial

from panelwright.brief import Options
from panelwright.console import notes, say, watching
from panelwright.edit_command import read_change
from panelwright.errors import Mistake, shell_word
from panelwright.formats import archive, text
from panelwright.formats.exports.settings import Settings
from panelwright.project import AUDIT_PAGE, CONTACT_SHEET, Project


def _conclude(project: Project) -> None:
    say("", *text.summary(project.story, project.status))
    if (account := project.account) and (cap := account.cap) is not None:
        say(f"Spent about ${account.spent:.2f}, of a cap of ${cap:.2f}.")
    if (project.folder / CONTACT_SHEET).exists():
        say(f"Look at {project.folder / CONTACT_SHEET}")
    if project.status == "waiting":
        folder = shell_word(project.folder)
        say(f"Review the {project.story.gates[0]}. Give feedback, or go on with: panelwright resume {folder}")


def _run(project: Project, work: Callable[[Project], bool | None]) -> int:
    """Returns how many questions were asked. `work` returns False if it has left the matter to another process."""
    with watching(project) as questions:
        acted = work(project)
    if acted is False:
        say("The story is running. Your feedback joins it at its next step.")
    elif not questions or project.transcript()[-1].kind != "question":
        _conclude(project)
    return len(questions)


def _begin(project: Project) -> None:
    say(*(entry.text for entry in project.transcript()))
    _run(project, Project.run)


def _by_name(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    return {name: [value for other, value in pairs if other == name] for name, _ in pairs}


def _one_each(option: str, pairs: list[tuple[str, str]]) -> dict[str, str]:
    if len(dict(pairs)) < len(pairs):
        raise Mistake(f"--{option} names someone twice. Give one for each name.")
    return dict(pairs)


def new(options: Namespace) -> None:
    options.references, options.image_prompts = _by_name(options.reference), _by_name(options.image_prompt)
    options.loras, options.triggers = _one_each("lora", options.lora), _one_each("trigger", options.trigger)
    chosen = {field.name: getattr(options, field.name) for field in fields(Options)}
    _begin(Project.create(options.out, options.idea, plan=options.plan, **chosen))


def promote(options: Namespace) -> None:
    chosen = {name: getattr(options, name) for name in ("style", "llm", "llm_url", "spend", "review")}
    _begin(Project(options.folder).promote(options.new, options.profile, **chosen))


def resume(options: Namespace) -> None:
    _run(Project(options.folder), lambda project: project.resume(options.llm, options.llm_url, options.spend))


def feedback(options: Namespace) -> int:
    project, asked = Project(options.folder), 0
    for note in notes() if options.text is None else [options.text]:
        asked = _run(project, partial(Project.feedback, text=note))
        # A file's next line was not written as the answer.
        if asked and options.text is None and not sys.stdin.isatty():
            break
    return Mistake.exit_code if asked else 0


def edit(options: Namespace) -> int:
    change = read_change(options.change)
    return Mistake.exit_code if _run(Project(options.folder), lambda project: project.edit(change)) else 0


def revise(options: Namespace) -> None:
    project = Project(options.folder)
    say(project.revise(options.file, options.panels))
    _run(project, Project.run)


def unpack(options: Namespace) -> None:
    archive.unpack(options.file, options.out)
    project = Project(options.out)
    project.export(project.folder / CONTACT_SHEET)
    _conclude(project)


def doctor(options: Namespace) -> int:
    from panelwright.doctor import TRIAL, Check, drawn, machine, project

    def sound(checks: Iterable[Check]) -> bool:
        states = []
        for check in checks:
            say(f"{check.state:6}{check.text}")
            states.append(check.state)
        return "fault" not in states

    if options.folder and options.draw:
        raise Mistake("--draw makes a story of its own. Leave out the project.")
    well = sound(project(options.folder) if options.folder else machine(options.profile))
    if well and options.draw:
        _begin(trial := Project.create(options.draw, plan=TRIAL, profile=options.profile))
        well = sound(drawn(trial.store))
    return 0 if well else 1


def audit(options: Namespace) -> None:
    _run(Project(options.folder), Project.audit)
    say(f"Each finding is shown in {options.folder / AUDIT_PAGE}")


def evaluate(options: Namespace) -> None:
    from panelwright import evaluation

    report = evaluation.evaluate(options.folders, options.metrics)
    print(report.model_dump_json(indent=1)) if options.json else say(*report.lines())


def serve(options: Namespace) -> None:
    from panelwright import service

    service.serve(options)


def repair(options: Namespace) -> None:
    _run(Project(options.folder), Project.repair)


def versions(options: Namespace) -> None:
    say(*(f"{version.number}. {version.name}" for version in Project(options.folder).versions()))


def fork(options: Namespace) -> None:
    _conclude(Project(options.folder).fork(options.new, options.version))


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
    settings = {name: getattr(options, name) for name in Settings.model_fields}
    say(*Project(options.folder).export(options.file, replace=options.force, **settings), f"Wrote {options.file}")
