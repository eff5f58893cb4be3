"""Reads the JSON plans that Plot'n Polish and Audit & Repair print."""

import difflib
import json
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import json_repair
from pydantic import BaseModel, Field, StringConstraints, ValidationError, model_validator

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.memory.panels import Panel
from panelwright.memory.story import Character, new_id
from panelwright.tools.language.mentions import Member, strangers

Text = Annotated[str, StringConstraints(max_length=limits.TEXT)]


class _Record(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _any_spelling(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {re.sub(r"[\s_-]+", "_", key.strip().lower()): value for key, value in data.items() if value is not None}


class _Role(_Record):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    category: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    description: Text = ""


class _Page(_Record):
    text: Text = ""
    image_prompt: Text = ""
    location_description: Text = ""
    characters: list[str] = []

    @model_validator(mode="after")
    def _says_something(self) -> "_Page":
        if not (self.text + self.image_prompt).strip():
            raise ValueError("it has neither Text nor Image_Prompt")
        return self


class _Plan(_Record):
    title: Text = ""
    main_characters: list[_Role] = Field(max_length=limits.CAST)
    story: list[_Page] = Field(min_length=1, max_length=limits.PANELS)


@dataclass(frozen=True)
class Plan:
    title: str
    characters: tuple[Character, ...]
    panels: tuple[Panel, ...]
    mended: tuple[str, ...]


def _marks(source: str) -> list[re.Match[str]]:
    return list(re.finditer(r'"(?:[^"\\]|\\.)*"|[{}\[\],:]|[^\s{}\[\],:"]+', source))


def _mendings(source: str, data: Any) -> list[str]:
    """Where the mended JSON differs from the file, line by line."""
    before, after = _marks(source), [mark[0] for mark in _marks(json.dumps(data, ensure_ascii=False))]
    notes = []
    matcher = difflib.SequenceMatcher(None, [mark[0] for mark in before], after, autojunk=len(before) > 3000)
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        old, new = " ".join(mark[0] for mark in before[start:end])[:40], " ".join(after[new_start:new_end])[:40]
        line = source.count("\n", 0, before[max(0, start - (action == "insert"))].start()) + 1
        if action != "equal":
            did = {"delete": f"dropped {old!r}", "insert": f"added {new!r}"}.get(action, f"read {old!r} as {new!r}")
            notes.append(f"line {line}: {did}")
    return notes


def _parse(path: Path, source: str) -> tuple[Any, list[str]]:
    try:
        return json.loads(source), []
    except json.JSONDecodeError as error:
        fault = error
    # Outside a string, no JSON has two opening braces in a row; the library would nest a page inside nothing.
    marks = _marks(source)
    doubled = {one.start() for one, following in pairwise(marks) if one[0] == following[0] == "{"}
    data = json_repair.loads("".join(char for index, char in enumerate(source) if index not in doubled))
    key = r"(?i)image[\W_]*prompt\W*:|text\W*:"
    cut_short = not source.rstrip("` \r\n\t").endswith(("}", "]"))
    if not data or cut_short or len(re.findall(key, source)) != len(re.findall(key, json.dumps(data))):
        raise Mistake(f"{path}, line {fault.lineno}: this is not JSON ({fault.msg}), and mending it could lose pages.")
    return data, _mendings(source, data)


def _check_names(path: Path, source: str, plan: _Plan, cast: list[Member]) -> None:
    names = [member.name for member in cast]
    for number, page in enumerate(plan.story, 1):
        listed = [name for name in page.characters if name.casefold() not in map(str.casefold, names)]
        for name in listed + strangers(" ".join((page.image_prompt or page.text).split()), cast):
            start = max(0, source.find((page.image_prompt or page.text)[:30]))
            line = source.count("\n", 0, max(start, source.find(name, start))) + 1
            raise Mistake(
                f'{path}, line {line}: page {number} names "{name}", who is not in the cast ({", ".join(names)}). '
                "Add them to Main Characters or mend the name; a word that names nobody goes in lower case."
            )


def read_plan(path: Path) -> Plan:
    try:
        if path.stat().st_size > limits.PLAN_BYTES:
            raise Mistake(f"{path} is larger than a plan may be ({limits.PLAN_BYTES // 1000} kB).")
        source = path.read_text("utf-8-sig")
        data, mended = _parse(path, source)
        plan = _Plan.model_validate(data)
    except OSError as error:
        raise Mistake(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Mistake(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = " ".join(
            str(part + 1) if isinstance(part, int) else part.replace("_", " ").title() for part in fault["loc"]
        )
        raise Mistake(f'{path}: {where or "plan"}: {fault["msg"]}. A plan has "Main Characters" and "Story".') from None
    except (RecursionError, ValueError):
        raise Mistake(f"{path} is nested too deeply to be a plan.") from None
    cast: dict[str, Character] = {}
    for role in plan.main_characters:
        if any(role.name.casefold() == other.name.casefold() for other in cast.values()):
            raise Mistake(f'{path}: two characters are called "{role.name}". Give each a name of its own.')
        character = Character(id=new_id(role.name, cast), **role.model_dump())
        cast[character.id] = character
    _check_names(path, source, plan, [Member(id=who.id, name=who.name, category=who.category) for who in cast.values()])
    panels = [
        Panel(
            id=f"p{n}",
            text=page.text or page.image_prompt,
            picture=" ".join((page.image_prompt or page.text).split()),
            location=" ".join(page.location_description.split()),
        )
        for n, page in enumerate(plan.story, 1)
    ]
    title = plan.title.strip() or " and ".join(who.name for who in list(cast.values())[:3]) or path.stem
    return Plan(title, tuple(cast.values()), tuple(panels), tuple(mended))
