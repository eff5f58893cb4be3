"""Reads a Fountain screenplay. Each paragraph of action opens a shot, which takes the lines that follow it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from screenplain import types
from screenplain.parsers import fountain

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.formats.numbering import following
from panelwright.formats.readers.headings import OPENING, read_heading
from panelwright.formats.readers.source import Plan, Source, cast_from, name_in, one_line
from panelwright.formats.speech import Speech
from panelwright.memory.panels import Panel, Script

LINES = 20_000
LINES_A_SHOT, LETTERS_A_SHOT = 2, 260
_CAMERA = re.compile(
    r"(?:(?:EXTREME|MEDIUM|VERY) )?(?:CLOSE[ -]?(?:UP|ON|SHOT)|ANGLE ON|WIDE (?:SHOT|ON)|WIDE$|E?CU\b|POV\b|INSERT\b"
    r"|(?:LONG|MEDIUM|ESTABLISHING|AERIAL|TRACKING|TWO)[ -]SHOT|(?:HIGH|LOW|REVERSE|WIDE) ANGLE)[^a-z]*?(?:$|[:.] )",
    re.M,
)
_TRANSITION = re.compile(r"(?:FADE|CUT|DISSOLVE) (?:IN|OUT|TO BLACK)[.:]?|THE END\.?")


@dataclass
class _Shot:
    script: Script
    place: str
    action: str = ""
    lines: list[Speech] = field(default_factory=list)

    def has_room(self, lines: list[Speech]) -> bool:
        said = self.lines + lines
        return not self.lines or (len(said) <= LINES_A_SHOT and sum(len(one.words) for one in said) <= LETTERS_A_SHOT)

    def panel(self, number: int, names: dict[str, str]) -> Panel:
        seen = {names[line.name or ""]: line.manner for line in self.lines if not line.unseen}
        action = one_line(self.action)
        seen = {} if re.match("(?i)they |both ", action) else seen  # the action already speaks for them all
        talking = [
            f"{name} talking{manner and ', ' + manner}."
            for name, manner in seen.items()
            if name.casefold() not in action.casefold()
        ]
        text = "\n".join(filter(None, [self.action, *map(str, self.lines)]))
        return Panel(
            id=f"p{number}",
            text=text or self.script.heading or self.script.camera,
            picture=one_line(" ".join([action, *talking])) or self.script.camera or self.place or one_line(text),
            location=self.place,
            script=self.script.but(
                shot=str(number), voices=tuple(dict.fromkeys(line.name or "" for line in self.lines))
            ),
        )


def _lines(dialog: Any) -> Iterator[Speech]:
    cue = str(dialog.character).rstrip("^ ")
    name = one_line(cue.partition("(")[0]).rstrip(":")
    extensions = [one for one in re.findall(r"\(([^()]*)\)", cue) if not re.match("(?i)cont", one)]
    manner, words = list[str](), list[str]()
    for aside, text in [*dialog.blocks, (True, "")]:
        if aside and words:
            yield Speech(" ".join(words), name, ", ".join(extensions + manner))
            manner, words = [], []
        if text := one_line(str(text)):
            # "(softly) Hello." on one line is a parenthetical to the parser, and would take the rest with it.
            said = re.fullmatch(r"\(?([^()]*)\)(.*)" if aside else "()(.*)", text) or re.fullmatch(
                r"\(([^()]*)()", text
            )
            manner += filter(None, [said and said[1].strip()])
            words += filter(None, [said[2].strip() if said else text])
    if manner:
        yield Speech(f"({', '.join(manner)})", name, ", ".join(extensions))


class _Breakdown:
    def __init__(self, stated: set[str]) -> None:
        self.shots: list[_Shot] = []
        self._scene, self._place, self._scenes, self._open = Script(), "", set(stated), False
        self._count = 0

    def _begin(self, camera: str = "") -> _Shot:
        """A heading or a camera direction makes a shot by itself only if nothing follows it."""
        last = self.shots[-1] if self._open else None
        if last and not (last.action or last.lines or (camera and last.script.camera)):
            last.script = last.script.but(camera=camera or last.script.camera)
        else:
            self.shots.append(_Shot(self._scene.but(camera=camera), self._place))
        self._open = True
        return self.shots[-1]

    def scene(self, heading: str, number: str | None) -> None:
        self._count += 1
        number = number or (
            following(self._scene.scene, self._scenes) if str(self._count) in self._scenes else str(self._count)
        )
        self._scenes.add(number)
        self._place, light = read_heading(heading)
        self._scene, self._open = Script(scene=number, heading=heading, light=light or self._scene.light), False
        self._begin()

    def action(self, lines: list[str]) -> None:
        text = "\n".join(filter(None, map(one_line, lines)))
        if _TRANSITION.fullmatch(text):
            return self.transition(text)
        if camera := _CAMERA.match(text):
            self._begin(camera[0].strip(":. "))
            text = text[camera.end() :].strip()
        if text:
            self._begin().action = text

    def dialogue(self, dialog: Any) -> None:
        if _CAMERA.match(cue := str(dialog.character)):
            return self.action([cue, *(str(text) for _, text in dialog.blocks)])
        lines = list(_lines(dialog))
        (self.shots[-1] if self._open and self.shots[-1].has_room(lines) else self._begin()).lines.extend(lines)

    def transition(self, words: str) -> None:
        if self.shots:
            self.shots[-1].script = self.shots[-1].script.but(notes=words)

    def take(self, part: Any) -> None:
        if isinstance(part, types.Slug) and not _CAMERA.match(str(part.line)):
            self.scene(one_line(str(part.line)), part.scene_number and str(part.scene_number))
        elif isinstance(part, types.Slug | types.Action):
            self.action([str(line) for line in part.lines])
        elif isinstance(part, types.Transition):
            self.transition(str(part.line))
        elif isinstance(part, types.Dialog | types.DualDialog):
            for dialog in (part.left, part.right) if isinstance(part, types.DualDialog) else (part,):
                self.dialogue(dialog)


def _tidied(source: Source) -> str:
    """Mends what editors and habit do to a script, and refuses what would take the parser minutes."""
    text = source.text().replace("\u00a0", " ")
    for opens, closes in (("/*", "*/"), ("[[", "]]")):
        if (start := text.find(opens, text.rfind(closes) + 1)) >= 0:
            number = text.count("\n", 0, start) + 1
            raise Mistake(f"{source.path}, line {number}: {opens} is never closed. End it with {closes}.")
    lines, tidy = text.split("\n"), list[str]()
    if len(lines) > LINES:
        raise Mistake(f"{source.path} has more than {LINES} lines, which is the limit. Divide the story.")
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if len(line) > limits.TEXT:
            raise Mistake(f"{source.path}, line {number}: a paragraph may have {limits.TEXT} characters. Divide it.")
        if line == "  " and below.strip() and not below.isupper() and not lines[number - 2].endswith(" "):
            continue  # Fountain's way to keep a speech together across an empty line
        heading = OPENING.match(line.strip()) and not (tidy and tidy[-1] and not line.isupper())
        tidy += ["", line.strip(), ""] if heading else [re.sub(r"\s{5,}", "    ", line.rstrip())]
    return "\n".join(tidy).lstrip("\n")


def read_fountain(source: Source) -> Plan:
    text = _tidied(source)
    play = fountain.parse(io.StringIO(text))
    stated = {str(part.scene_number) for part in play if isinstance(part, types.Slug) and part.scene_number}
    breakdown = _Breakdown(stated)
    for part in play:
        if len(breakdown.shots) <= limits.PANELS:
            breakdown.take(part)
    lines = [line for shot in breakdown.shots for line in shot.lines]
    spelled = {cue.casefold(): name_in(text, cue) for cue in dict.fromkeys(line.name or "" for line in lines)}
    names = {line.name or "": spelled[(line.name or "").casefold()] for line in lines}
    about = {name: " ".join(map(str, play.get_rich_attribute(name))) for name in ("Title", "Author", "Authors")}
    return Plan(
        about["Title"],
        cast_from({names[line.name or ""]: "" for line in lines if not line.unseen}),
        tuple(shot.panel(number, names) for number, shot in enumerate(breakdown.shots, 1)),
        author=about["Author"] or about["Authors"],
        to_adapt=("cast", "place"),
        story_style="film",
        stated_scenes=frozenset(stated),
    )
