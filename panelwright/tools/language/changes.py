"""The typed operations that feedback becomes. Panels and scenes go by their numbers, from 1."""

from typing import Annotated, Literal

from pydantic import Field

from panelwright.values import Light, Shot, Trait, Value


class Dress(Value):
    op: Literal["dress"] = "dress"
    who: str
    trait: Trait
    remove: bool = False
    panels: tuple[int, ...] = ()
    """Empty for the whole story."""


class Replace(Value):
    op: Literal["replace"] = "replace"
    who: str
    category: str
    description: str


class Relight(Value):
    op: Literal["relight"] = "relight"
    light: Light
    scenes: tuple[int, ...] = ()
    panels: tuple[int, ...] = ()


class Restyle(Value):
    op: Literal["restyle"] = "restyle"
    style: str


class Redo(Value):
    op: Literal["redo"] = "redo"
    panels: tuple[int, ...]
    shot: Shot | None = None


class Move(Value):
    op: Literal["move"] = "move"
    who: str
    side: Literal["left", "right"]
    panels: tuple[int, ...] = ()


class Caption(Value):
    op: Literal["caption"] = "caption"
    panel: int
    text: str


class Lock(Value):
    op: Literal["lock"] = "lock"
    panels: tuple[int, ...]
    locked: bool


class Delete(Value):
    op: Literal["delete"] = "delete"
    panels: tuple[int, ...]


class Rewrite(Value):
    op: Literal["rewrite"] = "rewrite"
    feedback: str
    panels: tuple[int, ...]


class Approve(Value):
    op: Literal["approve"] = "approve"


Change = Annotated[
    Dress | Replace | Relight | Restyle | Redo | Move | Caption | Lock | Delete | Rewrite | Approve,
    Field(discriminator="op"),
]
