"""The operations on a story. Feedback, `panelwright edit` and Python callers all come down to these.

`who` is a character or a prop, by name, kind or id. Panels and scenes go by their numbers, from 1, and no panels means
all of them.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints, ValidationError

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.tools.language.looks import trait_from
from panelwright.values import Angle, Light, Mood, Shot, Trait, Value

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.TEXT)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Numbers = tuple[int, ...]
SomeNumbers = Annotated[Numbers, Field(min_length=1)]


class Operation(Value):
    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            fault = error.errors()[0]
            raise Mistake(f"{type(self).__name__}: {fault['loc'][0]}: {fault['msg']}.") from None

    def __str__(self) -> str:
        """Short enough to name a version by. A file is given by its name alone, since a project may be passed on."""

        def plain(value: object) -> str:
            if isinstance(value, tuple):
                return ",".join(map(plain, value))
            if isinstance(value, Trait) and not value.item:
                return f"{value} {value.part}"
            return value.name if isinstance(value, Path) else str(value)

        given = [
            (name, value) for name, value in self if name != "op" and value != type(self).model_fields[name].default
        ]
        return " ".join([dict(self)["op"], *(f"{name}={plain(value)}" for name, value in given)])


class Dress(Operation):
    """Give someone a trait, such as "purple dress" or "crown", or take it away."""

    op: Literal["dress"] = "dress"
    who: Name
    trait: Annotated[Trait, BeforeValidator(lambda value: trait_from(value) if isinstance(value, str) else value)]
    remove: bool = False
    panels: Numbers = ()
    mask: Path | None = None


class Replace(Operation):
    """Turn a character or a prop into another, such as "a ginger cat"."""

    op: Literal["replace"] = "replace"
    who: Name
    by: Words
    panels: Numbers = ()


class Rename(Operation):
    """Give a character another name, in the captions too."""

    op: Literal["rename"] = "rename"
    who: Name
    name: Name


class Redesign(Operation):
    """Draw another sheet for a character or a prop."""

    op: Literal["redesign"] = "redesign"
    who: Name


class Adopt(Operation):
    """Take your own pictures as the sheet of a character or a prop."""

    op: Literal["adopt"] = "adopt"
    who: Name
    pictures: Annotated[tuple[Path, ...], Field(min_length=1, max_length=limits.REFERENCES)]


class Act(Operation):
    """Change what a character does, such as "sitting", or how it feels."""

    op: Literal["act"] = "act"
    who: Name
    action: Words | None = None
    mood: Mood | None = None
    panels: Numbers = ()


class Add(Operation):
    """Bring a member of the cast, or any prop, into some panels."""

    op: Literal["add"] = "add"
    who: Name
    panels: Numbers = ()


class Remove(Operation):
    """Take a character or a prop out of some panels."""

    op: Literal["remove"] = "remove"
    who: Name
    panels: Numbers = ()


class Move(Operation):
    """Put someone to the left or the right of the others."""

    op: Literal["move"] = "move"
    who: Name
    side: Literal["left", "right"]
    panels: Numbers = ()


class Relight(Operation):
    """Change the light of some scenes or panels."""

    op: Literal["relight"] = "relight"
    light: Light
    scenes: Numbers = ()
    panels: Numbers = ()


class Relocate(Operation):
    """Set some scenes or panels in another place."""

    op: Literal["relocate"] = "relocate"
    place: Words
    scenes: Numbers = ()
    panels: Numbers = ()


class Restyle(Operation):
    """Change the style of every picture, to one in words or to that of a picture."""

    op: Literal["restyle"] = "restyle"
    style: Words | None = None
    picture: Path | None = None


class Redo(Operation):
    """Draw some panels again, perhaps with another camera, or several times to choose from."""

    op: Literal["redo"] = "redo"
    panels: SomeNumbers
    shot: Shot | None = None
    angle: Angle | None = None
    takes: int = Field(default=1, ge=1, le=limits.TAKES)


class Choose(Operation):
    """Use one of a panel's takes."""

    op: Literal["choose"] = "choose"
    panel: int
    take: int


class Follow(Operation):
    """Draw a panel again, laid out as a sketch or a depth map is."""

    op: Literal["follow"] = "follow"
    panel: int
    picture: Path
    kind: Literal["sketch", "depth"] = "sketch"


class PutBack(Operation):
    """Use your own picture, such as the panel painted over, as a panel."""

    op: Literal["put-back"] = "put-back"
    panel: int
    picture: Path


class Retouch(Operation):
    """Draw something in the white part of a mask; with no prompt, fill it with the place."""

    op: Literal["retouch"] = "retouch"
    panel: int
    mask: Path
    prompt: Words | None = None


class Mend(Operation):
    """Accept one of a panel's findings, by its number from 1, and have it repaired."""

    op: Literal["mend"] = "mend"
    panel: int
    finding: int = 1


class Dismiss(Operation):
    """Close one of a panel's findings, by its number from 1: the picture is as you want it."""

    op: Literal["dismiss"] = "dismiss"
    panel: int
    finding: int = 1


class Caption(Operation):
    """Set a panel's caption, word for word."""

    op: Literal["caption"] = "caption"
    panel: int
    text: Words


class Retitle(Operation):
    """Set the story's title."""

    op: Literal["retitle"] = "retitle"
    title: Words


class Lock(Operation):
    """Keep every change away from some panels."""

    op: Literal["lock"] = "lock"
    panels: SomeNumbers


class Unlock(Operation):
    """Let some locked panels change again."""

    op: Literal["unlock"] = "unlock"
    panels: SomeNumbers


class Delete(Operation):
    """Delete some panels."""

    op: Literal["delete"] = "delete"
    panels: SomeNumbers


class Insert(Operation):
    """Add a panel after another, or after 0 to open the story. Without a text, the Planner writes one."""

    op: Literal["insert"] = "insert"
    after: int
    text: Words | None = None


class Reorder(Operation):
    """Put the panels in a new order, given as all of their present numbers."""

    op: Literal["reorder"] = "reorder"
    order: SomeNumbers


class Rewrite(Operation):
    """Have the Planner rewrite some pages."""

    op: Literal["rewrite"] = "rewrite"
    feedback: Words
    panels: Numbers = ()


class Approve(Operation):
    """Pass the review that the story is waiting for."""

    op: Literal["approve"] = "approve"


class Undo(Operation):
    """Go back to before the last change."""

    op: Literal["undo"] = "undo"


AnyChange = (
    Dress | Replace | Rename | Redesign | Adopt | Act | Add | Remove | Move | Relight | Relocate | Restyle | Redo
    | Choose | Follow | PutBack | Retouch | Caption | Retitle | Lock | Unlock | Delete | Insert | Reorder | Rewrite
    | Mend | Dismiss | Approve | Undo
)  # fmt: skip
Change = Annotated[AnyChange, Field(discriminator="op")]
