"""Writing files so that a crash or a full disk leaves what was there."""

import errno
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from panelwright.errors import RunFailed

SCRATCH = ".panelwright-"
STALE = 24 * 3600
"""Seconds after which a scratch folder can only have been left by a process that was killed."""
PAUSES = 0.01, 0.05, 0.2, 0.5, 1


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while anyone has the old file open, which a reader does only for a moment."""
    for pause in PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields where to write. A reader sees the old file or the new one, and a crash leaves one of them whole."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=SCRATCH) as scratch:
            yield (draft := Path(scratch, path.name))
            _flush(draft, os.O_RDWR)
            _replace(draft, path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise RunFailed(f"The disk has no room for {path}. Free some space and try again; nothing is lost.") from error
    # The database is about to name the file, so the name too must outlast a power cut. Not every system can do this.
    with suppress(OSError):
        _flush(path.parent, os.O_RDONLY)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def sweep(folder: Path) -> None:
    for scratch in folder.glob(f"{SCRATCH}*"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > STALE:
                shutil.rmtree(scratch)
