"""The requests and results of the picture tools."""

from typing import Literal

from panelwright.tools.briefs import Behind, Enlarged, Prompt, Staging, Target, View
from panelwright.values import Box, Fault, File, Method, Value


class Nothing(Value):
    pass


class Weights(Value):
    hash: str


class Picture(Value):
    file: File


class Enlarge(Value):
    picture: File
    earlier: Enlarged | None
    """Of the panel before it changed."""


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
    backdrop: File | None = None
    """The picture without its figures."""


class MergedPanels(Value):
    panels: tuple[Merged, ...]


class Frame(Value):
    """A panel, everyone in it, and the one who is to be edited."""

    picture: File
    cast: tuple[Target, ...]
    subject: str
    behind: Behind
    mask: File | None = None
    """The user's own, white where the picture may change."""


class Mending(Value):
    """The findings on one figure."""

    faults: tuple[Fault, ...]
    sheet: File
    graft: bool


class Reach(Value):
    """How much of a figure an edit may change."""

    whole: bool = False
    """Whether to take all of the new figure, and not only what came out plainly different."""
    parts: tuple[str, ...] = ()
    """Words for what is to change. Nothing else is then redrawn."""
    described: bool = True
    """Whether the prompt gives the whole look. If not, whatever lies around a part would be invented anew."""
    adds: bool = False
    """Whether the parts are new, and so have no colours of their own to be found by."""
    reshapes: bool = True
    """Whether the outline may change. A new colour leaves it exactly as it is."""
    mends: Mending | None = None


class GridEdit(Value):
    frames: tuple[Frame, ...]
    prompt: Prompt
    label: str
    """What the subject is once it has been edited."""
    reach: Reach = Reach()
    strength: float
    control_scale: float
    pinned: File | None = None
    """A sheet that joins the grids and is never changed."""
    seed: int


class Patched(Value):
    file: File
    mask: File | None = None
    """Where it is black, the picture is as it was. None if nothing changed."""
    box: Box | None = None
    """Where the subject now stands, if that is known."""


class Edited(Value):
    panels: tuple[Patched, ...]


class Erase(Value):
    frame: Frame
    seed: int


class Retouch(Value):
    picture: File
    mask: File
    behind: Behind
    prompt: Prompt | None
    seed: int


class Region(Value):
    target: Target
    prompt: Prompt | None
    """None to leave the figure as it is."""


class Canvas(Value):
    """A picture to be redrawn all over: each figure under its own prompt, and the rest under `prompt`."""

    picture: File
    prompt: Prompt
    figures: tuple[Region, ...] = ()
    view: View | None = None
    """The place as it should be, if that has been drawn already."""
    seed: int


class Repaint(Value):
    canvases: tuple[Canvas, ...]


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
    page: str = ""
    relit: bool
    """Whether the light is not the plate's."""
    dim: bool = False
    """Whether the light is not the day's, in which the sheets are drawn."""
    cropped: bool


class Inspected(Value):
    faults: tuple[Fault, ...]
    dismissed: tuple[str, ...]
    mismatch: dict[str, float]
    """For each subject, how far it is from its sheet: 0 if nothing shows, 0.5 at a finding, and 1 if it is missing."""
    likeness: float
    """The cosine between the DINO embeddings of the whole panel and of its cast's sheets."""
