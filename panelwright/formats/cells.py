"""Keeps a user's words from becoming a spreadsheet's formula, in a way that reading the file again undoes."""

import re

# A spreadsheet set to another separator starts a new cell at a semicolon, a tab or a line's end, quoted or not.
_START = r"(^|[;\t\r\n])"
_FORMULA = r"(?=[' \"]*[-=+@\uff0d\uff1d\uff0b\uff20])"


def as_text(words: str) -> str:
    return re.sub(_START + _FORMULA, r"\1'", words)


def from_text(cell: str) -> str:
    return re.sub(f"{_START}'{_FORMULA}", r"\1", cell)
