"""What every reader is given, and what it returns."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.memory.panels import Panel, Script
from panelwright.memory.story import UNTITLED, Adapting, Character, new_id


@dataclass(frozen=True)
class Source:
    path: Path
    pages: int | None = None
    language: str | None = None

    def check_size(self, limit: int) -> None:
        try:
            size = self.path.stat().st_size
        except OSError as error:
            raise Mistake(f"Cannot read {self.path}: {error.strerror}.") from None
        if not self.path.is_file():  # reading a pipe might never end
            raise Mistake(f"Cannot read {self.path}: it is not a file.")
        if size > limit:
            raise Mistake(f"{self.path} is larger than a plan may be ({limit // 1000} kB). Divide the story.")

    def text(self) -> str:
        self.check_size(limits.PLAN_BYTES)
        try:
            text = self.path.read_text("utf-8-sig")
        except OSError as error:
            raise Mistake(f"Cannot read {self.path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise Mistake(f'{self.path} is not UTF-8 text. Save it as UTF-8; a spreadsheet calls that "CSV UTF-8".')
        if not text.strip():
            raise Mistake(f"{self.path} is empty. Check that it was saved.")
        # A story copied from a chat with a language model comes in a fence.
        if (lines := text.strip().split("\n"))[0].startswith("```") and lines[-1] == "```" and text.count("```") == 2:
            text = "\n".join(["", *lines[1:-1], ""])
        return unicodedata.normalize("NFC", text)


def key(name: str) -> str:
    """ "Image Prompt", "image_prompt" and "imagePrompt" are one key."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", name).casefold())


def one_line(text: str) -> str:
    return " ".join(text.split())


def name_in(text: str, name: str) -> str:
    """A name in capitals, as the text spells it elsewhere, or else with only its initials so."""
    if not name.isupper():
        return name
    spellings = re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I)
    titled = re.sub(r"(?<=\w['\u2019])S\b", "s", name.title())
    return next((one for one in spellings if one[0].isupper() and not one.isupper()), titled)


def cast_from(descriptions: dict[str, str]) -> tuple[Character, ...]:
    """For a file that does not say what kind of being each is. The Splitter finds that out."""
    cast: dict[str, Character] = {}
    for name, description in descriptions.items():
        who = Character(id=new_id(name, cast), name=name, category="", description=description)
        cast[who.id] = who
        if len(cast) > limits.CAST:
            break
    return tuple(cast.values())


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(tuple(parts)).encode()).hexdigest()[:12]


def _marked(panel: Panel) -> Panel:
    """One digest of what is drawn, and one of what is read, since new words need no new picture."""
    script = panel.script or Script()
    seen = _digest([panel.picture, panel.location, script.camera, script.light, script.cast])
    return panel.but(source=f"{seen}:{_digest([panel.text])}")


@dataclass(frozen=True)
class Plan:
    title: str
    characters: tuple[Character, ...]
    panels: tuple[Panel, ...]
    notes: tuple[str, ...] = ()
    """What was mended or left out."""
    author: str = ""
    to_adapt: tuple[Adapting, ...] = ()
    story_style: str | None = None
    references: dict[str, list[Path]] = field(default_factory=dict)
    story_id: int | None = None
    stated_scenes: frozenset[str] = frozenset()
    """The scene numbers that the file itself gives. A revision may change any other."""
    states_shots: bool = False

    def checked(self, path: Path) -> "Plan":
        """Holds every form to the same limits."""
        if not self.panels:
            raise Mistake(f"{path} holds no story: there is nothing in it to make a panel of.")
        if len(self.panels) > limits.PANELS:
            raise Mistake(f"{path} makes more than {limits.PANELS} panels, which is the limit. Divide the story.")
        if len(self.characters) > limits.CAST:
            raise Mistake(f"{path} has more than {limits.CAST} characters, which is the limit. Divide the story.")
        texts: dict[str, tuple[str, ...]] = {"the title": (self.title, self.author)}
        texts |= {f"the description of {who.name[:80]}": (who.name, who.description) for who in self.characters}
        for number, panel in enumerate(self.panels, 1):
            script = panel.script or Script()
            texts[f"panel {number}"] = panel.text, panel.location, script.heading, script.camera, script.notes
        for what, parts in texts.items():
            if (length := max(map(len, parts))) > limits.TEXT:
                raise Mistake(f"{path}: {what} has {length} characters, and the limit is {limits.TEXT}. Shorten it.")
        return replace(self, title=one_line(self.title) or UNTITLED, panels=tuple(map(_marked, self.panels)))
