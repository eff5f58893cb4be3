"""Makes up characters."""

from random import Random

from training.world.cast import ANIMALS, CREATURES, PEOPLE, Character
from training.world.chance import sometimes, weighted
from training.world.colours import COLOURS, SKIN, VIVID
from training.world.repertoires import SHIPPED, Repertoire

BOTTOM_COLOURS = ["blue", "brown", "black", "gray", "green", "red"]
HAIR_WEIGHTS = {"black": 4, "brown": 4, "blonde": 4, "red": 3, "pink": 1, "blue": 1}


def random_character(rng: Random, repertoire: Repertoire = SHIPPED) -> Character:
    family = weighted(rng, repertoire.families)
    if family == "creature":
        return _random_creature(rng, repertoire)
    who = _random_person(rng, repertoire) if family == "person" else _random_animal(rng, repertoire)
    who.striped = who.garment in ("shirt", "dress") and rng.random() < 0.25
    return who


def _random_creature(rng: Random, repertoire: Repertoire) -> Character:
    kind = rng.choice(repertoire.creatures)
    return Character(kind, coat=rng.choice(VIVID) if CREATURES[kind].takes_colour else None)


def _random_person(rng: Random, repertoire: Repertoire) -> Character:
    kind = weighted(rng, repertoire.people)
    who = _with_accessories(rng, kind, repertoire)
    who.coat = rng.choice(list(SKIN))
    who.hairstyle = rng.choice(PEOPLE[kind].hairstyles)
    who.hair = "gray" if kind in ("grandma", "grandpa") else weighted(rng, HAIR_WEIGHTS)
    dresses = ["dress"] * 4 if kind in ("girl", "woman", "grandma") else []
    who.garment = rng.choice(["shirt", "shirt", "overalls", "coat", *dresses])
    who.beard = kind in ("man", "grandpa") and rng.random() < 0.5
    return who


def _random_animal(rng: Random, repertoire: Repertoire) -> Character:
    kind = rng.choice(repertoire.animals)
    who = _with_accessories(rng, kind, repertoire)
    usual_coat = rng.random() < 0.85 or kind in ("panda", "penguin")  # these two are known by their colours
    who.coat = rng.choice(ANIMALS[kind].coats if usual_coat else list(COLOURS))
    who.garment = sometimes(rng, 0.45, rng.choice(["shirt", "overalls", "coat", "dress"]))
    return who


def _with_accessories(rng: Random, kind: str, repertoire: Repertoire) -> Character:
    colours = list(COLOURS)
    return Character(
        kind,
        top=rng.choice(colours),
        bottom=rng.choice(BOTTOM_COLOURS),
        hat=sometimes(rng, 0.26, rng.choice(repertoire.hats)),
        hat_colour=rng.choice(colours),
        cape=sometimes(rng, 0.14, rng.choice(colours)),
        scarf=sometimes(rng, 0.16, rng.choice(colours)),
        glasses=rng.random() < 0.12,
    )
