"""The story as the agents share it. Each operation commits a whole new one."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from statistics import fmean
from typing import Literal, Self

from pydantic import Field

from panelwright.configs.profile import Setup
from panelwright.memory.panels import Panel
from panelwright.memory.sheets import Base, Concept, Reference, Sheet
from panelwright.values import Fault, File, Light, Trait, Value, Wording

Status = Literal["running", "waiting", "done", "failed", "cancelled"]
Gate = Literal["plan", "sheets"]
Adapting = Literal["translate", "cast", "place", "depict"]
LANGUAGE = r"^[A-Za-z]{2,3}(?:-[A-Za-z]{4})?(?:-[A-Za-z]{2})?$"
UNTITLED = "Untitled"
PLACE = ""
"""Stands for a panel's place in a list of its subjects."""


class Brief(Value):
    """What the user asked for."""

    idea: str
    panels: int
    style: str
    story_style: str
    aspect: float
    seed: int
    setup: Setup
    references: dict[str, Reference] = Field(default_factory=dict)
    style_picture: File | None = None
    language: str = Field(default="en", pattern=LANGUAGE)
    """Of the title and the captions, as a BCP 47 tag. Prompts are always in English."""
    author: str = ""
    story_id: int | None = None
    """Its number in ViStoryBench, if it came from there."""
    enlarges: bool = False
    """Whether its panels go through the profile's upscaler. A story that began without one keeps its size."""
    account: str = ""
    """What the user's record of spending knows it by, if it pays for pictures."""


class Character(Value):
    id: str
    name: str
    category: str
    description: str


class Scene(Value):
    id: str
    description: str
    light: Light


class Revision(Value):
    feedback: str
    panels: tuple[str, ...]
    lasting: bool = True
    """Whether later revisions are reminded of it."""


class Loop(Value):
    """Where the audit and repair loop stands."""

    round: int = 0
    to_repair: tuple[str, ...] = ()
    closed: bool = False
    scope: dict[str, tuple[str, ...]] | None = None
    """After a change, the panels that it touched and whom in them (everyone, if none): nothing else is repaired."""

    def findings(self, panel: Panel) -> list[Fault]:
        """Those of a panel's findings that the loop may act on."""
        if panel.locked or (self.scope is not None and panel.id not in self.scope):
            return []
        subjects = self.scope and self.scope[panel.id]
        return [finding for finding in panel.findings if not subjects or (finding.subject or PLACE) in subjects]


class Story(Value):
    brief: Brief
    title: str = ""
    problem: str = ""
    ending: str = ""
    planned: bool = False
    characters: tuple[Character, ...] = ()
    scenes: tuple[Scene, ...] = ()
    panels: tuple[Panel, ...] = ()
    sheets: dict[str, Sheet] = Field(default_factory=dict)
    mains: dict[str, str] = Field(default_factory=dict)
    """The sheet that stands for a subject, where that is no longer its first."""
    style: Wording | None = None
    style_concept: Concept | None = None
    inserted: int = 0
    to_adapt: tuple[Adapting, ...] = ()
    """What the Splitter has yet to do to the user's text before its new panels can be staged."""
    to_survey: bool = False
    """Its panels came as pictures, from which the sheets have yet to be taken."""
    gates: tuple[Gate, ...] = ()
    """What the user still wants to review."""
    revisions: tuple[Revision, ...] = ()
    """Changes of plot that the Planner has yet to make."""
    conversation: tuple[str, ...] = ()
    loop: Loop = Loop()

    def panel(self, panel_id: str) -> Panel:
        return next(panel for panel in self.panels if panel.id == panel_id)

    def number(self, panel_id: str) -> int:
        return [panel.id for panel in self.panels].index(panel_id) + 1

    def scene(self, scene_id: str | None) -> Scene:
        return next(scene for scene in self.scenes if scene.id == scene_id)

    def name(self, subject: str) -> str:
        named = {character.id: character.name for character in self.characters}
        named |= {scene.id: f"scene {number}" for number, scene in enumerate(self.scenes, 1)}
        return named.get(subject) or f"the {self.noun(subject)}"

    def noun(self, subject: str) -> str:
        """What the story calls a character's kind, or a prop."""
        if character := self.character(subject):
            return character.category
        return self.sheets[self.main(subject)].category

    def character(self, subject: str) -> Character | None:
        return next((character for character in self.characters if character.id == subject), None)

    def props(self) -> list[str]:
        return list(dict.fromkeys(sheet.subject for sheet in self.sheets.values() if sheet.kind == "prop"))

    def main(self, subject: str) -> str:
        return self.mains.get(subject, subject)

    def before(self, panel: Panel) -> Panel | None:
        place = self.number(panel.id) - 1
        return self.panels[place - 1] if place else None

    def worn(self, subject: str, panel: Panel) -> str:
        """The sheet that someone comes into a panel with. A locked panel may show one that the story has left."""
        earlier = [one.appearance(subject) for one in self.panels[: self.number(panel.id) - 1] if not one.locked]
        return next((appearance.sheet for appearance in reversed(earlier) if appearance), self.main(subject))

    def plate(self, panel: Panel) -> Sheet:
        return self.sheets[panel.plate or ""]

    def where(self, panels: Iterable[Panel]) -> str:
        """Such as "panels 2, 5"."""
        numbers = [str(self.number(panel.id)) for panel in panels]
        return f"panel{'s' * (len(numbers) > 1)} {', '.join(numbers)}" if numbers else "no panel"

    def fresh_id(self, name: str) -> str:
        return new_id(name, [*self.sheets, *(character.id for character in self.characters), "style"])

    def successor(self, old: Sheet, traits: tuple[Trait, ...] = ()) -> Sheet:
        """A sheet to be made from `old` by an edit, or from nothing if `old` itself is only words so far."""
        base = Base(sheet=old.id, traits=traits) if old.picture or old.base or old.supplied else None
        # A concept learned here knows only the old picture. The user's own LoRA knows the subject.
        concept = old.concept if old.concept and old.concept.weights is None else None
        return old.renamed(self.fresh_id(old.subject)).but(picture=None, more_pictures=(), concept=concept, base=base)

    def cast_of(self, panel: Panel) -> list[str]:
        """The ids of its characters, without the props."""
        return [a.subject for a in panel.appearances if self.sheets[a.sheet].kind == "character"]

    def with_panels(self, *changed: Panel) -> Self:
        by_id = {panel.id: panel for panel in changed}
        return self.but(panels=tuple(by_id.get(panel.id, panel) for panel in self.panels))

    def with_character(self, changed: Character) -> Self:
        return self.but(characters=tuple(changed if one.id == changed.id else one for one in self.characters))

    def with_main(self, sheet: Sheet) -> Self:
        return self.with_sheets(sheet).but(mains=self.mains | {sheet.subject: sheet.id})

    def with_scenes_in_order(self) -> Self:
        """As the panels come to them, less any that no panel is in."""
        return self.but(scenes=tuple(map(self.scene, dict.fromkeys(p.scene for p in self.panels if p.scene))))

    def with_sheets(self, *changed: Sheet) -> Self:
        return self.but(sheets=self.sheets | {sheet.id: sheet for sheet in changed})

    @property
    def dino_index(self) -> float | None:
        """Audit & Repair's Consistency Index."""
        cosines = [panel.audit.likeness for panel in self.panels if panel.audit]
        return round(100 * (fmean(cosines) + 1) / 2, 1) if cosines else None

    @property
    def on_model(self) -> float | None:
        """The share of the checked appearances that have no open finding."""
        clean = [
            all(finding.subject != who for finding in panel.findings)
            for panel in self.panels
            if panel.audit
            for who in self.cast_of(panel)
        ]
        return round(fmean(clean), 3) if clean else None


def new_id(name: str, taken: Collection[str]) -> str:
    """A readable id that is not yet taken."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    base = "-".join(re.findall("[a-z0-9]+", plain))[:24] or "someone"
    return next(one for n in range(1, len(taken) + 2) if (one := base if n == 1 else f"{base}-{n}") not in taken)
