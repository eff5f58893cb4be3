"""The versions of a story, each as it stood before the user's next change, and forks of them."""

import sqlite3
from contextlib import closing
from pathlib import Path

from panelwright.errors import Mistake
from panelwright.memory.records import Entry
from panelwright.memory.store import Store
from panelwright.values import Value, files_in


class Version(Value):
    number: int
    name: str
    revision: int


def versions(store: Store) -> list[Version]:
    """A change or an undo starts a new run of revisions, and the last of each run is a version."""
    found: list[Version] = []
    before = None
    for revision, undo_to, note in store.query("SELECT id, undo_to, note FROM revisions ORDER BY id"):
        if not found or undo_to != before:
            name = "the first draft" if not found else note if undo_to == revision - 1 else "undo"
            found.append(Version(number=len(found) + 1, name=name, revision=revision))
        found[-1], before = found[-1].but(revision=revision), undo_to
    return found


def fork(store: Store, folder: Path, number: int | None) -> Store:
    """A new project that stands at that version, or at the present one, and can undo its way back from there."""
    known = versions(store)
    if number is not None and not 1 <= number <= len(known):
        raise Mistake(f"There is no version {number}; the story has {len(known)}. List them with: panelwright versions")
    version = known[(number or 0) - 1]
    kept = [one.revision for one in known[: version.number]]
    entry = Entry(agent="user", kind="decision", text=f"Forked from version {version.number}: {version.name}")
    with closing(sqlite3.connect(":memory:")) as database:
        store.copy_to(database)
        database.executescript("DELETE FROM calls; DELETE FROM inbox; DELETE FROM transcript")
        database.execute("DELETE FROM revisions WHERE id > ?", [version.revision])
        names = {name for revision in kept for name in files_in(store.revision(revision))}
        return Store.found(folder, database, ((name, store.read(name)) for name in sorted(names)), [entry])
