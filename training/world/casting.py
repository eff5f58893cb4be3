"""Makes up characters."""

from dataclasses import replace
from random import Random

from training.world.acts import Need
from training.world.cast import ANIMALS, CREATURES, GARMENTS, HOODS, MOUNTS, PEOPLE, PETS, Character
from training.world.chance import happens, sometimes, weighted
from training.world.colours import COLOURS, SKIN, VIVID
from training.world.repertoires import CORE, Repertoire
from training.world.roles import ROLES

CHILD_STATURE = 0.85
BABY_STATURE = 0.56
COVERINGS = {
    "girl": "hijab",
    "woman": "hijab",
    "grandma": "hijab",
    "boy": "turban",
    "man": "turban",
    "grandpa": "turban",
}
FLATTENED = {"bun": "ponytail", "spiky": "short"}  # or they would poke through a tight hat
BOTTOM_COLOURS = ["blue", "brown", "black", "gray", "green", "red"]
HAIR_WEIGHTS = {"black": 4, "brown": 4, "blonde": 4, "red": 3, "pink": 1, "blue": 1}


def random_character(rng: Random, repertoire: Repertoire = CORE) -> Character:
    family = weighted(rng, repertoire.families)
    if family == "creature":
        return _random_creature(rng, repertoire)
    who = _random_person(rng, repertoire) if family == "person" else _random_animal(rng, repertoire)
    who.striped = who.garment in ("shirt", "dress") and rng.random() < 0.25
    if repertoire.to_scale and not (who.kind in PEOPLE and PEOPLE[who.kind].grown_up):
        who.stature = CHILD_STATURE
    if who.kind == "baby":
        return _as_baby(who, rng)
    if who.kind in PETS and happens(rng, repertoire.pet):
        return _as_pet(who)
    if happens(rng, repertoire.backpack):
        who.backpack, who.cape = rng.choice(VIVID), None
    return _individualise(who, rng, repertoire) if who.kind in PEOPLE else who


def random_cast(rng: Random, count: int, repertoire: Repertoire) -> list[Character]:
    if count > 1 and happens(rng, repertoire.group * (0.4 if count == 2 else 1)):
        return [_random_of(rng, kinds, repertoire) for kinds in _random_group(rng, count, repertoire)]
    return with_pets([random_character(rng, repertoire) for _ in range(count)], repertoire)


def with_pets(cast: list[Character], repertoire: Repertoire) -> list[Character]:
    """Beside a person, a cat or a hamster with no clothes on is a pet."""
    if not repertoire.pet or not any(who.kind in PEOPLE for who in cast):
        return cast
    return [_as_pet(who) if who.kind in PETS and not (who.garment or who.cape or who.backpack) else who for who in cast]


def random_for(rng: Random, need: Need, repertoire: Repertoire) -> Character:
    """A character who can take a spot in an act."""
    if need == "mount":
        kind = rng.choice(MOUNTS)
        return Character(kind, rng.choice(ANIMALS[kind].coats) if kind in ANIMALS else None)
    if need == "little" and rng.random() < 0.6:
        return _random_of(rng, ["baby"], repertoire)
    if need in ("little", "pet"):
        return _as_pet(_random_of(rng, list(PETS), repertoire))
    while True:
        who = random_character(rng, repertoire)
        able = who.kind != "baby" and not who.wheelchair
        upright = not who.pet and who.kind not in CREATURES
        if able and {"mover": True, "figure": upright, "grown-up": upright and who.stature == 1}[need]:
            return who


def _random_group(rng: Random, count: int, repertoire: Repertoire) -> list[list[str]]:
    """The kinds that each member may be."""
    children, grown_ups = ["girl", "boy"], [["woman", "woman", "grandma"], ["man", "man", "grandpa"]]
    family = [*rng.sample(grown_ups, 1 if count == 2 else 2), children, [*children, "baby"]]
    return rng.choice(
        [[children] * count, [children] * count, family[:count], [[rng.choice(repertoire.animals)]] * count]
    )


def _random_of(rng: Random, kinds: list[str], repertoire: Repertoire) -> Character:
    kind = rng.choice(kinds)
    only = replace(repertoire, families={"person" if kind in PEOPLE else "animal": 1}, people={kind: 1}, animals=[kind])
    return random_character(rng, replace(only, role=0, pet=0))


def _as_baby(who: Character, rng: Random) -> Character:
    hat = sometimes(rng, 0.2, rng.choice(["bow", "beanie"]))
    look = Character("baby", who.coat, who.hair, who.hairstyle, "pajamas", who.top)
    return replace(look, hat=hat, hat_colour=who.hat_colour, stature=BABY_STATURE)


def _as_pet(who: Character) -> Character:
    garment = "coat" if who.garment in ("coat", "shirt") else None
    return replace(who, pet=True, stature=PETS[who.kind], garment=garment, striped=False, backpack=None)


def _individualise(who: Character, rng: Random, repertoire: Repertoire) -> Character:
    """A person's role, or else a rarer garment and a head covering; and a wheelchair."""
    if happens(rng, repertoire.role):
        role = rng.choice(repertoire.roles)
        plain = _random_of(rng, list(ROLES[role].kinds), replace(repertoire, covering=0, backpack=0))
        who = replace(replace(plain, role=role, striped=False, hat=None, cape=None, scarf=None), **ROLES[role].costume)
    else:
        if happens(rng, 0.04 * len(repertoire.garments)):
            who.garment, who.striped = rng.choice(repertoire.garments), False
        if happens(rng, repertoire.covering):
            who.hat, who.hairstyle = COVERINGS[who.kind], "short"
        who.wheelchair = happens(rng, repertoire.wheelchair)
    if who.hat and who.hat not in CORE.hats and who.hairstyle in FLATTENED:
        who.hairstyle = FLATTENED[who.hairstyle]
    if who.hat in HOODS:
        who = replace(who, hair=None, hairstyle=None, beard=False, scarf=None)
    return replace(who, cape=None, backpack=None) if who.wheelchair else who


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
    who.garment = sometimes(rng, 0.45, rng.choice(GARMENTS))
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
