"""Named parts of the world to sample from, each with its own odds.

`SHIPPED` is what the shipped weights learned and the benchmarks draw. It names its entries one by one, so the tables
can grow without changing what any of its seeds gives.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace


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


def _names(text: str) -> list[str]:
    return text.split(", ")


SHIPPED = Repertoire(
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
WHOLE = replace(SHIPPED, cast_sizes={0: 0.07, 1: 0.5, 2: 0.36, 3: 0.07})
