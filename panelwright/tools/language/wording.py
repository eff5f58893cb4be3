"""Words for the image model. Where its world is closed, the nearest things in it, and an account of the difference."""

import re

from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon, looks
from panelwright.tools.language.vocabulary import (
    Vocabulary,
    kind_for,
    known,
    nearest,
    role_in,
    says,
    vocabulary,
    words_for,
)
from panelwright.tools.language.words import first, left_over
from panelwright.values import Gait, Look, Trait, Value, Wording

_WHICH = {
    "man": "male",
    "woman": "female",
    "grandpa": "old male",
    "grandma": "old female",
    "girl": "girl",
    "boy": "boy",
}


class WordCharacter(Value):
    look: Look
    category: str
    description: str
    mark: str
    pet: bool = False
    """Whether it goes on all fours, if the image model can draw its kind so."""


class WordPlace(Value):
    description: str
    mark: str


class WordProp(Value):
    look: Look
    description: str
    mark: str


class WordStyle(Value):
    style: str


def _drawable(trait: Trait, kind: str, world: Vocabulary) -> Trait | None:
    if trait.part == "coat":
        colour = known(trait.colour, world.colours)
        return trait.but(colour=colour) if colour and kind in world.coats else None
    person = looks.is_person(kind)
    if kind in world.undressed or (trait.part in ("hair", "skin", "beard", "bottom") and not person):
        return None
    if trait.part == "other":
        item = known(trait.item, world.belongings)
        if item == "wheelchair" or not item:
            return trait.but(item=item) if item and person else None
        return trait.but(item=item, colour=known(str(trait), world.colours) or "red")
    if trait.part == "skin":
        return trait.but(colour=known(trait.colour, world.skins) or "")
    if trait.part == "hair":
        colour = known(trait.colour, world.hair_colours) or ""
        return trait.but(item=known(trait.item, world.hairstyles) or "", colour=colour)
    if (item := known(trait.item, world.items)) is None:
        return None
    striped = "striped " * (trait.item.startswith("striped") and item in ("shirt", "dress"))
    coloured = item not in ("crown", "glasses", "beard")
    return trait.but(item=striped + item, colour=(coloured and known(trait.colour, world.colours)) or "")


def _in_role(look: Look, request: WordCharacter, world: Vocabulary) -> Look:
    """Called by its role, which brings the costume's small things, for as long as it wears that costume."""
    role = role_in(f"{request.category} {looks.opening(request.description)}", world)
    if not role or look.noun not in _WHICH:
        return look
    worn = look
    for trait in looks.read_look(look.noun, world.roles[role].costume).traits:
        worn = worn.wearing(trait)
    which = "" if role in ("king", "queen", "prince", "princess", "witch") else _WHICH[look.noun]
    return look.but(noun=f"{which} {role}".strip()) if set(worn.traits) == set(look.traits) else look


def _gait(look: Look, pet: bool, world: Vocabulary) -> Gait:
    if pet and look.noun in world.pets:
        return "pet"
    gait: Gait = "baby" if look.noun == "baby" else ""
    gait = "wheelchair" if any(trait.item == "wheelchair" for trait in look.traits) else gait
    return gait if gait in world.gaits else ""


def word_character(bench: Bench, request: WordCharacter) -> Wording:
    """The prompt for a character's look."""
    look, undrawn = request.look, []
    if world := vocabulary(bench):
        kind = kind_for(bench, look.noun, world)
        named = known(request.category, world.kinds) or role_in(request.category, world)
        if not named and not first(request.category, lexicon.ANY_CHILD):
            undrawn.append(f"{request.category} (drawn as {kind})")
        drawn = {trait: _drawable(trait, kind, world) for trait in look.traits}
        for trait, near in drawn.items():
            if str(near) != str(trait):
                undrawn.append(str(trait) + (f" (drawn as {near})" if near else ""))
        look = Look(noun=kind, traits=tuple(filter(None, drawn.values())))
    gait = _gait(look, request.pet, world) if world else ""
    called = look.but(noun=f"pet {look.noun}") if gait == "pet" else _in_role(look, request, world) if world else look
    text = looks.describe(called, request.mark)
    if not world and (
        rest := left_over(f"{request.category}, {request.description}", f"{text} {' '.join(lexicon.COLOURS)}")
    ):
        text += ", " + ", ".join(rest).lower()
    floats = bool(first(look.noun, lexicon.FLOATERS))
    parts = {trait.part: "hair" if trait.part == "hair" else trait.item for trait in look.traits if trait.item}
    height = world.pets[look.noun] if world and gait == "pet" else looks.height(look.noun)
    return Wording(
        label=look.noun, text=text, height=height, floats=floats, gait=gait, undrawn=tuple(undrawn), parts=parts
    )


def word_prop(bench: Bench, request: WordProp) -> Wording:
    """The prompt for a prop."""
    noun, coat = request.look.noun, request.look.trait("coat")
    colour, undrawn = coat.colour if coat else "", [str(trait) for trait in request.look.traits if trait != coat]
    world = vocabulary(bench)
    synonyms = world.props.get(noun, []) if world else []
    label, rest = noun, undrawn + left_over(request.description, " ".join([noun, *synonyms, *lexicon.COLOURS]))
    if world:
        things = world.props
        label, colour = nearest(bench, noun, things) or noun, known(colour, world.colours) or ""
        undrawn, rest = rest + [f"{noun} (drawn as {label})"] * (not known(noun, things)), []
    text = ", ".join([" ".join(filter(None, ["a", request.mark, colour, label])), *rest])
    height = 0.78 if first(label, lexicon.LARGE_THINGS) else 0.38
    floats = label in lexicon.FLOATERS
    return Wording(label=label, text=text, height=height, floats=floats, undrawn=tuple(undrawn) if world else ())


def word_place(bench: Bench, request: WordPlace) -> Wording:
    """The prompt for a place."""
    description = request.description.rstrip(". ")
    if not (world := vocabulary(bench)):
        return Wording(label="place", text=f"in {request.mark} {description}")
    place = nearest(bench, description, world.places) or ""
    lights = " ".join(word for words in lexicon.LIGHTS.values() for word in words)
    rest = left_over(description, f"{place} {words_for(description, place, world.places)} {lights} sky")
    text = re.sub(r"(\w+)$", lambda noun: f"{request.mark} {noun[0]}", place)
    undrawn = (f'{", ".join(rest)} (drawn as "{place}")',) if rest else ()
    return Wording(label=place.split()[-1], text=text, timeless=place in world.timeless, undrawn=undrawn)


def word_style(bench: Bench, request: WordStyle) -> Wording:
    """The prompt for a visual style."""
    if not (world := vocabulary(bench)):
        return Wording(label="style", text=request.style)
    style = nearest(bench, request.style, world.styles) or ""
    undrawn = () if says(request.style, style, world.styles) else (f"{request.style} (drawn as {style})",)
    return Wording(label="style", text=style, undrawn=undrawn)
