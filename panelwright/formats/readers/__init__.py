"""Reads what `--from` names. The extension picks the reader."""

SOURCES = {
    ".txt": "prose",
    ".md": "markdown",
    ".markdown": "markdown",
    ".fountain": "fountain",
    ".spmd": "fountain",
    ".csv": "table",
    ".tsv": "table",
    ".xlsx": "table",
    ".json": "plan",
    ".yaml": "plan",
    ".yml": "plan",
}
