"""What a model that follows instructions is asked. One request makes one picture, so each is a checkpoint."""

from panelwright.tools.briefs import Target
from panelwright.values import Box, File, Value


class Instruction(Value):
    text: str
    """Calls the references by their numbers. In an edit, image 1 is the picture itself and they follow it."""
    references: tuple[File, ...] = ()


class Illustrate(Value):
    instruction: Instruction
    size: tuple[int, int]
    cast: tuple[Target, ...] = ()
    """Whom to look for in the result."""
    seed: int


class Extent(Value):
    """What an edit may change: the user's mask, or these figures and boxes with a margin, or else everything."""

    mask: File | None = None
    figures: tuple[str, ...] = ()
    boxes: tuple[Box, ...] = ()
    margin: float = 0
    """Of the picture's shorter side."""
    spared: tuple[str, ...] = ()
    """Those who keep their pixels, even inside it."""


class Amend(Value):
    picture: File
    instruction: Instruction
    extent: Extent = Extent()
    shown: tuple[Target, ...] = ()
    """Who is in the picture."""
    cast: tuple[Target, ...] = ()
    """Whom to look for in the result."""
    seed: int


class Illustrated(Value):
    file: File
    mask: File | None = None
    """Where it is black, an edited picture is as it was. None if nothing changed."""
    boxes: dict[str, Box]
