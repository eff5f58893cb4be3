"""Kills, full disks, damaged files, failing servers and archives from elsewhere."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import zipfile
import zlib
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.exports import book
from panelwright import Mistake, Project, RunFailed, changes
from panelwright.agents.directions import direct
from panelwright.cli import main
from panelwright.formats import archive
from panelwright.formats.exports import FORMATS
from panelwright.memory.records import Entry
from panelwright.memory.store import Store
from panelwright.values import files_in
from tests.looking import snapshot
from tests.scripted import scripted_server

ROOT = Path(__file__).parents[1]


@pytest.fixture
def small(tmp_path):
    return Project(book(tmp_path / "small", ["One.", "Two.", "Three."], (96, 96)).folder)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory, tiny_profiles, models):
    folder = tmp_path_factory.mktemp("drawn")
    (folder / "shots.csv").write_text("Location,Characters,Action\nbeach,Mina (a girl),Mina runs.\n")
    project = Project.create(folder / "p", plan=folder / "shots.csv", profile=tiny_profiles["sd15"], models=models)
    shutil.copytree(project.folder, folder / "unstarted")
    project.run()
    return project


@contextmanager
def room_for(size):
    """No file of this process may grow past this."""
    before, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


def test_five_kills_across_a_run_an_edit_and_an_export_lose_nothing():
    command, environment = [sys.executable, "-m", "tests.kills", "5"], os.environ | {"OMP_NUM_THREADS": "1"}
    trials = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert "5 of 5 whole" in trials.stdout, trials.stdout + trials.stderr


def test_a_folder_left_by_a_kill_before_there_was_a_project_can_be_used(small, tmp_path):
    (tmp_path / "p/pictures").mkdir(parents=True)
    with pytest.raises(Mistake, match="not an empty folder"):
        small.fork(tmp_path / "p")
    (tmp_path / "p/.lock").touch()
    assert small.fork(tmp_path / "p").story == small.story


def test_a_disk_that_fills_during_a_run_loses_nothing(drawn, tmp_path, models):
    project = Project(shutil.copytree(drawn.folder.with_name("unstarted"), tmp_path / "p"), models)
    for size in (1_000, 45_000, 70_000):
        with pytest.raises(RunFailed, match="no room"), room_for(size):
            project.resume()
        assert project.store.query("PRAGMA integrity_check") == [("ok",)]
    project.resume()
    assert project.storyboard() == drawn.storyboard()


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_disk_that_fills_during_an_export_keeps_the_old_file(suffix, small, tmp_path):
    (path := tmp_path / f"out/book{suffix}").parent.mkdir()
    path.write_text("the old file")
    # Fonts are copied while text is set, so the largest files are cut off later than that.
    with pytest.raises(RunFailed, match="no room"), room_for(300_000 if suffix in (".pdf", ".html") else 60):
        small.export(path, replace=True)
    assert snapshot(path.parent) == {path: b"the old file"}


def test_a_damaged_picture_is_named_and_the_cure_works(drawn, tmp_path, models, capsys):
    project = Project(shutil.copytree(drawn.folder, tmp_path / "p"), models)
    picture = project.folder / project.story.panels[0].image
    picture.write_bytes(picture.read_bytes()[:-100])
    for command in (["doctor"], ["export", tmp_path / "b.pdf"], ["export", tmp_path / "b.zip"]):
        assert main([command[0], str(project.folder), *map(str, command[1:])]) == 1
        assert f"draw it again with: panelwright edit {project.folder} redo 1" in "".join(capsys.readouterr())
    project.edit(changes.Redo(panels=(1,)))
    assert main(["doctor", str(project.folder)]) == 0
    assert "is damaged" in project.export(tmp_path / "b.zip")[0]
    assert archive.unpack(tmp_path / "b.zip", tmp_path / "again").story == project.story


def test_a_second_process_is_turned_away_but_can_read_and_export(small, tmp_path):
    def command(*words):
        return subprocess.run([sys.executable, "-m", "panelwright", *words], capture_output=True, text=True)

    before = small.story
    with small.store.writing():
        refused = command("undo", small.folder)
        assert command("export", small.folder, tmp_path / "whole.zip").returncode == 0
    assert (refused.returncode, "another process" in refused.stderr, small.story) == (2, True, before)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(429, "too many requests"), ("silence", "did not answer in time"), ("nonsense", "no usable reply")],
)
def test_a_server_that_fails_part_way_costs_no_finished_answer(fault, cause, tiny_profiles, models, tmp_path):
    profile = tmp_path / "hasty.toml"
    profile.write_text(Path(tiny_profiles["sd15"]).read_text().replace("[language]", "[language]\ntimeout = 1"))
    with scripted_server() as server:
        server.sound, server.fault = 1, fault
        project = Project.create(
            tmp_path / "p", "A fox", panels=1, profile=str(profile), review=True, models=models, **server.options
        )
        with pytest.raises(RunFailed, match=cause):
            project.run()
        assert (project.status, project.story.title) == ("failed", "The Lantern")
        server.fault = None
        project.resume()
    assert (project.status, project.story.panels[0].text) == ("waiting", "Fen runs.")
    assert server.prompts.count(server.prompts[0]) == 1


def test_a_newer_format_is_refused_untouched_in_a_folder_or_an_archive(small, tmp_path):
    with closing(sqlite3.connect(small.folder / "project.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    before = snapshot(small.folder)
    with pytest.raises(Mistake, match="has format 99"):
        Project(small.folder)
    with pytest.raises(Mistake, match="has format 99"):
        archive.unpack(Path(shutil.make_archive(tmp_path / "new", "zip", small.folder)), tmp_path / "p")
    assert snapshot(small.folder) == before


@pytest.mark.parametrize("stored", sorted((ROOT / "tests/projects").iterdir()), ids=lambda path: path.name)
def test_a_project_of_every_format_opens_from_a_folder_zipped_by_hand(stored, tmp_path):
    zipped = shutil.make_archive(tmp_path / "old", "zip", stored.parent, stored.name)
    assert main(["unpack", zipped, str(tmp_path / "p")]) == 0
    project = Project(tmp_path / "p")
    assert all(project.store.read(name) == (stored / name).read_bytes() for name in files_in(project.story))
    assert project.story.panels[0].image


def test_an_archive_carries_the_history_and_the_work_goes_on(drawn, tmp_path, models):
    project = Project(shutil.copytree(drawn.folder, tmp_path / "p"), models)
    project.edit(changes.Redo(panels=(1,)))
    project.export(tmp_path / "whole.zip")
    story, transcript = project.story, project.transcript()
    shutil.rmtree(project.folder)
    moved = Project(archive.unpack(tmp_path / "whole.zip", tmp_path / "elsewhere").folder, models)
    assert (moved.story, moved.transcript(), moved.status) == (story, transcript, "done")
    moved.undo()
    assert moved.storyboard() == drawn.storyboard()


def _sql(statement, *values):
    def change(folder, bundle):
        with closing(sqlite3.connect(folder / "project.sqlite")) as database, database:
            database.execute(statement, values)

    return change


SPOILED = {
    "outside its folder": lambda folder, bundle: bundle.writestr("../escaped.txt", "x"),
    'holds "/escaped.txt"': lambda folder, bundle: bundle.writestr("/escaped.txt", "x"),
    "would expand to 60 MB": lambda folder, bundle: bundle.writestr("big", bytes(60_000_000), zipfile.ZIP_DEFLATED, 6),
    "has been changed": lambda folder, bundle: max(folder.glob("pictures/*")).write_text("x"),
    "it lacks pictures/": lambda folder, bundle: max(folder.glob("pictures/*")).unlink(),
    "does not hold one project": lambda folder, bundle: (folder / "project.sqlite").unlink(),
    "not as Panelwright writes it": _sql("CREATE VIEW endless AS SELECT 1"),
    "cut short or too large": _sql("UPDATE revisions SET story = ?", zlib.compress(bytes(65_000_000), 1)),
}


@pytest.mark.parametrize("cause", SPOILED)
def test_a_spoiled_archive_is_refused_and_writes_nothing(cause, small, tmp_path):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as bundle:
        SPOILED[cause](small.folder, bundle)
        for path, data in snapshot(small.folder).items():
            bundle.writestr(str(path.relative_to(small.folder)), data)
    with pytest.raises(Mistake, match=cause):
        archive.unpack(tmp_path / "bad.zip", tmp_path / "p")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.zip", "small"]


NUMBER = st.integers(1, 4)
SOME = st.tuples(NUMBER)
WHO = st.sampled_from(["Mina", "Bolt"])
OPERATIONS = st.one_of(
    st.builds(changes.Delete, panels=SOME),
    st.builds(changes.Insert, after=st.integers(0, 3), text=st.just("More.")),
    st.builds(changes.Reorder, order=st.permutations([1, 2, 3]).map(tuple)),
    st.builds(changes.Caption, panel=NUMBER, text=st.just("Mina said so.")),
    st.builds(changes.Lock, panels=SOME),
    st.builds(changes.Redo, panels=SOME, takes=st.just(1)),
    st.builds(changes.Remove, who=WHO, panels=SOME),
    st.builds(changes.Rename, who=WHO, name=st.just("Zed")),
    st.builds(changes.Dress, who=WHO, trait=st.just("red hat"), panels=SOME),
    st.builds(changes.Relight, light=st.just("night"), panels=SOME),
    st.just(changes.Undo()),
)


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.lists(OPERATIONS, max_size=8))
def test_any_run_of_operations_leaves_a_sound_story_and_undoes_step_by_step(tmp_path_factory, operations):
    store, history = book(tmp_path_factory.mktemp("story"), ["Mina.", "Two.", "Three."], (16, 16)), []
    for operation in operations:
        before = store.story
        if operation == changes.Undo():
            if history:
                store.undo()
                assert store.story == history.pop()
            continue
        try:
            story, told = direct(before, [operation])
        except Mistake:
            continue
        store.commit(story, Entry(agent="user", kind="decision", text=told), undoable=told)
        history.append(before)
        assert Store(store.folder).story == story
        assert len({panel.id for panel in story.panels}) == len(story.panels) > 0
        assert {a.sheet for panel in story.panels for a in panel.appearances} <= story.sheets.keys()
        assert all(story.panel(panel.id).image == panel.image for panel in before.panels if panel.locked)
    for earlier in reversed(history):
        store.undo()
        assert store.story == earlier
    with pytest.raises(Mistake, match="no change to undo"):
        store.undo()
