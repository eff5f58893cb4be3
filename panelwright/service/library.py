"""The folder of projects. Every name in a request passes through here, and none can lead outside it."""

import os
import re
import secrets
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from stat import S_ISLNK, S_ISREG

from pydantic import BaseModel, ValidationError

from panelwright.errors import Busy
from panelwright.memory.store import DATABASE, Store
from panelwright.memory.story import Status, new_id
from panelwright.service.errors import NotFound
from panelwright.service.views import Summary
from panelwright.values import File

NAME = re.compile(r"[^./\\:\x00-\x1f\ud800-\udfff][^/\\:\x00-\x1f\ud800-\udfff]{0,127}")


class _Panel(BaseModel):
    image: File | None


class _Board(BaseModel):
    """What a listing needs of `storyboard.json`."""

    title: str
    status: Status
    panels: list[_Panel]


@lru_cache(maxsize=20_000)
def _summary(name: str, path: str, modified: float, inode: int) -> Summary | None:
    """The file is only ever replaced, so its time and inode stand for its content."""
    try:
        board = _Board.model_validate_json(Path(path).read_bytes())
    except (OSError, ValidationError):
        return None
    cover = next((panel.image for panel in board.panels if panel.image), None)
    return Summary(
        name=name, title=board.title, state=board.status, panels=len(board.panels), cover=cover, modified=modified
    )


def _shelf(folder: Path) -> list[Summary]:
    found = []
    for entry in os.scandir(folder):
        if NAME.fullmatch(entry.name) and entry.is_dir(follow_symlinks=False):
            path = f"{entry.path}/storyboard.json"
            try:
                stat = os.lstat(path)
            except OSError:
                continue
            if not S_ISLNK(stat.st_mode) and (summary := _summary(entry.name, path, stat.st_mtime, stat.st_ino)):
                found.append(summary)
    return sorted(found, key=lambda one: -one.modified)


def _project_in(shelf: Path, name: str) -> Path:
    folder = shelf / name
    with suppress(OSError):
        database = folder / DATABASE
        if NAME.fullmatch(name) and not folder.is_symlink() and S_ISREG(database.lstat().st_mode):
            return folder
    raise NotFound("There is no such project.")


def plain(root: Path, message: str) -> str:
    """Names projects and uploads as the user knows them, and not by where the library is."""
    return re.sub(rf"{re.escape(f'{root}{os.sep}')}(\.service.(uploads.)?\w+.)?", "", message)


class Library:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.private, self._trash = self.root / ".service", self.root / ".trash"
        for folder in (self.private, self._trash):
            folder.mkdir(parents=True, exist_ok=True)

    def folder(self, name: str) -> Path:
        return _project_in(self.root, name)

    def fresh_name(self, words: str) -> str:
        stem = new_id(words, ()) if re.search("[A-Za-z0-9]", words) else "story"
        return f"{stem.rstrip('-')}-{secrets.token_hex(4)}"

    def projects(self, *, deleted: bool = False) -> list[Summary]:
        """The most recently changed first."""
        return _shelf(self._trash if deleted else self.root)

    def delete(self, name: str) -> None:
        """Only moves it aside, so that it can be restored."""
        folder = self.folder(name)
        with Store(folder).writing():
            if (self._trash / name).exists():
                (self._trash / name).rename(self._trash / f"{name[:100]}-{secrets.token_hex(4)}")
            with suppress(PermissionError):
                folder.rename(self._trash / name)
                return
        # Windows moves no folder in which a file is open, and the lock is one.
        try:
            folder.rename(self._trash / name)
        except PermissionError:
            raise Busy("The project's folder is in use, or read-only. Close its files, and try again.") from None

    def restore(self, name: str) -> None:
        folder = _project_in(self._trash, name)
        if (self.root / name).exists():
            raise Busy("Another project has taken that name. Delete or rename that one first.")
        folder.rename(self.root / name)
