"""What the API answers with."""

from typing import Any, Literal

from pydantic import Field

from panelwright.memory.panels import Attempt
from panelwright.memory.records import Entry, Origin
from panelwright.memory.story import Gate
from panelwright.values import Fault, File, Value

State = Literal["queued", "running", "paused", "waiting", "done", "failed", "cancelled"]


class Problem(Value):
    detail: str = Field(description="The cause, and the cure")


class Summary(Value):
    name: str
    title: str
    state: State
    panels: int
    cover: File | None
    modified: float = Field(description="Seconds since 1970")


class Listing(Value):
    total: int
    projects: list[Summary]


class Pending(Value):
    id: int
    text: str
    changes: list[dict[str, Any]] | None


class ProjectView(Value):
    name: str
    state: State
    in_queue: bool = Field(description="False while `running` means that the command line has it, or had it last")
    review: Gate | None = Field(description="What it is waiting for you to approve")
    failure: str | None
    idea: str
    style: str
    aspect: float
    length: int = Field(description="How many panels it will have")
    undoes: str | None = Field(description="The change that an undo would take back")
    pending: list[Pending] = Field(description="Feedback that the Director has yet to read")
    storyboard: dict[str, Any] = Field(description="As storyboard.json")


class Receipt(Value):
    after: int = Field(description="Whatever comes of the request is in the transcript after this entry")


class Line(Entry):
    """An entry of the transcript."""

    id: int


class Working(Value):
    agent: str
    doing: str
    panels: tuple[str, ...]
    sheet: str
    seconds_left: float


class Preview(Value):
    picture: str = Field(description="A JPEG, as a data: URL")


class Round(Value):
    round: int = Field(description="0 before any repair; it starts again after each change")
    dino_index: float | None
    on_model: float | None


class Report(Value):
    dino_index: float | None
    on_model: float | None
    rounds: list[Round]
    findings: dict[str, tuple[Fault, ...]] = Field(description="The open ones, by panel id")


class Source(Value):
    name: str
    picture: File | None
    description: str


class Why(Value):
    asked: str = Field(description="What the plan says that the picture shows")
    sources: list[Source] = Field(description="The sheets and the plate that it is held to")
    steps: list[Origin] = Field(description="Each picture that led to it, oldest first")
    repairs: tuple[Attempt, ...]
    decisions: list[Line]
    undrawn: tuple[str, ...]


class Upload(Value):
    id: str


class Export(Value):
    suffix: str
    description: str
    layouts: tuple[str, ...]


class Offer(Value):
    exports: list[Export]
    sources: list[str] = Field(description="The kinds of file that a story can start from")
    profiles: list[str] = Field(description="What a new story may be drawn with. The first is the default")
    limits: dict[str, int]
