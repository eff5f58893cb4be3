"""Reads a shot list: a row for each panel, under headings in any of the usual words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.formats.readers.headings import OPENING, light_of, read_heading
from panelwright.formats.readers.source import Plan, Source, cast_from, key, name_in, one_line
from panelwright.formats.readers.tables import UNCLOSED, Rows, Table, best_table, csv_rows, xlsx_rows
from panelwright.formats.speech import CUE, Speech
from panelwright.memory.panels import Panel, Script
from panelwright.memory.story import Character

_HEADINGS = {
    "scene": "scene sc scene_no scene_number",
    "shot": "shot shot_no shot_number shot_id panel panel_no panel_number page frame no number index",
    "heading": "heading scene_heading slug slugline",
    "location": "location place setting set location_description setting_description where",
    "light": "light lighting time_of_day day_night d_n",
    "camera": "camera shot_size size shot_type type framing angle camera_angle movement camera_movement move lens",
    "characters": "characters character cast who talent actors",
    "caption": "caption text narration story",
    "action": "action description shot_description scene_description what_happens",
    "picture": "picture image_prompt prompt visual visuals video",
    "dialogue": "dialogue dialog lines line speech",
    "speaker": "speaker",
    "seconds": "seconds duration duration_s duration_sec duration_seconds length secs",
    "notes": "notes note comments audio sound sfx",
    "ignored": "file",
}
ROLES = {key(word): role for role, words in _HEADINGS.items() for word in words.split()}
_WORDS = ("caption", "action", "picture", "dialogue")
_NOBODY = ("", "none", "na", "nobody", "noone")
Row = dict[str, str]


def _seconds(text: str, where: str) -> float | None:
    clock = r"(?i)(?:(?:0+:)?(\d{1,2}):)?(\d{0,3}[.,]?\d+(?:e[-+]\d\d)?) ?(?:s|secs?|seconds?)?\.?"
    said = re.fullmatch(clock, unicodedata.normalize("NFKC", text))
    if said and 0 < (seconds := 60 * int(said[1] or 0) + float(said[2].replace(",", "."))) <= limits.SHOT_SECONDS:
        return seconds
    if key(text) in _NOBODY:
        return None
    raise Mistake(f'{where}: "{text}" is no duration. Give up to {limits.SHOT_SECONDS} seconds, as 2.5 or 0:03.')


def _put(row: Row, role: str, cell: str) -> None:
    """Columns of one role are joined. Under "Shot", some lists give the number and some the size."""
    if role == "shot" and len(cell) > 1 and not re.search(r"\d", cell):
        role = "camera"
    if role in ("scene", "shot"):
        row.setdefault(role, cell.removesuffix(".0"))
    else:
        joint = ", " if role in ("camera", "characters") else "\n"
        row[role] = row[role] + joint + cell if role in row else cell


def _rows(source: Source, table: Table) -> Iterator[tuple[str, Row]]:
    roles = [ROLES.get(key(name)) or "shot" * (name == "#") for name in table.header]
    width = max(place for place, name in enumerate(table.header, 1) if name)
    for number, cells in table.rows:
        where, row = f"{source.path}, row {number}", Row()
        if cells == [UNCLOSED]:
            raise Mistake(f'{where}: a quotation mark is never closed. Inside a cell, write one as "".')
        if stray := next(filter(None, cells[width:]), None):
            raise Mistake(f'{where}: "{stray[:40]}" is under no heading. Add one, or put the cell before it in quotes.')
        for role, cell in zip(roles, cells, strict=False):
            if role and cell:
                _put(row, role, cell)
        if list(filter(None, cells)) != list(filter(None, table.header)):  # repeated at the top of each printed page
            yield where, row


def _listed(cell: str) -> dict[str, str]:
    """ "Mina (a girl in red), Bolt" gives each name with its description."""
    found = re.findall(r"([^,;/&+\n(\u3001\uff0c]+)(?:\(([^()]*)\))?", re.sub(r" and (?![^()]{0,2000}\))", ",", cell))
    return {one_line(name): about.strip() for name, about in found if key(name) not in _NOBODY}


def _dialogue(row: Row, names: list[str]) -> list[Speech]:
    """A line with no name before it is the speaker's, or that of the only one there."""
    speaker, found = row.get("speaker") or (names[0] if len(names) == 1 else None), []
    for line in filter(None, map(one_line, row.get("dialogue", "").split("\n"))):
        cue = CUE.fullmatch(line)
        if cue and (cue["name"].isupper() or cue["name"].istitle() or key(cue["name"]) in map(key, names)):
            speaker = cue["name"].strip()
            found.append(Speech(cue["words"], speaker, cue["manner"] or ""))
        elif key(line) not in _NOBODY:
            found.append(Speech(line, speaker))
    return found


def _setting(row: Row, before: Row) -> Row:
    """An empty scene or place is the one above, as where cells were merged."""
    if (scene := row.get("scene", "")) and not re.fullmatch(r"(?i)(?:sc\w*\.? ?)?\w?\d[\w.-]{0,5}", scene):
        row = {"heading": scene} | {role: cell for role, cell in row.items() if role != "scene"}
    if OPENING.match(row.get("location", "")):
        row = {"heading": row["location"]} | {role: cell for role, cell in row.items() if role != "location"}
    setting = {role: one_line(row[role]) for role in ("scene", "heading", "location", "light") if role in row}
    if "scene" in setting:
        setting["scene"] = re.sub(r"(?i)^sc[a-z]*\.? ?", "", setting["scene"])
    moved = any(setting.get(role, before.get(role)) != before.get(role) for role in ("scene", "heading", "location"))
    return {role: cell for role, cell in before.items() if role == "scene" or not moved} | setting


def _panel(number: int, row: Row, setting: Row, where: str, lines: list[Speech]) -> Panel:
    place, light = read_heading(setting.get("heading", ""))
    told = row.get("caption") or row.get("action") or ("" if lines else row.get("picture", ""))
    speakers = " and ".join(dict.fromkeys(line.name for line in lines if line.name and not line.unseen))
    shown = " ".join(row[role] for role in ("action", "picture") if row.get(role, told) != told)
    shown = shown or told or (speakers and f"{speakers} talking.")
    if re.fullmatch(r"\d{4}-\d\d-\d\d 00:00:00", shot := row.get("shot", "")):
        raise Mistake(f"{where}: the spreadsheet has turned the shot's number into a date. Format that column as text.")
    script = Script(
        scene=setting.get("scene", ""),
        heading=setting.get("heading", ""),
        shot=shot[:20] or str(number),
        camera=one_line(row.get("camera", "")),
        light=light_of(setting.get("light", "")) or light,
        seconds=_seconds(row.get("seconds", ""), where),
        voices=tuple(dict.fromkeys(line.name for line in lines if line.name)),
        notes=row.get("notes", ""),
    )
    text = "\n".join(filter(None, [told, *map(str, lines)])) or row["dialogue"]
    return Panel(
        id=f"p{number}",
        text=text,
        picture=one_line(shown or text),
        location=setting.get("location", place),
        script=script,
    )


def _title(table: Table) -> str:
    """What stands alone above the header, unless it is some other fact, such as "Date: 1 May"."""
    for _, cells in table.above:
        label, colon, rest = ": ".join(cell.rstrip(":") for cell in cells if cell).lstrip("# ").partition(": ")
        if key(label) in ("title", "project", "production") or not (colon or label.startswith("sep=")):
            return rest or label
    return ""


def _cast(listings: list[dict[str, str]], words: str) -> tuple[Character, ...]:
    """Everyone once, with the first description that is given."""
    names, about = dict[str, str](), dict[str, str]()
    for spelling, description in (pair for listed in listings for pair in listed.items()):
        name = names.setdefault(key(spelling), spelling)
        about[name] = about.get(name) or description
    return cast_from({name_in(words, name): about[name] for name in list(about)[: limits.CAST + 1]})


def _showing(panel: Panel, names: Iterable[str], cast: tuple[Character, ...]) -> Panel:
    seen = tuple(who.id for name in dict.fromkeys(map(key, names)) for who in cast if key(who.name) == name)
    return panel.but(script=panel.script and panel.script.but(cast=seen or None))


def _read(source: Source, candidates: Iterable[Rows]) -> Plan:
    table = best_table(candidates, ROLES)
    roles = {ROLES.get(key(name)) for name in table.header} if table else set()
    if not table or roles.isdisjoint(_WORDS):
        raise Mistake(f"{source.path} has no column of words. Head one with Action, Description, Caption or Dialogue.")
    notes = [f'did not read the column "{name}"' for name in table.header if key(name) and key(name) not in ROLES]
    panels, listings, speakers = list[Panel](), list[dict[str, str]](), dict[str, str]()
    setting, numbered = Row(), False
    for where, row in _rows(source, table):
        setting = _setting(row, setting)
        if row.keys().isdisjoint(_WORDS):
            if "characters" in row or {"camera", "shot"} <= row.keys():
                raise Mistake(f"{where} has no words. Say what happens in that shot, or delete the row.")
            notes += [f"passed over {where.rpartition(', ')[2]}, which has no words"] * row.keys().isdisjoint(setting)
        elif len(panels) <= limits.PANELS:
            listings.append(_listed(row.get("characters", "")[: limits.TEXT]))
            lines = _dialogue(row, list(listings[-1]))
            panels.append(_panel(len(panels) + 1, row, setting, where, lines))
            speakers |= {line.name: "" for line in lines if line.name and not line.unseen}
            numbered |= "shot" in row
    cast = _cast(listings if any(listings) else [speakers], " ".join(panel.text for panel in panels))
    return Plan(
        _title(table),
        cast,
        tuple(_showing(panel, listed, cast) for panel, listed in zip(panels, listings, strict=True)),
        tuple(notes),
        to_adapt=("cast", "place"),
        story_style="film",
        stated_scenes=frozenset(panel.script.scene for panel in panels if panel.script),
        states_shots=numbered,
    )


def read_csv(source: Source) -> Plan:
    return _read(source, csv_rows(source))


def read_xlsx(source: Source) -> Plan:
    return _read(source, xlsx_rows(source))
