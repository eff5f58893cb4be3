"""Reads ViStoryBench's `story.json`, with the reference pictures that lie beside it."""

from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field, StringConstraints, model_validator

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.formats.pictures import list_pictures
from panelwright.formats.readers.records import Record, Text, validated
from panelwright.formats.readers.source import Plan, Source, cast_from, key, one_line
from panelwright.memory.panels import Panel, Script

Said = TypeVar("Said")
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


class _Both(Record, Generic[Said]):
    en: Said | None = None
    ch: Said | None = None

    @model_validator(mode="before")
    @classmethod
    def _one_for_both(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"en": data}


def _english(text: _Both[str]) -> str:
    return one_line(text.en or text.ch or "")


class _Role(Record):
    name_en: Text = ""
    name_ch: Text = ""
    prompt_en: Text = ""
    prompt_ch: Text = ""


class _Shot(Record):
    index: int | None = None
    plot_correspondence: _Both[Text]
    setting_description: _Both[Text] = _Both[Text]()
    shot_perspective_design: _Both[Text] = _Both[Text]()
    static_shot_description: _Both[Text] = _Both[Text]()
    characters_appearing: _Both[Annotated[list[Text], Field(max_length=limits.CAST)]] | None = None


class _Story(Record):
    title: Text = ""
    characters: dict[Name, _Role] = Field(max_length=limits.CAST)
    shots: list[_Shot] = Field(min_length=1, max_length=limits.PANELS)


def _references(beside: Path, names: list[str]) -> dict[str, list[Path]]:
    """Found by listing the folder, so that no name in the file can lead out of it."""
    folders = {key(folder.name): folder for folder in sorted((beside / "image").glob("*/"))}
    return {name: list_pictures(folders[key(name)])[: limits.REFERENCES] for name in names if key(name) in folders}


def read_vistorybench(source: Source, data: Any, mended: list[str]) -> Plan:
    story = validated(_Story, data, source.path, 'A ViStoryBench story has "Characters" and "Shots".')
    cast = cast_from({name: role.prompt_en or role.prompt_ch for name, role in story.characters.items()})
    ids = {
        key(n): who.id for who, r in zip(cast, story.characters.values(), strict=True) for n in (r.name_ch, r.name_en)
    }
    ids |= {key(who.name): who.id for who in cast}
    chinese, panels, notes = (source.language or "").startswith("zh"), [], list(mended)
    for number, shot in enumerate(sorted(story.shots, key=lambda shot: shot.index or 0), 1):
        plot, listed = shot.plot_correspondence, shot.characters_appearing
        names = [name for name in listed.en or listed.ch or [] if key(name)] if listed else []
        notes += [f'shot {number} lists "{name}", who is not in Characters' for name in names if key(name) not in ids]
        seen = tuple(dict.fromkeys(ids[key(name)] for name in names if key(name) in ids))
        picture = _english(shot.static_shot_description) or _english(plot)
        if not picture:
            raise Mistake(f"{source.path}: shot {number} has no Plot Correspondence. Say what happens in it.")
        panel = Panel(
            id=f"p{number}",
            text=(chinese and plot.ch) or plot.en or plot.ch or picture,
            picture=picture,
            location=_english(shot.setting_description),
            script=Script(camera=_english(shot.shot_perspective_design), cast=seen if listed else None),
        )
        panels.append(panel)
    folder = source.path.resolve().parent
    references = _references(folder, [who.name for who in cast])
    if unseen := [who.name for who in cast if who.name not in references]:
        notes.append(f"found no picture in image/ of {', '.join(unseen)}, who will be drawn from words")
    story_id = int(folder.name) if folder.name.isdecimal() else None
    return Plan(
        story.title, cast, tuple(panels), tuple(notes), to_adapt=("cast",), references=references, story_id=story_id
    )
