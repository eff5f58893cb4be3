import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image
from pydantic import ValidationError

from panelwright import Busy, Mistake, Project, RunFailed, changes
from panelwright.memory.sheets import Concept


def test_a_second_writer_is_turned_away_but_its_feedback_is_kept(project):
    other = Project(project.folder)
    with project.store.writing():
        with pytest.raises(Busy):
            other.resume()
        assert other.feedback("lock panel 1") is False
    project.resume()
    assert project.story.panels[0].locked


def test_changes_are_undone_one_at_a_time(project):
    first = project.story
    project.feedback("delete panel 2")
    second = project.story
    project.feedback('caption panel 1 "Hello."')
    assert [(panel.id, panel.text) for panel in project.story.panels] == [("p1", "Hello."), ("p3", "Off they ran!")]
    project.undo()
    assert project.story == second
    project.undo()
    assert (project.story, project.status) == (first, "done")
    with pytest.raises(Mistake, match="no change to undo"):
        project.undo()


def test_a_damaged_picture_is_named(project, tmp_path):
    (project.folder / project.story.panels[0].delivered).write_bytes(b"oops")
    with pytest.raises(RunFailed, match=project.story.panels[0].delivered):
        project.export(tmp_path / "sheet.png")


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_a_project_stored_in_a_released_format_opens_whole_and_can_be_changed(name, tmp_path, models):
    project = Project(shutil.copytree(Path(__file__).parent / "projects" / name, tmp_path / "p"), models)
    [stored] = json.loads((project.folder / "storyboard.json").read_text())["panels"]
    assert project.story.panels[0].delivered == stored["image"]
    assert {
        key: project.storyboard()["panels"][0][key] for key in ("text", "characters", "findings")
    }.items() <= stored.items()
    project.edit(changes.Relight(light="sunset"))
    project.undo()
    assert project.story.panels[0].delivered == stored["image"]
    project.feedback("redo panel 1")
    assert project.status == "done"
    redrawn = project.story.panels[0].delivered
    assert redrawn != stored["image"]
    assert Image.open(project.folder / redrawn).size == Image.open(project.folder / stored["image"]).size


def test_a_newer_format_is_refused(project):
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(Mistake, match="has format 99"):
        Project(project.folder)


def test_a_project_cannot_name_a_file_outside_its_folder():
    with pytest.raises(ValidationError):
        Concept(file="pictures/../../secret.png", weights="")


def test_a_reference_photograph_is_stored_upright_and_without_its_metadata(plan, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Where I live"
    Image.radial_gradient("L").resize((60, 40)).save(tmp_path / "mina.jpg", exif=exif)
    project = Project.create(tmp_path / "p", plan=plan, profile="pocket", references={"Mina": tmp_path / "mina.jpg"})
    stored = project.folder / project.story.brief.references["Mina"].pictures[0]
    assert Image.open(stored).size == (40, 60)
    assert b"Where I live" not in stored.read_bytes()
