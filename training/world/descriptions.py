"""Puts a character's look into words."""

from dataclasses import dataclass
from random import Random

from training.world.cast import ANIMALS, CREATURES, PEOPLE, Character
from training.world.chance import sometimes
from training.world.roles import ROLES

GARMENT_WORDS = {
    "shirt": ["shirt", "t-shirt", "sweater"],
    "coat": ["coat", "jacket", "raincoat"],
    "dress": ["dress", "dress", "gown"],
    "overalls": ["overalls"],
    "robe": ["robe"],
    "pajamas": ["pajamas"],
    "apron": ["apron"],
    "suit": ["suit", "uniform"],
}
HAT_WORDS = {"hijab": ["hijab", "headscarf"], "beanie": ["beanie", "wool hat"], "helmet": ["helmet", "hard hat"]}
HAIRSTYLE_WORDS = {"spiky": ["spiky", "tousled", "messy"], "curly": ["curly", "wavy"]}
WHICH_ONE = {"man": "male", "woman": "female", "grandpa": "old male", "grandma": "old female"}
ACCESSORY_TRIES = 3  # accessories stand out in a picture, so they are seldom left unsaid


@dataclass(frozen=True)
class Teller:
    """Decides which traits are mentioned."""

    rng: Random
    detail: float

    def tells(self, weight: float = 1, tries: int = 1) -> bool:
        return any(self.rng.random() < self.detail * weight for _ in range(tries))

    def maybe(self, word: str | None) -> str | None:
        return word if self.tells() else None


def phrase(*words: str | None) -> str:
    return " ".join(word for word in words if word)


def describe(who: Character, rng: Random, detail: float) -> str:
    """Each trait is told with a probability that grows with `detail` (0 to 1), so the text leaves the look open."""
    teller = Teller(rng, detail)
    noun, features = _person(who, teller) if who.kind in PEOPLE else (_animal(who, teller), [])
    worn = [*_clothes(who, teller), *_accessories(who, teller)]
    if who.role and rng.random() < 0.85:
        noun = _role(who.role, who.kind, rng)
        if detail < 0.8:  # the role's name stands for its costume
            worn = [] if "top" in ROLES[who.role].costume else _clothes(who, teller)
    rng.shuffle(worn)
    text = phrase(rng.choice(["a", "a", "a", "the"]), noun)
    if features:
        text = phrase(text, "with", " and ".join(features))
    if worn:
        link = rng.choice(["wearing", "wearing", "in", "and" if features else "with"])
        text = phrase(text, link, " and ".join(worn))
    return phrase(text, "in a wheelchair" if who.wheelchair else None)


def _role(role: str, kind: str, rng: Random) -> str:
    name = rng.choice([role, role, role, *ROLES[role].synonyms])
    anyone = len(set(ROLES[role].kinds)) > 2  # a queen needs no such word
    return phrase(sometimes(rng, 0.5, WHICH_ONE.get(kind, kind)) if anyone else None, name)


def _person(who: Character, teller: Teller) -> tuple[str, list[str]]:
    """Returns the noun and the features that follow its "with"."""
    noun = teller.rng.choice(PEOPLE[who.kind].words)
    style = None if who.kind == "baby" or who.hat == "turban" else teller.maybe(who.hairstyle)
    shade = teller.maybe(who.hair)
    features = []
    if style == "bald":
        noun = f"bald {noun}"
    elif who.hairstyle != "bald" and (style or shade):
        features.append(_hair(style, shade, teller.rng))
    if who.beard and teller.tells():
        features.append("a beard")
    if teller.tells(0.4) and who.coat:
        features.append(f"{who.coat} skin")
    return noun, features


def _hair(style: str | None, shade: str | None, rng: Random) -> str:
    if style in ("pigtails", "ponytail", "bun"):
        article = None if style == "pigtails" else "a"
        return phrase(article, shade, style) if rng.random() < 0.6 else phrase(shade, "hair in", article, style)
    if style in HAIRSTYLE_WORDS:
        style = rng.choice(HAIRSTYLE_WORDS[style])
    return phrase(style, shade, "hair")


def _animal(who: Character, teller: Teller) -> str:
    species = ANIMALS[who.kind] if who.kind in ANIMALS else CREATURES[who.kind]
    noun = teller.rng.choice([*[who.kind] * 3, *species.synonyms])
    return phrase(who.coat and teller.maybe(who.coat), "pet" if who.pet else None, noun)


def _clothes(who: Character, teller: Teller) -> list[str]:
    tries = 2 if who.kind in ANIMALS else 1  # clothes are more remarkable on an animal
    if not who.garment or not teller.tells(tries=tries):
        return []
    name = teller.rng.choice(GARMENT_WORDS[who.garment])
    colour = teller.maybe(who.top)
    pattern = teller.maybe("striped") if who.striped else None
    clothes = [phrase(None if name in ("overalls", "pajamas") else "a", colour, pattern, name)]
    trousers = teller.rng.choice(["pants", "trousers", "shorts"])
    if who.garment == "shirt" and who.kind in PEOPLE and teller.tells(0.6):
        clothes.append(phrase(who.bottom, trousers))
    return clothes


def _accessories(who: Character, teller: Teller) -> list[str]:
    colours: dict[str, str | None] = {}
    if who.hat:
        hat = teller.rng.choice(HAT_WORDS[who.hat]) if who.hat in HAT_WORDS else who.hat
        colours[hat] = None if who.hat == "crown" else who.hat_colour  # a crown is always gold
    if who.cape:
        colours[teller.rng.choice(["cape", "cape", "cloak"])] = who.cape
    if who.scarf:
        colours["scarf"] = who.scarf
    if who.backpack:
        colours["backpack"] = who.backpack
    told = [
        phrase("a", teller.maybe(colour), item)
        for item, colour in colours.items()
        if teller.tells(tries=ACCESSORY_TRIES)
    ]
    glasses = teller.rng.choice(["glasses", "glasses", "goggles"])
    if who.glasses and teller.tells(tries=ACCESSORY_TRIES):
        told.append(glasses)
    return told
