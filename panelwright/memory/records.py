"""What is written down beside the story: the transcript, and where each picture came from."""

from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field

from panelwright.changes import Change
from panelwright.values import File, Value


class Entry(Value):
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    agent: str
    kind: Literal["assignment", "call", "decision", "question", "feedback", "failure"]
    text: str
    inputs: dict[str, Any] | None = None
    result: dict[str, Any] | None = None
    seconds: float | None = None
    reused: bool = False
    """The call had been made before, and its stored result served."""
    pictures: tuple[File, ...] = ()


class Origin(Value):
    file: File
    parent: File | None
    agent: str
    prompt: str
    seed: int
    model: str


class Feedback(Value):
    id: int
    text: str
    changes: tuple[Change, ...] | None = None
    """Given by a caller who needs no words understood."""
