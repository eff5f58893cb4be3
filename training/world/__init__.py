"""The pocket model's closed world: captioned picture-book panels with exact part labels and depth.

Everything random comes from the `random.Random` passed in, so a seed names a sample. The tables and the default
repertoire here are the core ones; training passes `WHOLE`, and its modules hold the whole tables.
"""

from training.world import cast, places, poses, props
from training.world.captions import caption
from training.world.cast import Character
from training.world.casting import random_character
from training.world.colours import COLOURS, HAIR, SKIN
from training.world.descriptions import describe
from training.world.labels import PART, PARTS
from training.world.pages import Page, page
from training.world.panels import Panel, render
from training.world.places import Place
from training.world.repertoires import CORE, WHOLE, Repertoire
from training.world.shots import Shot, random_place, random_shot
from training.world.styles import STYLES

PEOPLE = {kind: cast.PEOPLE[kind] for kind in CORE.people}
ANIMALS = {kind: cast.ANIMALS[kind] for kind in CORE.animals}
CREATURES = {kind: cast.CREATURES[kind] for kind in CORE.creatures}
HATS = CORE.hats
OUTDOORS = {kind: places.OUTDOORS[kind] for kind in CORE.places if kind in places.OUTDOORS}
INDOORS = {kind: places.INDOORS[kind] for kind in CORE.places if kind in places.INDOORS}
POSES = {name: poses.POSES[name] for name in CORE.poses}
HELD = {name: props.HELD[name] for name in CORE.held}
LARGE = {name: props.LARGE[name] for name in CORE.large}

__all__ = [
    "ANIMALS",
    "COLOURS",
    "CORE",
    "CREATURES",
    "HAIR",
    "HATS",
    "HELD",
    "INDOORS",
    "LARGE",
    "OUTDOORS",
    "PART",
    "PARTS",
    "PEOPLE",
    "POSES",
    "SKIN",
    "STYLES",
    "WHOLE",
    "Character",
    "Page",
    "Panel",
    "Place",
    "Repertoire",
    "Shot",
    "caption",
    "describe",
    "page",
    "random_character",
    "random_place",
    "random_shot",
    "render",
]
