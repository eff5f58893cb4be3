"""Finds the table in a CSV file or a workbook, under whatever stands above its header."""

import csv
import datetime
import io
import itertools
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.formats.archive import check_members
from panelwright.formats.cells import from_text
from panelwright.formats.readers.source import Source, key

ROWS, COLUMNS, ABOVE = 5_000, 100, 30
"""The most that are read, and how far down a header is looked for."""
UNCLOSED = "\0"
"""Stands for a row whose quote is never closed, which matters only if its separator was the right one."""
Rows = list[tuple[int, list[str]]]
"""Those that hold anything, each with its number."""


@dataclass(frozen=True)
class Table:
    above: Rows
    header: list[str]
    rows: Rows


def _filled(rows: Iterable[tuple[int, Iterable[str]]], source: Source) -> Rows:
    found = []
    for number, row in rows:
        if any(cells := [from_text(cell).replace("\u00a0", " ").strip() for cell in row]):
            if number > ROWS:
                raise Mistake(f"{source.path} has more than {ROWS} rows, and a story at most {limits.PANELS} panels.")
            found.append((number, cells))
    return found


def best_table(candidates: Iterable[Rows], roles: Mapping[str, str]) -> Table | None:
    """The one whose header names most of the `roles`."""
    best, most = None, 0
    for rows in candidates:
        for place, (_, cells) in enumerate(rows[:ABOVE]):
            if (named := len({roles.get(key(cell)) for cell in cells} - {None})) > most:
                best, most = Table(rows[:place], cells, rows[place + 1 :]), named
    return best


def csv_rows(source: Source) -> Iterator[Rows]:
    """Once for each separator that the file holds. Its header then shows which is right."""
    text = source.text()
    for separator in [mark for mark in ",;\t|" if mark in text] or ",":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows = _filled(((reader.line_num, row) for row in reader), source)
            # A quote that is never closed takes every later row into its cell.
            [*_, last] = csv.reader(io.StringIO(f"{text}\n\n."), delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise Mistake(f"{source.path}, line {reader.line_num}: {error}. Check its quotation marks.") from None
        yield rows if last == ["."] else [*rows[:-1], (rows[-2][0] + 1 if len(rows) > 1 else 1, [UNCLOSED])]


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time):
        # Typed as 0:03, it is stored as three minutes, and meant as it is shown.
        return f"{value.hour}:{value:%M}" if "s" not in cell.number_format.lower() else value.isoformat()
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else unicodedata.normalize("NFC", str(value).replace("_x000D_", "").replace("\r", ""))


def xlsx_rows(source: Source) -> list[Rows]:
    """Once for each sheet that is not hidden."""
    import openpyxl

    source.check_size(limits.SHEET_BYTES)
    try:
        with zipfile.ZipFile(source.path) as archive:
            check_members(archive, source.path)
            if sum(one.file_size for one in archive.infolist() if one.filename.endswith(".xml")) > limits.SHEET_XML:
                raise Mistake(f"{source.path} holds too many cells. Copy the shot list into a workbook of its own.")
        with warnings.catch_warnings(action="ignore"), source.path.open("rb") as file:
            sheets: list[Any] = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            found = []
            for sheet in (sheet for sheet in sheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs state them wrongly
                rows = itertools.islice(sheet.iter_rows(), 2 * ROWS)
                found.append(_filled(((n, map(_shown, row[:COLUMNS])) for n, row in enumerate(rows, 1)), source))
            return found
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        KeyError,
        ValueError,
        TypeError,
        SyntaxError,
        IndexError,
        EOFError,
    ):
        raise Mistake(
            f"{source.path} is damaged, locked by a password, or no workbook. Save it again as .xlsx."
        ) from None
