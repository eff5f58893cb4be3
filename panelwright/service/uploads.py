"""Files that wait to be used. Where the command line takes a path, the API takes only an upload's id."""

import re
import secrets
import shutil
import threading
import time
from pathlib import Path
from typing import BinaryIO

from panelwright.changes import Change
from panelwright.errors import Mistake
from panelwright.service import limits
from panelwright.service.errors import Full

ID = "^[0-9a-f]{32}$"


def _tame(name: str) -> str:
    """The sender's name for the file, since its suffix picks a reader and messages quote it."""
    plain = re.sub(r"[^\w .-]", "_", re.split(r"[/\\]", name)[-1]).strip(". ")[-60:] or "upload"
    # On Windows these name devices, whatever follows the dot.
    return re.sub(r"(?i)^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))", "_", plain)


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        folder.mkdir(exist_ok=True)

    def keep(self, name: str, content: BinaryIO) -> str:
        with self._lock:
            if self._sweep() >= limits.UPLOADS_BYTES:
                raise Full("Too many uploads are waiting to be used. Try again later.")
            folder = self._folder / secrets.token_hex(16)
            folder.mkdir()
            with (folder / _tame(name)).open("wb") as file:
                shutil.copyfileobj(content, file)
        return folder.name

    def path(self, upload: str | Path) -> Path:
        if re.fullmatch(ID, str(upload)) and (path := next((self._folder / upload).glob("*"), None)):
            return path
        raise Mistake(
            "A file is given by the id that POST /api/uploads answered with, within an hour. Upload it again."
        )

    def resolve(self, change: Change) -> Change:
        """Goes by type and not by name, so that no operation's file can be overlooked."""

        def resolved(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(resolved, value))
            return self.path(value) if isinstance(value, Path) else value

        return change.but(**{name: resolved(value) for name, value in change})

    def _sweep(self) -> int:
        """Removes the old ones, and returns the room that the rest take."""
        size = 0
        for folder in self._folder.iterdir():
            if folder.stat().st_mtime < time.time() - limits.UPLOAD_SECONDS:
                shutil.rmtree(folder)
            else:
                size += max(limits.BODY_BYTES, sum(file.stat().st_size for file in folder.iterdir()))
        return size
