"""Pages, in points from the top left of the trimmed sheet. What bleeds lies at negative coordinates."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from panelwright.values import Box, File

Point = tuple[float, float]
Face = Literal["serif", "sans", "bold", "display"]
WHITE, PAPER, INK, FAINT, RULE = "#ffffff", "#fbf8f1", "#26232e", "#6b6676", "#d9d3c5"


@dataclass(frozen=True)
class Rect:
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def corners(self) -> tuple[Point, ...]:
        return (self.x, self.y), (self.right, self.y), (self.right, self.bottom), (self.x, self.bottom)

    def inset(self, by: float) -> "Rect":
        return Rect(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)

    def moved(self, x: float, y: float) -> "Rect":
        return Rect(self.x + x, self.y + y, self.width, self.height)

    def meets(self, other: "Rect") -> bool:
        return self.x < other.right and other.x < self.right and self.y < other.bottom and other.y < self.bottom

    def holding(self, aspect: float) -> "Rect":
        """The largest rectangle of that shape, in the middle of this one."""
        width = min(self.width, self.height * aspect)
        return Rect(self.centre[0] - width / 2, self.centre[1] - width / aspect / 2, width, width / aspect)

    def part(self, box: Box) -> "Rect":
        width, height = (box.right - box.left) * self.width, (box.bottom - box.top) * self.height
        return Rect(self.x + box.left * self.width, self.y + box.top * self.height, width, height)


@dataclass(frozen=True)
class Style:
    face: Face
    size: float
    colour: str = INK
    align: Literal["start", "center", "end"] = "start"
    leading: float = 1.35
    heading: bool = False


@dataclass(frozen=True)
class Placed:
    rect: Rect

    def moved(self, x: float, y: float) -> Self:
        return replace(self, rect=self.rect.moved(x, y))


@dataclass(frozen=True)
class Picture(Placed):
    file: File
    alt: str


@dataclass(frozen=True)
class Text(Placed):
    """Already broken into `lines`, which fit `rect`."""

    words: str
    lines: tuple[str, ...]
    style: Style
    right_to_left: bool
    extent: float
    """The width of its longest line."""


@dataclass(frozen=True)
class Shape(Placed):
    fill: str | None = None
    stroke: str | None = None
    weight: float = 0.75
    outline: tuple[Point, ...] = ()
    """From the corner of `rect`. With none, the shape is the rectangle."""

    @property
    def points(self) -> tuple[Point, ...]:
        return tuple((self.rect.x + x, self.rect.y + y) for x, y in self.outline) or self.rect.corners


Item = Picture | Text | Shape


@dataclass(frozen=True)
class Page:
    items: tuple[Item, ...]
    """From back to front, and the text in reading order."""
    paper: str = WHITE
    notes: str = ""


@dataclass(frozen=True)
class Document:
    width: float
    height: float
    pages: tuple[Page, ...]
    bleed: float = 0

    @property
    def pictures(self) -> list[Picture]:
        return [item for page in self.pages for item in page.items if isinstance(item, Picture)]
