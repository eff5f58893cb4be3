"""Small immutable values that both the tools and the story's memory speak in."""

import hashlib
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, SerializationInfo, StringConstraints


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def _collect(name: str, info: SerializationInfo) -> str:
    if info.context is not None:
        info.context.append(name)
    return name


File = Annotated[
    str,
    StringConstraints(pattern=r"^(pictures/[0-9a-f]{24}\.png|concepts/[0-9a-f]{24}\.safetensors)$"),
    PlainSerializer(_collect),
]
"""A file named by its content. The pattern keeps a project from pointing outside its folder."""


def file_name(data: bytes, suffix: Literal["png", "safetensors"]) -> File:
    folder = "pictures" if suffix == "png" else "concepts"
    return f"{folder}/{hashlib.sha256(data).hexdigest()[:24]}.{suffix}"


def files_in(value: BaseModel) -> list[File]:
    names: list[File] = []
    value.model_dump(context=names)
    return list(dict.fromkeys(names))


def derive_seed(*parts: object) -> int:
    """The same parts give the same seed in any process, unlike `hash`."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:4]) >> 1


class Box(Value):
    """A rectangle, in fractions of its picture's width and height."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        width = max(0, min(self.right, other.right) - max(self.left, other.left))
        height = max(0, min(self.bottom, other.bottom) - max(self.top, other.top))
        return width * height / (self.area + other.area - width * height)

    def joined(self, other: "Box") -> "Box":
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Box(left=left, top=top, right=max(self.right, other.right), bottom=max(self.bottom, other.bottom))

    def pixels(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        width, height = size
        return (
            round(self.left * width),
            round(self.top * height),
            round(self.right * width),
            round(self.bottom * height),
        )


WHOLE = Box(left=0, top=0, right=1, bottom=1)
Shot = Literal["wide", "medium", "close-up"]
Angle = Literal["eye level", "high angle", "low angle"]
Side = Literal["front", "side", "back"]
Gait = Literal["", "pet", "baby", "wheelchair"]
Layout = Literal["row", "stack", "chase", "facing"]
"""The first two touch, and so are drawn in one picture. The others only say who looks which way."""
Light = Literal["day", "sunset", "night", "rain"]
Mood = Literal["happy", "excited", "sad", "surprised", "angry"]
Method = Literal["lora", "textual-inversion", "dreambooth", "custom-diffusion", "reference", "ip-adapter"]
Start = Literal["merge", "prompt", "shared-attention", "reference", "concepts"]
LEARNING_STARTS: tuple[Start, ...] = ("merge", "concepts")
Part = Literal["coat", "skin", "hair", "beard", "top", "bottom", "hat", "cape", "scarf", "glasses", "other"]
ALL_OVER: tuple[Part, ...] = ("coat", "skin")


class Trait(Value):
    """One visible thing about a character, such as a red (`colour`) striped dress (`item`) as its top (`part`)."""

    part: Part
    item: str = ""
    colour: str = ""

    def __str__(self) -> str:
        return f"{self.colour} {self.item}".strip()


class Look(Value):
    noun: str
    traits: tuple[Trait, ...] = ()

    def trait(self, part: Part) -> Trait | None:
        return next((trait for trait in self.traits if trait.part == part), None)

    def without(self, part: Part) -> "Look":
        return self.but(traits=tuple(trait for trait in self.traits if trait.part != part))

    def shedding(self, old: Trait) -> "Look":
        if old.part == "other":
            return self.but(traits=tuple(t for t in self.traits if t.part != "other" or old.item not in t.item))
        if old.part == "hair":
            return self.without("hair").wearing(Trait(part="hair", item="bald"))
        # Someone who takes off a coat has a shirt on under it.
        dressed = old.part == "top" and self.trait("skin")
        return self.wearing(Trait(part="top", item="shirt")) if dressed else self.without(old.part)

    def wearing(self, new: Trait) -> "Look":
        """Takes on a trait. What it leaves unsaid, the item or the colour, stays as it was."""
        if new.part == "other":
            return self.but(traits=(*(trait for trait in self.traits if trait.item != new.item), new))
        old = self.trait(new.part) or new
        # "Her dress" means the striped dress that she has.
        item = old.item if f" {old.item}".endswith(f" {new.item}".rstrip()) else new.item
        merged = Trait(part=new.part, item=item, colour=new.colour or old.colour)
        return self.but(traits=(*self.without(new.part).traits, merged))


class Wording(Value):
    """How the image model is told about a subject. The story's own words are kept elsewhere, unchanged."""

    label: str
    text: str
    """Holds the subject's mark, such as `<emily>`, where its learned token goes."""
    height: float = 1
    floats: bool = False
    gait: Gait = ""
    """How it gets about, if not upright."""
    timeless: bool = False
    undrawn: tuple[str, ...] = ()
    parts: dict[Part, str] = Field(default_factory=dict)
    """The model's own word for each thing that the subject has."""


class Shared(Value):
    """One character's part in something that several do."""

    words: str
    """A prompt, with `{0}` and `{1}` for the parts or `{all}` for all of them."""
    part: int
    layout: Layout

    @property
    def touching(self) -> bool:
        return self.layout in ("row", "stack")


Zone = Literal["head", "face", "neck", "body", "whole"]


class Fault(Value):
    """A verified finding. `subject` is None where the fault is nobody's in particular."""

    subject: str | None
    kind: Literal["missing", "extra", "identity", "gained", "lost", "scene", "prop", "action"]
    problem: str
    trait: str = ""
    """What differs, such as "dress". Empty where it is the whole figure, or has no name."""
    expected: str = ""
    seen: str = ""
    zone: Zone = "whole"
    region: Box
    confidence: float
    fix: str = ""
    """What the Repairer will do about it, in words."""
