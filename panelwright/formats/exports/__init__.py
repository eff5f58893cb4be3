"""Writes a story out. The extension picks the format, and a format's libraries are imported when it is first used."""

import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from panelwright.errors import Mistake

if TYPE_CHECKING:
    from panelwright.memory.store import Store


@dataclass(frozen=True)
class Format:
    description: str
    media_type: str
    layouts: tuple[str, ...]
    """What `layout=` may be. The first is the default, unless the story style names another."""
    writer: str
    extra: str | None = None
    """The optional install that it needs."""


_OFFICE = "application/vnd.openxmlformats-officedocument"
FORMATS = {
    ".pdf": Format("A book, a storyboard or a comic", "application/pdf", ("book", "film", "comic"), "pdf:write"),
    ".epub": Format("A fixed-layout e-book", "application/epub+zip", ("book", "comic"), "epub:write"),
    ".cbz": Format("Pages for a comic reader", "application/vnd.comicbook+zip", ("comic",), "raster:write_cbz"),
    ".html": Format("A web page in one file", "text/html", ("book", "film", "comic"), "web:write"),
    ".pptx": Format("Slides", f"{_OFFICE}.presentationml.presentation", ("slides",), "slides:write"),
    ".png": Format("A contact sheet", "image/png", ("sheet",), "raster:write_png"),
    ".mp4": Format("An animatic with subtitles", "video/mp4", ("animatic",), "video:write", "video"),
    ".srt": Format("The animatic's subtitles", "application/x-subrip", ("animatic",), "subtitles:write"),
    ".otio": Format(
        "A timeline that points at the project's pictures", "application/json", ("animatic",), "timeline:write", "video"
    ),
    ".otioz": Format(
        "A timeline with its pictures inside", "application/zip", ("animatic",), "timeline:write_bundle", "video"
    ),
    ".csv": Format("The shot list", "text/csv", ("shots",), "shot_list:write"),
    ".zip": Format(
        "The whole project, or ViStoryBench's layout", "application/zip", ("project", "vistorybench"), "bundles:write"
    ),
}  # fmt: skip


def export(store: "Store", path: Path, *, replace: bool = False, **options: Any) -> list[str]:
    """Takes the fields of `Settings`, and returns what the user should be told. The file is whole or absent."""
    from panelwright.formats.exports.job import Job
    from panelwright.formats.exports.settings import read_settings
    from panelwright.memory.disk import replacing, sweep

    if not (chosen := FORMATS.get(path.suffix.lower())):
        raise Mistake(f'Cannot tell a format from the name "{path.name}". End it in one of {", ".join(FORMATS)}.')
    if path.is_dir():
        raise Mistake(f"{path} is a folder. Name a file.")
    if path.exists() and not replace:
        raise Mistake(f"{path} exists. Choose another name, or pass --force to replace it.")
    job = Job(store, read_settings(options, chosen.layouts, store.story.brief.story_style))
    try:
        write = pkgutil.resolve_name(f"{__name__}.{chosen.writer}")
    except ModuleNotFoundError as error:
        cure = f"pip install '.[{chosen.extra}]'" if chosen.extra else "pip install ."
        raise Mistake(f"{path.suffix} files need {error.name}. In Panelwright's folder, run: {cure}") from None
    try:
        sweep(path.parent)
        with replacing(path) as draft:
            write(job, draft)
    except (PermissionError, NotADirectoryError, FileExistsError, FileNotFoundError) as error:
        raise Mistake(f"Cannot write {path}: {error.strerror}. Choose another folder.") from None
    return list(dict.fromkeys(job.notes))
