"""Who can appear: people and dressed animals, which share one posable rig, and creatures, which are icons."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Ears = Literal[
    "antenna", "big", "eyes", "feelers", "floppy", "horns", "huge", "long", "mane", "point", "round", "side", "tufts"
]
Muzzle = Literal[
    "bill",
    "cheeks",
    "monkey",
    "nostrils",
    "owl",
    "patches",
    "penguin",
    "pig",
    "robot",
    "snout",
    "teeth",
    "trunk",
    "whiskers",
]
Tail = Literal["bushy", "puff", "spiked", "thin"]


class Person(NamedTuple):
    words: list[str]
    grown_up: bool
    hairstyles: list[str]


class Animal(NamedTuple):
    coats: list[str]
    ears: Ears | None = None
    muzzle: Muzzle | None = None
    tail: Tail | None = None
    synonyms: tuple[str, ...] = ()


class Creature(NamedTuple):
    icon: str
    size: float  # relative to a figure's height
    floats: bool = False
    takes_colour: bool = False
    synonyms: tuple[str, ...] = ()


# A repeated entry in a list is chosen more often.
PEOPLE = {
    "girl": Person(
        words=["girl", "girl", "little girl", "young girl", "sister", "daughter"],
        grown_up=False,
        hairstyles=["pigtails", "long", "ponytail", "curly", "bun"],
    ),
    "boy": Person(
        words=["boy", "boy", "little boy", "young boy", "brother", "son", "kid"],
        grown_up=False,
        hairstyles=["short", "spiky", "curly"],
    ),
    "woman": Person(
        words=["woman", "woman", "mother", "lady", "aunt", "teacher"],
        grown_up=True,
        hairstyles=["long", "ponytail", "curly", "bun"],
    ),
    "man": Person(
        words=["man", "man", "father", "uncle", "inventor", "captain"],
        grown_up=True,
        hairstyles=["short", "spiky", "curly", "bald"],
    ),
    "grandma": Person(
        words=["grandma", "grandmother", "old woman", "elderly woman"], grown_up=True, hairstyles=["bun", "curly"]
    ),
    "grandpa": Person(
        words=["grandpa", "grandfather", "old man", "elderly man"], grown_up=True, hairstyles=["short", "bald"]
    ),
    "baby": Person(words=["baby", "baby", "toddler"], grown_up=False, hairstyles=["tuft"]),
}
ANIMALS = {
    "cat": Animal(
        ["orange", "gray", "white", "black", "brown"],
        ears="point",
        muzzle="whiskers",
        tail="thin",
        synonyms=("kitten",),
    ),
    "dog": Animal(
        ["brown", "white", "yellow", "gray", "black"], ears="floppy", muzzle="snout", tail="thin", synonyms=("puppy",)
    ),
    "fox": Animal(["orange", "orange", "red", "white"], ears="point", muzzle="cheeks", tail="bushy"),
    "wolf": Animal(["gray", "gray", "black", "white"], ears="point", muzzle="snout", tail="bushy"),
    "bear": Animal(
        ["brown", "brown", "white", "black"], ears="round", muzzle="snout", tail="puff", synonyms=("bear cub",)
    ),
    "panda": Animal(["white"], ears="round", muzzle="patches", tail="puff"),
    "rabbit": Animal(["white", "gray", "brown"], ears="long", muzzle="teeth", tail="puff", synonyms=("bunny", "hare")),
    "mouse": Animal(["gray", "white", "brown"], ears="big", muzzle="whiskers", tail="thin", synonyms=("rat",)),
    "hamster": Animal(["orange", "yellow", "brown"], ears="round", muzzle="teeth"),
    "pig": Animal(["pink"], ears="point", muzzle="pig", tail="puff", synonyms=("piglet",)),
    "frog": Animal(["green"], ears="eyes", synonyms=("toad",)),
    "monkey": Animal(["brown"], ears="side", muzzle="monkey", tail="thin"),
    "lion": Animal(["yellow", "orange"], ears="mane", muzzle="snout", tail="thin"),
    "elephant": Animal(["gray", "gray", "blue", "pink"], ears="huge", muzzle="trunk"),
    "owl": Animal(["brown", "gray", "white"], ears="tufts", muzzle="owl"),
    "penguin": Animal(["black"], muzzle="penguin"),
    "duck": Animal(["yellow", "white"], muzzle="bill", tail="puff", synonyms=("duckling", "goose")),
    "dragon": Animal(
        ["green", "red", "purple", "blue"], ears="horns", muzzle="nostrils", tail="spiked", synonyms=("baby dragon",)
    ),
    "robot": Animal(["gray", "gray", "blue", "orange", "white"], ears="antenna", muzzle="robot", synonyms=("android",)),
    "alien": Animal(["green", "purple", "blue"], ears="feelers", synonyms=("monster",)),
}
CREATURES = {
    "bird": Creature("bird", size=0.45, takes_colour=True, synonyms=("sparrow", "robin")),
    "parrot": Creature("parrot", size=0.55, takes_colour=True),
    "butterfly": Creature("butterfly", size=0.45, floats=True, takes_colour=True, synonyms=("moth",)),
    "bee": Creature("honeybee", size=0.45, floats=True, synonyms=("bumblebee",)),
    "fish": Creature("fish", size=0.5, floats=True, takes_colour=True, synonyms=("goldfish",)),
    "whale": Creature("spouting-whale", size=0.9, floats=True, takes_colour=True),
    "dolphin": Creature("dolphin", size=0.75, floats=True, takes_colour=True),
    "octopus": Creature("octopus", size=0.65, takes_colour=True, synonyms=("squid",)),
    "jellyfish": Creature("jellyfish", size=0.65, floats=True, takes_colour=True),
    "crab": Creature("crab", size=0.5, takes_colour=True, synonyms=("lobster",)),
    "turtle": Creature("turtle", size=0.65, takes_colour=True, synonyms=("tortoise",)),
    "snail": Creature("snail", size=0.5),
    "snake": Creature("snake", size=0.6, takes_colour=True, synonyms=("lizard",)),
    "horse": Creature("horse", size=0.9, synonyms=("pony",)),
    "cow": Creature("cow", size=0.85),
    "sheep": Creature("ewe", size=0.7, synonyms=("lamb", "goat")),
    "rooster": Creature("rooster", size=0.6, synonyms=("chicken", "hen")),
    "giraffe": Creature("giraffe", size=1),
    "deer": Creature("deer", size=0.85, synonyms=("reindeer",)),
    "squirrel": Creature("chipmunk", size=0.55, synonyms=("chipmunk",)),
    "hedgehog": Creature("hedgehog", size=0.55),
    "dinosaur": Creature("sauropod", size=1, takes_colour=True, synonyms=("dino",)),
    "ghost": Creature("ghost", size=0.7, floats=True),
    "snowman": Creature("snowman-without-snow", size=0.85),
}
GARMENTS = ["shirt", "overalls", "coat", "dress"]
PETS = {"cat": 0.48, "dog": 0.56, "rabbit": 0.44, "hamster": 0.36, "mouse": 0.36, "pig": 0.5}  # and their statures
MOUNTS = ["horse", "horse", "dragon", "dragon", "elephant", "lion", "bear"]
HOODS = ("hijab", "space helmet", "knight helmet")  # hats that hide the hair


@dataclass
class Character:
    """A look. People and animals need a `coat`, and a `garment` needs a `top`; a creature uses only `coat`."""

    kind: str
    coat: str | None = None  # skin tone, fur or body colour
    hair: str | None = None
    hairstyle: str | None = None
    garment: str | None = None
    top: str | None = None  # the garment's colour
    bottom: str = "blue"
    striped: bool = False
    hat: str | None = None
    hat_colour: str = "red"
    cape: str | None = None
    scarf: str | None = None
    glasses: bool = False
    beard: bool = False
    role: str | None = None
    backpack: str | None = None
    wheelchair: bool = False
    pet: bool = False  # on all fours
    stature: float = 1  # beside a grown-up
