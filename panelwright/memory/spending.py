"""What this user has allowed each story to spend on a hosted API, and what it has spent.

The ledger is the user's and not the project's, since a project may come from anyone and claim anything.
"""

import hashlib
import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from panelwright.configs.trust import check_url, state_folder
from panelwright.errors import Mistake, RunFailed, shell_word
from panelwright.memory.story import Brief

SCHEMA = """
CREATE TABLE IF NOT EXISTS caps (key TEXT PRIMARY KEY, dollars REAL NOT NULL);
CREATE TABLE IF NOT EXISTS charges (id INTEGER PRIMARY KEY, account TEXT NOT NULL, dollars REAL NOT NULL);
CREATE INDEX IF NOT EXISTS by_account ON charges (account);
"""


def check_cap(dollars: float | None) -> None:
    if dollars is not None and not 0 <= dollars < math.inf:
        raise Mistake(f"--spend takes an amount of dollars, such as 10, not {dollars}.")


@contextmanager
def _ledger() -> Iterator[sqlite3.Connection]:
    """One transaction, which no other process can enter."""
    path = state_folder() / "spending.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.executescript(f"{SCHEMA} BEGIN IMMEDIATE;")
            yield database
    except sqlite3.DatabaseError as error:
        raise RunFailed(f"Cannot use the record of spending, {path}: {error}. Check the disk.") from error


class Account:
    """A story and its forks share their charges. A cap holds for one folder, one server and one list of prices."""

    def __init__(self, folder: Path, brief: Brief) -> None:
        profile = brief.setup.profile()
        self._name, self._settings, self._models = brief.account, profile.hosted, profile.paid_models
        self._resume = f"panelwright resume {shell_word(folder)} --spend"
        self._terms = self._name, self._models, self._settings.model_dump(include={"url", "quality", "prices"})
        self._key = hashlib.sha256(repr((str(folder.resolve()), self._terms)).encode()).hexdigest()

    def allow(self, dollars: float) -> None:
        check_url(self._settings.url, "hosted.url")
        with _ledger() as ledger:
            ledger.execute("INSERT OR REPLACE INTO caps VALUES (?, ?)", (self._key, dollars))

    def inherit(self, original: "Account") -> None:
        """A fork may spend what is left to its original, unless it goes back to a version with other terms."""
        if self._terms == original._terms and (cap := original.cap) is not None:
            self.allow(cap)

    @property
    def cap(self) -> float | None:
        """None unless this user has allowed it to spend."""
        with _ledger() as ledger:
            rows = ledger.execute("SELECT dollars FROM caps WHERE key = ?", [self._key])
            return next((float(dollars) for (dollars,) in rows), None)

    @property
    def spent(self) -> float:
        with _ledger() as ledger:
            return self._charged(ledger)[0]

    def require_cap(self) -> float:
        if (cap := self.cap) is None:
            raise Mistake(
                f"This project pays for its pictures, from {' and '.join(self._models)} at {self._settings.url}, and "
                f"you have not allowed that for this folder. To send its story and pictures there, under a cap of "
                f"that many dollars, run: {self._resume} 5"
            )
        return cap

    def reserve(self) -> int:
        """Charges the most that a picture may cost, before it is asked for. If the answer is lost, that stands."""
        cap = self.require_cap()
        with _ledger() as ledger:
            spent, dearest = self._charged(ledger)
            most = max(self._settings.prices.most, dearest)
            if round(spent + most, 6) > cap:
                raise RunFailed(
                    f"The next picture could pass the spending cap: ${spent:.2f} of ${cap:.2f} is spent, and one may "
                    f"cost ${most:.2f}. Finished work is kept. To raise the cap and go on, run: "
                    f"{self._resume} {math.ceil(2 * (spent + most))}"
                )
            added = ledger.execute("INSERT INTO charges (account, dollars) VALUES (?, ?)", (self._name, most))
            return added.lastrowid or 0

    def settle(self, charge: int, dollars: float | None) -> None:
        """With None, what it cost is unknown."""
        if dollars is not None:
            with _ledger() as ledger:
                ledger.execute("UPDATE charges SET dollars = ? WHERE id = ?", (dollars, charge))

    def _charged(self, ledger: sqlite3.Connection) -> tuple[float, float]:
        [(total, dearest)] = ledger.execute(
            "SELECT total(dollars), max(dollars) FROM charges WHERE account = ?", [self._name]
        )
        return total, dearest or 0
