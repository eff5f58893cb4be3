"""Seeded plans for the benchmarks: two characters, six pages, and a room that recurs."""

import random
from typing import Any

from training import world

NAMES = ["Ada", "Bram", "Cleo", "Dev", "Esme", "Finn", "Gus", "Hana", "Ivo", "Juno", "Kit", "Lulu"]
POSES = {
    "standing": "standing",
    "walking": "strolling",
    "running": "running",
    "waving": "waving",
    "cheering": "dancing",
    "jumping": "jumping",
    "pointing": "pointing",
    "sitting": "sitting",
    "holding": "carrying a {thing}",
}


def draw_cast(rng: random.Random) -> dict[str, world.Character]:
    """A person and an animal."""
    cast: dict[str, world.Character] = {}
    for name, kinds in zip(rng.sample(NAMES, 2), (set(world.PEOPLE), set(world.ANIMALS)), strict=True):
        while (who := world.random_character(rng)).kind not in kinds:
            pass
        cast[name] = who
    return cast


def plan(seed: int, varied: bool = False) -> tuple[dict[str, Any], list[dict[str, str]]]:
    """The plan, whose descriptions leave half of each look unsaid, and the pose meant for each name on each page.

    If `varied`, the second page is a close-up and the fourth is at night.
    """
    rng = random.Random(seed)
    cast = draw_cast(rng)
    room, outside = rng.choice(list(world.INDOORS)), rng.choice(list(world.OUTDOORS))
    thing = rng.choice(list(world.HELD))
    pages, poses = [], []
    for place in (room, room, outside, outside, room, room):
        meant = dict(zip(cast, rng.sample(list(POSES), 2), strict=True))
        action = " while ".join(f"{name} is {POSES[pose].format(thing=thing)}" for name, pose in meant.items())
        pages.append({"Image_Prompt": f"{action}.", "Location_Description": place})
        poses.append(meant)
    if varied:
        name, pose = rng.choice(list(cast)), rng.choice(["standing", "waving", "pointing"])
        pages[1]["Image_Prompt"], poses[1] = f"A close-up of {name} {pose}.", {name: pose}
        pages[3]["Image_Prompt"] = f"At night, {pages[3]['Image_Prompt']}"
    characters = [
        {"Name": name, "Category": who.kind, "Description": world.describe(who, rng, 0.5)} for name, who in cast.items()
    ]
    return {"Main Characters": characters, "Story": pages}, poses
