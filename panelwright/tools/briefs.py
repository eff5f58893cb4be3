"""What the picture tools are told about their subjects. Importing this costs nothing, unlike the tools themselves."""

from panelwright.values import Box, File, Shot, Value


class Token(Value):
    """A learned concept, and the mark that stands for it in a prompt's text."""

    mark: str
    file: File


class Prompt(Value):
    text: str
    token: Token | None = None
    """Its LoRA is applied too. One concept to a prompt keeps them disentangled."""
    style: Token | None = None
    """A style learned from a picture, which applies beside the concept."""


class Target(Value):
    """Someone or something to be found in a panel and held to a sheet."""

    id: str
    name: str
    label: str
    sheet: File | None
    holding_label: str | None = None
    box: Box | None = None
    foreign: bool = False
    """The picture was made elsewhere, so the profile's own finder may not know its world."""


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
    seed: int


class Staging(Value):
    """All that is needed to draw one panel. Figures stand from left to right."""

    plate: File
    scene: Prompt
    relight: bool
    shot: Shot
    figures: tuple[Figure, ...]
    seed: int
