"""Which stories are owed a run. What each still needs is in its own store, so a name is all that a restart takes."""

import sqlite3
from pathlib import Path


class Queue:
    """Its caller keeps threads apart."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._database.execute("CREATE TABLE IF NOT EXISTS jobs (project TEXT PRIMARY KEY, paused INTEGER NOT NULL)")

    def jobs(self) -> dict[str, bool]:
        """Whether each is paused, oldest first."""
        rows = self._database.execute("SELECT project, paused FROM jobs ORDER BY rowid")
        return {project: bool(paused) for project, paused in rows}

    def put(self, project: str, paused: bool) -> None:
        self._database.execute(
            "INSERT INTO jobs VALUES (?1, ?2) ON CONFLICT DO UPDATE SET paused = ?2 WHERE paused != ?2",
            (project, paused),
        )

    def drop(self, project: str) -> None:
        self._database.execute("DELETE FROM jobs WHERE project = ?", [project])
