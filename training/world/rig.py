"""What the body, head and face of a figure all need to know about it.

The rig is 100 units tall and faces right. Its origin is just below the shoulders.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from training.world.cast import ANIMALS, PEOPLE, Character, Ears, Muzzle, Tail
from training.world.colours import COLOURS, HAIR, SKIN, Colour

View = Literal["front", "side", "back"]

HEAD_Y = -28
SIDES = (-1, 1)


@dataclass(frozen=True)
class Rig:
    who: Character
    skin: Colour
    top: Colour  # the torso's colour, dressed or not
    hair: Colour | None
    ears: Ears | None
    muzzle: Muzzle | None
    tail: Tail | None
    stretch: int  # a grown-up's extra length of leg; a baby's is negative
    view: View

    @property
    def human(self) -> bool:
        return self.who.kind in PEOPLE


def rig_for(who: Character, view: View = "front") -> Rig:
    person = PEOPLE.get(who.kind)
    animal = None if person else ANIMALS[who.kind]
    skin = _required(who, "coat", who.coat, SKIN if person else COLOURS)
    return Rig(
        who,
        skin=skin,
        top=_required(who, "top", who.top, COLOURS) if who.garment else skin,
        hair=HAIR[who.hair] if who.hair else None,
        ears=animal.ears if animal else None,
        muzzle=animal.muzzle if animal else None,
        tail=animal.tail if animal else None,
        stretch=7 if person and person.grown_up else -9 if who.kind == "baby" else 0,
        view=view,
    )


def _required(who: Character, trait: str, name: str | None, palette: Mapping[str, Colour]) -> Colour:
    if name is None or name not in palette:
        raise ValueError(f"The {who.kind}'s {trait} is {name!r}; choose one of {', '.join(palette)}.")
    return palette[name]
