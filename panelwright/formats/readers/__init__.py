"""Reads what `--from` names. The extension picks the reader."""

import pkgutil
from pathlib import Path

from panelwright.errors import Mistake
from panelwright.formats.readers.source import Plan, Source

SOURCES = {
    ".txt": "prose:read_text",
    ".md": "markdown:read_markdown",
    ".markdown": "markdown:read_markdown",
    ".fountain": "fountain:read_fountain",
    ".spmd": "fountain:read_fountain",
    ".csv": "shot_list:read_csv",
    ".tsv": "shot_list:read_csv",
    ".xlsx": "shot_list:read_xlsx",
    ".json": "plan:read_plan",
    ".yaml": "plan:read_plan",
    ".yml": "plan:read_plan",
}
_CURES = {
    "Save it as plain text or Markdown.": (".doc", ".docx", ".odt", ".pages", ".pdf", ".rtf"),
    "Save it as Fountain.": (".fdx", ".fadein", ".celtx", ".highland"),
    "Save it as .xlsx or CSV.": (".xls", ".xlsm", ".ods", ".numbers"),
    "If it is a project's archive, open it with: panelwright unpack FILE DIR": (".zip",),
}


def read_source(path: Path, pages: int | None = None, language: str | None = None) -> Plan:
    """`pages` is how many to divide prose into, and `language` the one to take from a file that has two."""
    path = path / "story.json" if path.is_dir() and (path / "story.json").exists() else path
    suffix = path.suffix.lower()
    if cure := next((cure for cure, suffixes in _CURES.items() if suffix in suffixes), None):
        raise Mistake(f"Cannot read a story from {path}. {cure}")
    # A plan needed no extension when it was the only form.
    plan: Plan = pkgutil.resolve_name(f"{__name__}.{SOURCES.get(suffix, SOURCES['.json'])}")(
        Source(path, pages, language)
    )
    return plan.checked(path)
