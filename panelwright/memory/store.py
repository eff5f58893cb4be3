"""A project's folder: a SQLite database, files named by their content, and `storyboard.json`."""

import json
import shutil
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any

import filelock
from pydantic import ValidationError
from pydantic_core import to_json

from panelwright.changes import Change
from panelwright.errors import Busy, Mistake, RunFailed
from panelwright.memory.disk import SCRATCH, sweep
from panelwright.memory.disk import write_atomically as write_atomically
from panelwright.memory.migrations import FORMAT, STEPS, migrate, unpacked
from panelwright.memory.records import Entry, Feedback, Origin
from panelwright.memory.story import Status, Story
from panelwright.memory.view import storyboard
from panelwright.values import File, file_name

Files = Iterable[tuple[File, bytes]]
DATABASE = "project.sqlite"
FOLDERS = ("pictures", "concepts")
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
"""What a file manager leaves in a folder that it has shown."""
SCHEMA = f"""
CREATE TABLE revisions (id INTEGER PRIMARY KEY, undo_to INTEGER REFERENCES revisions, note TEXT, story BLOB NOT NULL);
CREATE TABLE calls (key TEXT PRIMARY KEY, result TEXT NOT NULL);
CREATE TABLE origins (file TEXT PRIMARY KEY, origin TEXT NOT NULL);
CREATE TABLE transcript (id INTEGER PRIMARY KEY, entry TEXT NOT NULL);
CREATE TABLE inbox (id INTEGER PRIMARY KEY, text TEXT NOT NULL, read INTEGER NOT NULL DEFAULT 0, changes TEXT);
CREATE TABLE run (status TEXT NOT NULL);
INSERT INTO run VALUES ('running');
PRAGMA user_version = {FORMAT};
"""


def _pack(story: Story) -> bytes:
    return zlib.compress(story.model_dump_json().encode(), 1)


def check_format(version: int, project: Path) -> None:
    if version > FORMAT:
        raise Mistake(f"{project} has format {version}, and this Panelwright reads format {FORMAT}. Upgrade it.")
    if version != FORMAT:
        raise RunFailed(f"The database in {project} is empty, or not Panelwright's. Restore it from a copy.")


def _unfinished(folder: Path) -> bool:
    """Whether it holds nothing, or only what was written before a kill cut the making of a project short."""
    names = {path.name for path in folder.iterdir() if not path.name.startswith(SCRATCH)} - LITTER
    return not names or (".lock" in names and names <= {".lock", *FOLDERS})


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._cached: tuple[int, Story] | None = None
        if not (folder / DATABASE).is_file():
            raise Mistake(f"{folder} holds no project. Start one with: panelwright new")
        [(version,)] = self.query("PRAGMA user_version")
        if version in STEPS:
            with self.writing(), self._transaction() as database:
                migrate(database)
        else:
            check_format(version, folder)

    @staticmethod
    def check_vacant(folder: Path) -> None:
        if (folder / DATABASE).exists():
            raise Mistake(
                f"{folder} already holds a project. Choose another --out, go on with: panelwright resume, "
                "or read a revised file into it with: panelwright revise"
            )
        if folder.exists() and (not folder.is_dir() or not _unfinished(folder)):
            raise Mistake(f"{folder} is not an empty folder. Choose another --out.")

    @classmethod
    def create(cls, folder: Path, story: Story, files: Files, entries: Iterable[Entry] = ()) -> "Store":
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(SCHEMA)
            database.execute("INSERT INTO revisions (story) VALUES (?)", [_pack(story)])
            return cls.found(folder, database, files, entries)

    @classmethod
    def found(cls, folder: Path, database: sqlite3.Connection, files: Files, entries: Iterable[Entry]) -> "Store":
        """Writes a project out from a database in memory, which appears whole or not at all."""
        cls.check_vacant(folder)
        made = not folder.exists()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Mistake(f"Cannot make the folder {folder}: {error.strerror}. Choose another --out.") from None
        with _lock(folder):
            if (folder / DATABASE).exists():
                cls.check_vacant(folder)
            for entry in entries:
                cls._record(database, entry, None)
            database.commit()
            database.execute("VACUUM")
            try:
                for name, data in files:
                    write_atomically(folder / name, data)
                write_atomically(folder / DATABASE, database.serialize())
            except Exception:
                if made:
                    shutil.rmtree(folder, ignore_errors=True)
                raise
            store = cls(folder)
            store.publish()
        return store

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Holds the operating system's lock, which ends with the process however that ends."""
        with _lock(self.folder):
            for part in ("", *FOLDERS):
                sweep(self.folder / part)
            yield

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.folder / DATABASE, timeout=30)) as database, database:
                yield database
        except sqlite3.DatabaseError as error:
            full = getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")
            cure = "The disk may have no room. Free some and resume; nothing is lost" if full else ""
            raise RunFailed(
                f"Cannot use {self.folder / DATABASE}: {error}. {cure or 'Check the disk, or restore a copy'}."
            ) from error

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._transaction() as database:
            return database.execute(sql, values).fetchall()

    def revision(self, revision: int) -> Story:
        [(packed,)] = self.query("SELECT story FROM revisions WHERE id = ?", revision)
        try:
            return Story.model_validate_json(unpacked(packed))
        except (zlib.error, ValidationError):
            raise RunFailed(f"Revision {revision} in {self.folder / DATABASE} is damaged. Restore a copy.") from None

    @property
    def story(self) -> Story:
        [(head,)] = self.query("SELECT max(id) FROM revisions")
        if self._cached is None or self._cached[0] != head:
            self._cached = head, self.revision(head)
        return self._cached[1]

    def commit(
        self, story: Story, entry: Entry, *, undoable: str | None = None, answers: Feedback | None = None
    ) -> None:
        """Stores a revision with the decision behind it. `undoable` names a change of the user's, to go back before."""
        with self._transaction() as database:
            database.execute(
                "INSERT INTO revisions (undo_to, note, story) "
                "SELECT iif(?1 IS NULL, undo_to, id), coalesce(?1, note), ?2 "
                "FROM revisions ORDER BY id DESC LIMIT 1",
                (undoable, _pack(story)),
            )
            self._record(database, entry, answers)
        self.publish()

    def undo(self, answers: Feedback | None = None) -> str:
        """Goes back to before the user's last change, as a new revision, and returns that change's name."""
        [(target, note)] = self.query("SELECT undo_to, note FROM revisions ORDER BY id DESC LIMIT 1")
        if target is None:
            raise Mistake("There is no change to undo.")
        with self._transaction() as database:
            database.execute(
                "INSERT INTO revisions (undo_to, note, story) SELECT undo_to, note, story FROM revisions WHERE id = ?",
                [target],
            )
            self._record(database, Entry(agent="user", kind="decision", text=f"Undid: {note}"), answers)
        return str(note)

    @property
    def status(self) -> Status:
        status: Status = self.query("SELECT status FROM run")[0][0]
        return status

    def set_status(self, status: Status) -> None:
        self.query("UPDATE run SET status = ?", status)
        self.publish()

    def publish(self) -> None:
        # This runs after every step, and the standard library indents in pure Python.
        write_atomically(self.folder / "storyboard.json", to_json(storyboard(self.story, self.status), indent=1))

    def read(self, name: File) -> bytes:
        path = self.folder / name
        data = path.read_bytes() if path.is_file() else b""
        if file_name(data, "png" if path.suffix == ".png" else "safetensors") != name:
            shown = [n for n, panel in enumerate(self.story.panels, 1) if name in (panel.image, panel.delivered)]
            redo = f", or draw it again with: panelwright edit {self.folder} redo {shown[0]}" if shown else "."
            raise RunFailed(f"{path} is missing or damaged. Restore it from a copy of the project{redo}")
        return data

    def keep(self, files: Files) -> None:
        for name, data in files:
            write_atomically(self.folder / name, data)

    def copy_to(self, other: sqlite3.Connection) -> None:
        with self._transaction() as database:
            database.backup(other)

    def recall(self, key: str) -> str | None:
        return next((result for (result,) in self.query("SELECT result FROM calls WHERE key = ?", key)), None)

    def checkpoint(self, key: str, result: str, files: dict[File, bytes]) -> None:
        self.keep(files.items())
        self.query("INSERT OR IGNORE INTO calls VALUES (?, ?)", key, result)

    def trace(self, origin: Origin) -> None:
        self.query("INSERT OR IGNORE INTO origins VALUES (?, ?)", origin.file, origin.model_dump_json())

    def origin(self, name: File) -> Origin | None:
        rows = self.query("SELECT origin FROM origins WHERE file = ?", name)
        return next((Origin.model_validate_json(origin) for (origin,) in rows), None)

    def record(self, entry: Entry, *, answers: Feedback | None = None) -> None:
        with self._transaction() as database:
            self._record(database, entry, answers)

    @staticmethod
    def _record(database: sqlite3.Connection, entry: Entry, answers: Feedback | None) -> None:
        database.execute("INSERT INTO transcript (entry) VALUES (?)", [entry.model_dump_json()])
        if answers:
            database.execute("UPDATE inbox SET read = 1 WHERE id = ?", [answers.id])

    def transcript(self) -> list[Entry]:
        return [Entry.model_validate_json(entry) for (entry,) in self.query("SELECT entry FROM transcript ORDER BY id")]

    def post(self, text: str, changes: Sequence[Change] | None = None) -> None:
        """Anyone may leave feedback, with or without the lock."""
        # A stored file has one name, whichever slash this system uses.
        typed = changes and json.dumps([change.model_dump() for change in changes], default=PurePath.as_posix)
        with self._transaction() as database:
            database.execute("INSERT INTO inbox (text, changes) VALUES (?, ?)", [text, typed])
            self._record(database, Entry(agent="user", kind="feedback", text=text), None)

    def unread(self) -> list[Feedback]:
        rows = self.query("SELECT id, text, changes FROM inbox WHERE NOT read ORDER BY id")
        return [Feedback(id=number, text=text, changes=json.loads(typed or "null")) for number, text, typed in rows]

    def last_question(self) -> str | None:
        """The user's words that got a question, if the story has heard nothing but an answer to it since."""
        rows = self.query(
            "SELECT entry FROM transcript WHERE json_extract(entry, '$.agent') = 'consistency_director' "
            "AND json_extract(entry, '$.kind') IN ('question', 'decision') ORDER BY id DESC LIMIT 1"
        )
        last = next((Entry.model_validate_json(entry) for (entry,) in rows), None)
        return last.inputs["text"] if last and last.inputs else None


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    lock = filelock.FileLock(folder / ".lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise Busy(f"{folder} is being worked on by another process. Wait for it, or stop it with Ctrl-C.") from None
    try:
        yield
    finally:
        lock.release()
