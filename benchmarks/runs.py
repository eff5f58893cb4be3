"""Runs benchmark stories in stages, so that arms which differ only late share what comes before."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from panelwright import Project
from panelwright.agents.turns import Assignment, Task, agenda
from panelwright.errors import Cancelled
from panelwright.memory.records import Entry
from panelwright.tools.models import Models


def planned(folder: Path, plan: dict[str, Any], models: Models, **options: Any) -> Project:
    """The project in `folder`, made from the plan if it is not there yet."""
    if not folder.exists():
        folder.with_suffix(".json").write_text(json.dumps(plan))
        Project.create(folder, plan=folder.with_suffix(".json"), **options)
    return Project(folder, models)


def branched(parent: Project, folder: Path, changes: dict[str, Any]) -> None:
    """Makes a copy that goes on under other settings. Its loop is open again, at the round that it reached."""
    draft, story = folder.with_name(f"{folder.name}.draft"), parent.story
    shutil.copytree(parent.folder, draft, dirs_exist_ok=True)
    brief = story.brief.but(setup=story.brief.setup.changed(changes))
    entry = Entry(agent="user", kind="decision", text=f"Changed the settings: {changes}")
    Project(draft).store.commit(story.but(brief=brief, loop=story.loop.but(closed=False)), entry)
    draft.rename(folder)


def run(project: Project, until: tuple[Task, ...] = ()) -> Project:
    """Stops before the first of these tasks."""

    def reached() -> bool:
        turn = next(agenda(project.story, project.story.brief.setup.profile()), None)
        return turn is None or (isinstance(turn, Assignment) and turn.task in until)

    project.on_progress = lambda progress: project.stop() if until and reached() else None
    if not reached():
        with suppress(Cancelled):
            project.run()
    return project
