"""What the picture tools are told about their subjects. Importing this costs nothing, unlike the tools themselves."""

from typing import Literal

from panelwright.values import Box, File, Look, Part, Shot, Value


class Token(Value):
    """A learned concept, and the mark that stands for it in a prompt's text."""

    mark: str
    file: File


class Prompt(Value):
    text: str
    token: Token | None = None
    """Its LoRA is applied too. One concept to a prompt keeps them disentangled."""
    others: tuple[Token, ...] = ()
    """More concepts in the same prompt, as the merge's rivals have them."""
    style: Token | None = None
    """A style learned from a picture, which applies beside the concept."""


class Target(Value):
    """Someone or something to be found in a panel and held to a sheet."""

    id: str
    name: str
    label: str
    sheet: File | None
    look: Look | None = None
    action: str = ""
    holding: File | None = None
    holding_label: str | None = None
    prop: bool = False
    turned: bool = False
    """It is seen from another side than on its sheet, or has no shape that a head could be told by."""
    covered: bool = False
    """Some of what its sheet shows is out of sight."""
    box: Box | None = None
    foreign: bool = False
    """The picture was made elsewhere, so the profile's own finder may not know its world."""
    excused: tuple[Part, ...] = ()
    """What the story has changed since the sheet, where no new sheet shows it."""


class Behind(Value):
    """What is behind the figures of a picture: known, or to be imagined from the place's prompt."""

    backdrop: File | None = None
    prompt: Prompt | None = None


class View(Value):
    """What the camera sees of a plate."""

    plate: File
    shot: Shot
    seed: int


class Guide(Value):
    """The user's drawing of where things go."""

    picture: File
    kind: Literal["sketch", "depth"]


class Enlarged(Value):
    of: File
    file: File


class Figure(Value):
    """One branch of the merge: a character or a standing prop."""

    target: Target
    alone: Prompt
    in_scene: Prompt
    held: Prompt | None = None
    height: float
    floats: bool = False
    still: bool = False
    """It strikes no pose, as a prop does, so its branch starts from its sheet and not from noise."""
    kept: bool = False
    """It is taken as it is from the earlier picture."""
    heading: Literal["inwards", "left", "right"] = "inwards"
    mates: tuple["Figure", ...] = ()
    """Those whom it touches. They are drawn in its branch, to its right or, if `stacked`, beneath it."""
    stacked: bool = False
    seed: int

    @property
    def everyone(self) -> tuple["Figure", ...]:
        return self, *self.mates


class Earlier(Value):
    """The panel as it stands, of which as much as possible is to be kept."""

    picture: File
    cast: tuple[Target, ...]
    behind: Behind
    same_place: bool
    rearrange: bool


class Staging(Value):
    """All that is needed to draw one panel. Figures stand from left to right."""

    view: View
    scene: Prompt
    whole: Prompt
    """Everyone and the place in one prompt."""
    relight: bool
    figures: tuple[Figure, ...]
    merge_at: float
    lean: Literal["left", "right"] | None = None
    guide: Guide | None = None
    earlier: Earlier | None = None

    @property
    def everyone(self) -> list[Figure]:
        return [one for figure in self.figures for one in figure.everyone]
