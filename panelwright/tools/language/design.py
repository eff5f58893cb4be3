"""Completes a character's look, so that no trait is left for each panel to invent afresh."""

import random

from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon
from panelwright.tools.language.ask import ask, form
from panelwright.tools.language.looks import is_person, opening, read_look
from panelwright.tools.language.question import Task
from panelwright.tools.language.vocabulary import Vocabulary, kind_for, role_in, vocabulary
from panelwright.tools.language.words import first, listed
from panelwright.values import Look, Part, Trait, Value

DESIGN = Task(
    "You design characters for illustrated stories. Choose what suits the description.",
    (
        ("Character: Ada, a woman in a chef's jacket", {"top_colour": "white"}),
        ("Character: Pip, a shy frog", {"coat_colour": "green"}),
    ),
    temperature=0.9,
)
NAMED = Task(
    "Say which pronoun usually goes with a name.",
    (
        ("Name: Otto", {"pronoun": "he"}),
        ("Name: Nia", {"pronoun": "she"}),
        ("Name: Mr. Bell", {"pronoun": "he"}),
        ("Name: Ada", {"pronoun": "she"}),
    ),
)
PRONOUNS = ["she", "he"]
CLOTH = listed("red blue green yellow purple orange pink")
HOODS = listed("hijab headscarf space_helmet knight_helmet")
WHOLE_GARMENTS = listed("dress gown robe overalls dungarees suit pajamas")
HAIRSTYLES = {
    "girl": listed("pigtails long ponytail curly bun"),
    "boy": listed("short spiky curly"),
    "woman": listed("long ponytail curly bun"),
    "man": listed("short spiky curly"),
    "grandma": listed("bun curly"),
    "grandpa": listed("short bald"),
}


class DesignLook(Value):
    name: str
    category: str = ""
    description: str
    look: Look
    taken: tuple[str, ...]
    """Colours that others in the cast already wear."""
    coats: tuple[str, ...] = ()
    """Colours that others of its kind already are."""
    seed: int


def _coats(bench: Bench, noun: str) -> list[str]:
    if world := vocabulary(bench):
        return world.coats.get(kind_for(bench, noun, world), [])
    return listed("brown gray black white orange yellow green blue red")


def _open_choices(bench: Bench, look: Look, request: DesignLook) -> dict[tuple[Part, str], list[str]]:
    cloth = [colour for colour in CLOTH if colour not in request.taken] or CLOTH
    choices: dict[tuple[Part, str], list[str]] = {
        (trait.part, "colour"): ["white"] if trait.item == "lab coat" else cloth
        for trait in look.traits
        if trait.part in ("top", "hat", "cape", "scarf") and trait.item != "crown"
    }
    if look.noun == "baby":
        choices |= {("hair", "colour"): listed("brown black blonde red"), ("top", "item"): ["pajamas"]}
        choices.setdefault(("top", "colour"), cloth)
    elif is_person(look.noun):
        top = look.trait("top")
        choices |= {
            # These would poke through a hat.
            ("hair", "item"): [s for s in HAIRSTYLES[look.noun] if not (look.trait("hat") and s in ("bun", "spiky"))],
            ("hair", "colour"): ["gray"] if look.noun.startswith("grand") else listed("brown black blonde red"),
            ("top", "item"): listed("shirt overalls coat") + ["dress"] * (look.noun in ("girl", "woman", "grandma")),
        }
        choices.setdefault(("top", "colour"), cloth)
        if (hat := look.trait("hat")) and first(hat.item, HOODS):
            del choices["hair", "item"], choices["hair", "colour"]
        if not top or not first(top.item, WHOLE_GARMENTS):
            choices["bottom", "colour"] = listed("blue brown black gray")
    else:
        coats = _coats(bench, look.noun)
        choices["coat", "colour"] = [colour for colour in coats if colour not in request.coats] or coats
    if tops := choices.get(("top", "colour")):
        # A red scarf would be lost on a red shirt.
        worn = [trait.colour for trait in look.traits if trait.part in ("scarf", "cape")]
        choices["top", "colour"] = [colour for colour in tops if colour not in worn] or tops
    return {
        (part, field): options
        for (part, field), options in choices.items()
        if options and not getattr(look.trait(part), field, None)
    }


def _costumed(look: Look, request: DesignLook, world: Vocabulary) -> Look:
    """In its role's costume, wherever the description leaves room. An animal takes only the hat."""
    role = role_in(f"{request.category} {opening(request.description)}", world)
    for trait in read_look(look.noun, world.roles[role].costume).traits if role else ():
        worn = look.trait(trait.part)
        # An astronaut's "helmet" is a space helmet.
        if (not worn or trait.item.endswith(f" {worn.item}")) and (is_person(look.noun) or trait.part == "hat"):
            look = look.wearing(trait.but(colour=worn.colour or trait.colour) if worn else trait)
    return look


def design_look(bench: Bench, request: DesignLook) -> Look:
    """Keeps every trait that the description gives, and chooses those that it leaves open."""
    look, rng = request.look, random.Random(request.seed)
    world = vocabulary(bench)
    if world and not is_person(look.noun) and (kind := kind_for(bench, look.noun, world)) in lexicon.PEOPLE:
        look = look.but(noun=kind)
    if is_person(look.noun):
        if first(look.noun, lexicon.BABIES):
            look = look.but(noun="baby")
        elif look.noun not in lexicon.PEOPLE:
            # Asked of the name alone, since a model would follow its stereotypes of the role.
            nouns = ["girl", "boy"] if first(look.noun, lexicon.ANY_CHILD) else ["woman", "man"]
            answer = ask(bench, "reader", NAMED, f"Name: {request.name}", form({"pronoun": PRONOUNS}), request.seed)
            named = request.name.casefold() != request.category.casefold()
            look = look.but(noun=nouns[PRONOUNS.index(dict(answer)["pronoun"])] if named else rng.choice(nouns))
        # Left to the seed, since a model would follow its stereotypes.
        if not look.trait("skin"):
            look = look.wearing(Trait(part="skin", colour=rng.choice(["light", "tan", "dark"])))
    look = _costumed(look, request, world) if world else look
    choices = _open_choices(bench, look, request)
    if choices:
        shape = form({f"{part}_{field}": options for (part, field), options in choices.items()})
        answer = ask(bench, "reader", DESIGN, f"Character: {request.name}, {request.description}", shape, request.seed)
        for (part, field), (_, choice) in zip(choices, answer, strict=True):
            look = look.wearing(Trait(part=part).but(**{field: choice}))
    top, bottom = look.trait("top"), look.trait("bottom")
    if bottom and not bottom.item:
        covered = top and first(top.item, WHOLE_GARMENTS)
        look = look.without("bottom") if covered else look.wearing(Trait(part="bottom", item="pants"))
    return look
