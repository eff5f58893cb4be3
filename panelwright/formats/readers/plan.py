"""Reads the plans that Plot'n Polish and Audit & Repair print, as JSON or YAML."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints, model_validator

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.formats.readers.records import Record, Text, validated
from panelwright.formats.readers.source import Plan, Source, key, one_line
from panelwright.formats.readers.trees import read_json, read_yaml
from panelwright.formats.readers.vistorybench import read_vistorybench
from panelwright.memory.panels import Panel
from panelwright.memory.story import Character, new_id
from panelwright.tools.language.languages import language_of
from panelwright.tools.language.mentions import Member, strangers


class _Role(Record):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    category: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    description: Text = ""


class _Page(Record):
    text: Text = ""
    image_prompt: Text = ""
    location_description: Text = ""
    characters: list[str] = Field(default=[], max_length=limits.CAST)

    @model_validator(mode="after")
    def _says_something(self) -> "_Page":
        if not (self.text + self.image_prompt).strip():
            raise ValueError("it has neither Text nor Image_Prompt")
        return self


class _Plan(Record):
    title: Text = ""
    author: Text = ""
    main_characters: list[_Role] = Field(max_length=limits.CAST)
    story: list[_Page] = Field(min_length=1, max_length=limits.PANELS)


def _check_names(path: Path, source: str, plan: _Plan, cast: list[Member]) -> None:
    names = [member.name for member in cast]
    # Capitals tell of names only in English.
    english = language_of(" ".join(page.image_prompt or page.text for page in plan.story)) == "en"
    for number, page in enumerate(plan.story, 1):
        listed = [name for name in page.characters if name.casefold() not in map(str.casefold, names)]
        for name in listed + (strangers(one_line(page.image_prompt or page.text), cast) if english else []):
            start = max(0, source.find((page.image_prompt or page.text)[:30]))
            line = source.count("\n", 0, max(start, source.find(name, start))) + 1
            raise Mistake(
                f'{path}, line {line}: page {number} names "{name}", who is not in the cast ({", ".join(names)}). '
                "Add them to Main Characters or mend the name; a word that names nobody goes in lower case."
            )


def read_plan(given: Source) -> Plan:
    path, source = given.path, given.text()
    data, mended = (
        (read_yaml(path, source), []) if path.suffix.lower() in (".yaml", ".yml") else read_json(path, source)
    )
    if isinstance(data, dict) and "shots" in map(key, map(str, data)):
        return read_vistorybench(given, data, mended)
    plan = validated(_Plan, data, path, 'A plan has "Main Characters" and "Story".')
    cast: dict[str, Character] = {}
    for role in plan.main_characters:
        if any(role.name.casefold() == other.name.casefold() for other in cast.values()):
            raise Mistake(f'{path}: two characters are called "{role.name}". Give each a name of its own.')
        character = Character(id=new_id(role.name, cast), **{field: one_line(words) for field, words in role})
        cast[character.id] = character
    _check_names(path, source, plan, [Member(id=who.id, name=who.name, category=who.category) for who in cast.values()])
    panels = [
        Panel(
            id=f"p{n}",
            text=page.text or page.image_prompt,
            picture=one_line(page.image_prompt or page.text),
            location=one_line(page.location_description),
        )
        for n, page in enumerate(plan.story, 1)
    ]
    title = plan.title.strip() or " and ".join(who.name for who in list(cast.values())[:3])
    return Plan(title, tuple(cast.values()), tuple(panels), tuple(mended), plan.author)
