"""The story as the agents share it. Each operation commits a whole new one."""

import re
import unicodedata
from collections.abc import Collection
from statistics import fmean
from typing import Literal, Self

from pydantic import Field

from panelwright.configs.profile import Setup
from panelwright.values import Angle, Box, Fault, File, Light, Look, Mood, Shot, Value, Wording

Status = Literal["running", "waiting", "done", "failed", "cancelled"]
Gate = Literal["plan", "sheets"]


class Brief(Value):
    """What the user asked for."""

    idea: str
    panels: int
    style: str
    story_style: str
    aspect: float
    seed: int
    setup: Setup
    references: dict[str, File] = Field(default_factory=dict)


class Concept(Value):
    file: File
    weights: str
    """The hash of the weights that it was learned against."""


class Sheet(Value):
    """The reference for one look of a character, for a prop, or for a place, whose sheet is called its plate."""

    id: str
    subject: str
    kind: Literal["character", "prop", "scene"]
    look: Look | None = None
    wording: Wording | None = None
    picture: File | None = None
    supplied: bool = False
    """The user's own picture, which is never redrawn."""
    concept: Concept | None = None

    @property
    def mark(self) -> str:
        return f"<{self.id}>"


class Character(Value):
    id: str
    name: str
    category: str
    description: str


class Scene(Value):
    id: str
    description: str
    light: Light


class Appearance(Value):
    subject: str
    sheet: str
    action: str = ""
    pose: str = ""
    """The action in the image model's words."""
    mood: Mood = "happy"
    holding: str | None = None
    box: Box | None = None
    pending: Literal["polish", "edit"] | None = None
    """What the Grid Editor still owes it: the consistency pass, or a change of look."""


class Audit(Value):
    findings: tuple[Fault, ...]
    mismatch: dict[str, float]
    likeness: float

    @property
    def badness(self) -> tuple[int, int, float]:
        """Orders two pictures of one panel: who is absent, who is at fault, and how far they are from their sheets."""
        missing = sum(finding.kind == "missing" for finding in self.findings)
        return missing, len({finding.subject for finding in self.findings}), round(sum(self.mismatch.values()), 2)


class Attempt(Value):
    round: int
    method: Literal["edit", "redraw"]
    scale: float
    outcome: Literal["kept", "too subtle", "over-edited", "no better"]


class Panel(Value):
    id: str
    text: str
    picture: str
    """What the picture should show, as the plan says it."""
    location: str
    scene: str | None = None
    light: Light = "day"
    shot: Shot = "medium"
    angle: Angle = "eye level"
    cast: tuple[Appearance, ...] | None = None
    """Characters and standing props, from left to right. None until the Splitter has staged the panel."""
    undrawn: tuple[str, ...] = ()
    take: int = 0
    locked: bool = False
    image: File | None = None
    audit: Audit | None = None
    attempts: tuple[Attempt, ...] = ()

    @property
    def appearances(self) -> tuple[Appearance, ...]:
        return self.cast or ()

    @property
    def findings(self) -> tuple[Fault, ...]:
        return self.audit.findings if self.audit else ()

    def blank(self) -> Self:
        cast = self.cast and tuple(appearance.but(box=None, pending=None) for appearance in self.cast)
        return self.but(image=None, audit=None, attempts=(), cast=cast)


class Revision(Value):
    feedback: str
    panels: tuple[str, ...]


class Loop(Value):
    """Where the audit and repair loop stands."""

    round: int = 0
    to_repair: tuple[str, ...] = ()
    closed: bool = False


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
    style: Wording | None = None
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
        wording = self.sheets[subject].wording if subject in self.sheets else None
        return named.get(subject) or f"the {wording.label if wording else subject}"

    def cast_of(self, panel: Panel) -> list[str]:
        """The ids of its characters, without the props."""
        return [a.subject for a in panel.appearances if self.sheets[a.sheet].kind == "character"]

    def with_panels(self, *changed: Panel) -> Self:
        by_id = {panel.id: panel for panel in changed}
        return self.but(panels=tuple(by_id.get(panel.id, panel) for panel in self.panels))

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
