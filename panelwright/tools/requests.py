"""The requests and results of the picture tools."""

from typing import Literal

from panelwright.tools.briefs import Prompt, Staging, Target
from panelwright.values import Box, Fault, File, Method, Value


class Nothing(Value):
    pass


class Weights(Value):
    hash: str


class Picture(Value):
    file: File


class DrawSheet(Value):
    prompt: Prompt
    label: str | None
    """What to find in it; a place's plate has nothing to find."""
    size: tuple[int, int]
    seed: int


class LearnConcept(Value):
    pictures: tuple[File, ...]
    kind: Literal["character", "prop", "scene", "style"]
    method: Method
    text: str
    mark: str
    word: str
    """What it is a kind of."""
    described: bool
    """Whether the text spells out the look, which leaves the concept less to learn."""
    seed: int


class Learned(Value):
    file: File
    first_loss: float
    last_loss: float


class MergePanels(Value):
    panels: tuple[Staging, ...]
    size: tuple[int, int]


class Merged(Value):
    file: File
    boxes: dict[str, Box]


class MergedPanels(Value):
    panels: tuple[Merged, ...]


class Frame(Value):
    """A panel, everyone in it, and the one who is to be edited."""

    picture: File
    cast: tuple[Target, ...]
    subject: str


class GridEdit(Value):
    frames: tuple[Frame, ...]
    prompt: Prompt
    strength: float
    control_scale: float
    pinned: File | None = None
    """A sheet that joins the grids and is never changed."""
    seed: int


class Edited(Value):
    files: tuple[File, ...]
    """One for each frame. Where the subject was not found, it is the frame's own picture."""
    change: float
    """The mean colour difference (CIE76) inside the masks."""


class Shown(Value):
    """A picture made elsewhere, and who its page says is in it."""

    picture: File
    cast: tuple[Target, ...]
    scene: str


class Survey(Value):
    panels: tuple[Shown, ...]


class Surveyed(Value):
    boxes: tuple[dict[str, Box], ...]
    """For each panel, where each subject that was found stands."""
    sheets: dict[str, File]
    """For each scene, and each subject that came without one and was found somewhere."""
    notes: tuple[str, ...] = ()


class Inspection(Value):
    picture: File
    cast: tuple[Target, ...]
    plate: File
    relit: bool
    cropped: bool


class Inspected(Value):
    faults: tuple[Fault, ...]
    dismissed: tuple[str, ...]
    mismatch: dict[str, float]
    """For each subject, the share of it that disagrees with its sheet; 1 if it is missing."""
    likeness: float
    """The cosine between the DINO embeddings of the whole panel and of its cast's sheets."""
