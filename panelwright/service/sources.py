"""Lays uploaded files out as `panelwright new --from` expects to find them."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from panelwright.errors import Mistake
from panelwright.formats.readers import SOURCES


@contextmanager
def arranged(source: Path | None, pictures: list[Path]) -> Iterator[Path | None]:
    """Yields a folder that holds the pictures in name order, if there are any."""
    if source and source.suffix.lower() not in SOURCES:
        raise Mistake(f"Cannot start from {source.name}. Send one of: {', '.join(SOURCES)}.")
    if not pictures:
        yield None
        return
    with tempfile.TemporaryDirectory(dir=pictures[0].parents[2]) as folder:
        for number, picture in enumerate(pictures, 1):
            # Pictures are read by their content, whatever the suffix.
            shutil.copy(picture, Path(folder, f"{number} {picture.stem}.png"))
        yield Path(folder)
