"""Named parts of the world to sample from, each with its own odds.

`CORE` is what the benchmarks draw. It names its entries one by one, so the tables
can grow without changing what any of its seeds gives.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from training.world.acts import ACTS
from training.world.places import INDOORS, OUTDOORS
from training.world.props import HELD, LARGE
from training.world.roles import ROLES


@dataclass(frozen=True)
class Repertoire:
    """A mapping gives weights. In a sequence, a repeated entry is chosen more often."""

    families: Mapping[str, float]
    people: Mapping[str, float]
    animals: Sequence[str]
    creatures: Sequence[str]
    hats: Sequence[str]
    places: Sequence[str]
    poses: Mapping[str, float]
    held: Sequence[str]
    large: Sequence[str]
    cast_sizes: Mapping[int, float]
    garments: Sequence[str] = ()  # for people, besides the four that everyone may wear
    roles: Sequence[str] = ()
    acts: Mapping[str, float] = field(default_factory=dict)
    to_scale: bool = False  # children are shorter than grown-ups
    # The chance of each, where it can apply.
    role: float = 0
    covering: float = 0
    backpack: float = 0
    wheelchair: float = 0
    pet: float = 0
    group: float = 0  # the cast is a family, children or animals of one kind
    unison: float = 0  # three or four share a pose
    turned: float = 0  # seen from the side or from behind
    directed: float = 0  # the caption says which way a figure faces
    act: float = 0
    studio: float = 0


def _names(text: str) -> list[str]:
    return text.split(", ")


CORE = Repertoire(
    families={"person": 0.46, "animal": 0.38, "creature": 0.16},
    people={"girl": 4, "boy": 4, "woman": 1.6, "man": 1.6, "grandma": 1, "grandpa": 1},
    animals=_names(
        "cat, dog, fox, wolf, bear, panda, rabbit, mouse, hamster, pig, frog, monkey, lion, elephant, owl, penguin, "
        "duck, dragon, robot, alien"
    ),
    creatures=_names(
        "bird, parrot, butterfly, bee, fish, whale, dolphin, octopus, jellyfish, crab, turtle, snail, snake, horse, "
        "cow, sheep, rooster, giraffe, deer, squirrel, hedgehog, dinosaur, ghost, snowman"
    ),
    hats=_names("cap, hat, crown, wizard hat, bow"),
    places=_names(
        "forest, meadow, garden, park, farm, village, city, castle, mountains, snow, desert, beach, lake, jungle, "
        "maze, fair, sky, underwater, space, cave, bedroom, living room, kitchen, workshop, laboratory, library, "
        "forest, meadow"
    ),
    poses={
        "standing": 5,
        "walking": 3,
        "running": 2,
        "waving": 1.5,
        "cheering": 1.5,
        "jumping": 1.3,
        "pointing": 1.5,
        "sitting": 1.5,
        "sleeping": 0.9,
        "flying": 1.1,
        "holding": 4.5,
    },
    held=_names(
        "ball, balloon, kite, book, map, cake, apple, crystal, key, lantern, umbrella, guitar, gift, flower, star, "
        "hammer, basket, egg, letter"
    ),
    large=_names("boat, rocket, car, bicycle, tent, campfire, telescope, mirror, door, machine, treasure, train"),
    cast_sizes={0: 0.07, 1: 0.55, 2: 0.36, 3: 0.02},
)
WHOLE = replace(
    CORE,
    families={"person": 0.57, "animal": 0.33, "creature": 0.1},
    people={"girl": 4, "boy": 4, "woman": 2, "man": 2, "grandma": 1, "grandpa": 1, "baby": 0.7},
    animals=[*CORE.animals, "cat", "dog", "dog", "rabbit"],
    hats=[*CORE.hats, "beanie", "helmet", "chef hat", "pirate hat"],
    # The labyrinth is a better drawing of the maze.
    places=[
        *(kind for kind in (*OUTDOORS, *INDOORS) if kind != "maze"),
        "forest",
        "meadow",
        "living room",
        "labyrinth",
    ],
    poses={**CORE.poses, "kneeling": 0.8},
    held=list(HELD),
    large=list(LARGE),
    cast_sizes={0: 0.09, 1: 0.55, 2: 0.22, 3: 0.09, 4: 0.05},
    garments=["pajamas", "pajamas", "apron", "robe"],
    roles=list(ROLES),
    acts=dict.fromkeys(ACTS, 1) | {"chasing": 3, "talking": 2, "hugging": 2, "giving": 2, "riding": 2, "table": 2},
    to_scale=True,
    role=0.2,
    covering=0.1,
    backpack=0.07,
    wheelchair=0.05,
    pet=0.5,
    group=0.6,
    unison=0.7,
    turned=0.3,
    directed=0.75,
    act=0.33,
    studio=0.42,
)
