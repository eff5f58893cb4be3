"""A panel, who is in it, and the work that it is still owed."""

from collections.abc import Callable
from typing import Literal, Self

from panelwright.tools.briefs import Enlarged, Guide
from panelwright.values import ALL_OVER, Angle, Box, Fault, File, Light, Mood, Part, Shared, Shot, Side, Trait, Value

Owed = Literal["backdrop", "layout", "relight", "restyle"]


class Appearance(Value):
    subject: str
    sheet: str
    action: str = ""
    pose: str | None = ""
    """The action in the image model's words; None until the Splitter has found them."""
    mood: Mood = "happy"
    holding: str | None = None
    using: str = ""
    """The furniture or vehicle that is drawn with it."""
    side: Side = "front"
    shared: Shared | None = None
    box: Box | None = None
    excused: tuple[Part, ...] = ()
    """In pictures made elsewhere, what the story has changed by now. In ours, a change gets a sheet of its own."""
    pending: Literal["polish", "edit", "draw", "erase"] | None = None
    was: str | None = None
    """The sheet that the picture still shows, while an edit is pending."""
    changed: tuple[Trait, ...] = ()
    """What a pending edit changes. With none, it is the whole figure."""
    mask: File | None = None
    """The user's own mask for a pending edit."""

    @property
    def all_over(self) -> bool:
        """Whether a pending edit reaches the whole figure, and its face with it."""
        return not self.changed or any(trait.part in ALL_OVER for trait in self.changed)

    @property
    def covered(self) -> bool:
        """Whether something or someone hides a part of it."""
        return bool(self.using or (self.shared and self.shared.touching))

    def unposed(self) -> Self:
        return self.but(pose=None, using="", side="front", shared=None)

    def settled(self) -> Self:
        return self.but(pending=None, was=None, changed=(), mask=None)


class Audit(Value):
    findings: tuple[Fault, ...]
    mismatch: dict[str, float]
    likeness: float

    @property
    def badness(self) -> tuple[int, int, float]:
        """Orders two pictures of one panel: who is absent, who is at fault, and how far they are from their sheets."""
        missing = sum(finding.kind == "missing" for finding in self.findings)
        return missing, len({finding.subject for finding in self.findings}), round(sum(self.mismatch.values()), 2)


Outcome = Literal["kept", "too subtle", "over-edited", "no better"]


class Attempt(Value):
    round: int
    method: Literal["edit", "redraw"]
    scale: float
    outcome: Outcome


class Take(Value):
    number: int
    image: File
    backdrop: File | None
    boxes: dict[str, Box]


class Retouching(Value):
    mask: File
    prompt: str | None


class Script(Value):
    """What a screenplay or a shot list says of a panel, besides its words."""

    scene: str = ""
    heading: str = ""
    shot: str = ""
    """Its number, which it keeps through revisions."""
    camera: str = ""
    light: Light | None = None
    seconds: float | None = None
    voices: tuple[str, ...] = ()
    """Who speaks, as the panel's text names them. Not all of them need be in the cast."""
    cast: tuple[str, ...] | None = None
    """The ids of exactly those who are seen, where the file lists them."""
    notes: str = ""


class Panel(Value):
    id: str
    text: str
    picture: str
    """What the picture should show, as the plan says it."""
    location: str
    script: Script | None = None
    source: str = ""
    """What the user's file said of it, by which a revised file's unchanged panels are known."""
    scene: str | None = None
    plate: str | None = None
    light: Light = "day"
    shot: Shot = "medium"
    angle: Angle = "eye level"
    lean: Literal["left", "right"] | None = None
    """The side that a figure takes when it is alone."""
    cast: tuple[Appearance, ...] | None = None
    """Characters and standing props, from left to right. None until the Splitter has staged the panel."""
    undrawn: tuple[str, ...] = ()
    guide: Guide | None = None
    take: int = 0
    takes_wanted: int = 1
    takes: tuple[Take, ...] = ()
    locked: bool = False
    image: File | None = None
    enlarged: Enlarged | None = None
    backdrop: File | None = None
    """The picture without its figures, where that is known."""
    own: bool = False
    """The user's own pixels are in it, so it is never drawn again unasked."""
    accepted: tuple[Fault, ...] | None = ()
    """Mismatches that the user made by hand. None until the next audit has seen them."""
    owed: tuple[Owed, ...] = ()
    retouchings: tuple[Retouching, ...] = ()
    audit: Audit | None = None
    attempts: tuple[Attempt, ...] = ()

    @property
    def appearances(self) -> tuple[Appearance, ...]:
        return self.cast or ()

    @property
    def delivered(self) -> File | None:
        """The picture as the user gets it. All work is done on `image`."""
        return self.enlarged.file if self.enlarged and self.enlarged.of == self.image else self.image

    @property
    def players(self) -> list[Appearance]:
        """Those who share an act, in the order of their parts."""
        parts = {one.shared.part: one for one in self.appearances if one.shared}
        return [parts[part] for part in sorted(parts)]

    def parted(self, subject: str) -> Self:
        """Without the act that this one shares. Those whom it touched are to be drawn again, each alone."""

        def alone(one: Appearance) -> Appearance:
            if not (one.shared and one.shared.touching):
                return one.but(shared=None)
            pending = one.pending if one.pending == "erase" or not self.image else "draw"
            return one.unposed().but(action=one.pose or "standing", holding=None, pending=pending)

        return (
            self.recast(lambda one: alone(one) if one.shared else one)
            if subject in {one.subject for one in self.players}
            else self
        )

    @property
    def findings(self) -> tuple[Fault, ...]:
        return self.audit.findings if self.audit else ()

    @property
    def to_compose(self) -> bool:
        """Whether a figure, the layout or the backdrop is to be drawn into the picture that it has."""
        return "backdrop" in self.owed or "layout" in self.owed or any(a.pending == "draw" for a in self.appearances)

    @property
    def to_repaint(self) -> bool:
        return "relight" in self.owed or "restyle" in self.owed

    def appearance(self, subject: str) -> Appearance | None:
        return next((appearance for appearance in self.appearances if appearance.subject == subject), None)

    def recast(self, change: Callable[[Appearance], Appearance]) -> Self:
        return self.but(cast=self.cast and tuple(map(change, self.cast)))

    def with_appearance(self, changed: Appearance) -> Self:
        return self.recast(lambda a: changed if a.subject == changed.subject else a)

    def stale(self, *owed: Owed) -> Self:
        """Its picture is about to change, so what was known of it no longer holds."""
        owing = tuple(dict.fromkeys((*self.owed, *owed))) if self.image else ()
        return self.but(owed=owing, audit=None, attempts=(), takes=())

    def blank(self) -> Self:
        cast = self.cast and tuple(a.settled().but(box=None) for a in self.cast if a.pending != "erase")
        return self.but(
            image=None, enlarged=None, backdrop=None, cast=cast, own=False, accepted=(), retouchings=()
        ).stale()

    def showing(self, take: Take) -> Self:
        placed = self.recast(lambda a: a.but(box=take.boxes.get(a.subject, a.box)))
        return placed.but(image=take.image, backdrop=take.backdrop, audit=None)
