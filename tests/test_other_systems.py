"""What Windows and macOS do differently, acted out on whichever system runs the tests."""

import io
from pathlib import Path, PureWindowsPath

import pytest

from panelwright import Busy, Project, changes
from panelwright.memory.disk import write_atomically
from panelwright.memory.store import Store
from panelwright.service.library import Library
from panelwright.service.uploads import Uploads


def test_a_write_waits_for_a_reader_to_close_the_old_file(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError()] * 2

    def grudging(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", grudging)
    write_atomically(tmp_path / "storyboard.json", b"new")
    assert (tmp_path / "storyboard.json").read_bytes() == b"new"


def test_a_project_is_deleted_where_a_locked_folder_cannot_move(plan, tmp_path, monkeypatch):
    Project.create(tmp_path / "story", plan=plan, profile="pocket")
    rename = Path.rename

    def unless_locked(folder, target):
        try:
            with Store(folder).writing():
                pass
        except Busy:
            raise PermissionError from None
        return rename(folder, target)

    monkeypatch.setattr(Path, "rename", unless_locked)
    Library(tmp_path).delete("story")
    assert [one.name for one in Library(tmp_path).projects(deleted=True)] == ["story"]


def test_a_folder_that_finder_has_shown_is_still_empty_and_a_waiting_picture_keeps_its_name(plan, tmp_path):
    (tmp_path / ".DS_Store").write_bytes(b"Bud1")
    store = Project.create(tmp_path, plan=plan, profile="pocket").store
    change = changes.PutBack(panel=1, picture=Path()).but(picture=PureWindowsPath("pictures/own.png"))
    with pytest.warns(match="serializer"):  # about a path of another system
        store.post("put back", [change])
    assert store.unread()[0].changes[0].picture.parts == ("pictures", "own.png")


def test_an_upload_is_never_given_the_name_of_a_device(tmp_path):
    uploads = Uploads(tmp_path)
    names = [uploads.path(uploads.keep(name, io.BytesIO())).name for name in ("Con.txt", "nul", "conrad.txt")]
    assert names == ["_Con.txt", "_nul", "conrad.txt"]
