"""The story and the transcript as plain text."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from panelwright.memory.records import Entry
from panelwright.memory.story import Status, Story
from panelwright.memory.view import undrawn


def printable(text: str) -> str:
    """A story's words must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def agent_name(agent: str) -> str:
    return agent.replace("_", " ").title()


def summary(story: Story, status: Status) -> Iterator[str]:
    yield f"{story.title or 'Untitled'} ({status}, {story.brief.setup.name} profile)"
    for character in story.characters:
        yield f"  {character.name}, {character.category}: {character.description}"
    for number, scene in enumerate(story.scenes, 1):
        yield f"  Scene {number}: {scene.description}"
    for number, panel in enumerate(story.panels, 1):
        shot = f"[shot {panel.script.shot}] " if panel.script and panel.script.shot not in ("", str(number)) else ""
        yield f"  {number}. {shot}" + panel.text.replace("\n", "\n     ") + " (locked)" * panel.locked
        yield from (
            f"     take {n}: {take.image}" + " (shown)" * (take.image == panel.image)
            for n, take in enumerate(panel.takes, 1)
        )
    if notes := undrawn(story):
        yield "The image model could not draw:"
        yield from (f"  {note}" for note in notes)
    if story.dino_index is not None:
        on_model = "" if story.on_model is None else f"{story.on_model:.0%} of appearances are on model. "
        yield f"{on_model}DINO index: {story.dino_index}."
    findings = [f"  Panel {n}: {f.problem}" for n, panel in enumerate(story.panels, 1) for f in panel.findings]
    if findings:
        yield f"Open findings: {len(findings)}"
        yield from findings


def _brief(value: Any) -> str:
    return textwrap.shorten(json.dumps(value, ensure_ascii=False), 320, placeholder=" ...")


def transcript(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        clock = entry.time.astimezone().strftime("%H:%M:%S")
        if entry.kind == "assignment":
            yield f"{clock} {agent_name(entry.agent)}: {entry.text} {' '.join((entry.inputs or {})['ids'])}".rstrip()
        elif entry.kind == "call":
            yield f"    {entry.text}, " + ("from an earlier call" if entry.reused else f"{entry.seconds} s")
            yield f"      in:  {_brief(entry.inputs)}"
            yield f"      out: {_brief(entry.result)}"
        elif entry.agent in ("user", "orchestrator"):
            yield f"{clock} {agent_name(entry.agent)} ({entry.kind}): {entry.text}"
        else:
            yield textwrap.indent(entry.text, "    > ")
        yield from (f"      picture: {picture}" for picture in entry.pictures)
