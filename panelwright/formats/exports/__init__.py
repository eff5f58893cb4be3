"""Writes a story out."""

from pathlib import Path

from panelwright.errors import Mistake
from panelwright.formats.contact_sheet import contact_sheet
from panelwright.memory.store import Store, write_atomically
from panelwright.tools.bench import png


def export(store: Store, path: Path, *, replace: bool = False) -> list[str]:
    if path.suffix.lower() != ".png":
        raise Mistake(f'Cannot export "{path.suffix}" files. Use .png for a contact sheet.')
    if path.exists() and not replace:
        raise Mistake(f"{path} exists. Choose another name, or pass --force to replace it.")
    write_atomically(path, png(contact_sheet(store.story, store.read)))
    return []
