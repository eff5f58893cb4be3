"""The pocket model's closed world: captioned picture-book panels with exact part labels and depth.

Everything random comes from the `random.Random` passed in, so a seed names a sample. The tables and the default
repertoire here are those of the shipped weights; training passes `WHOLE`, and its modules hold the whole tables.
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
from training.world.repertoires import SHIPPED, WHOLE, Repertoire
from training.world.shots import Shot, random_place, random_shot
from training.world.styles import STYLES

PEOPLE = {kind: cast.PEOPLE[kind] for kind in SHIPPED.people}
ANIMALS = {kind: cast.ANIMALS[kind] for kind in SHIPPED.animals}
CREATURES = {kind: cast.CREATURES[kind] for kind in SHIPPED.creatures}
HATS = SHIPPED.hats
OUTDOORS = {kind: places.OUTDOORS[kind] for kind in SHIPPED.places if kind in places.OUTDOORS}
INDOORS = {kind: places.INDOORS[kind] for kind in SHIPPED.places if kind in places.INDOORS}
POSES = {name: poses.POSES[name] for name in SHIPPED.poses}
HELD = {name: props.HELD[name] for name in SHIPPED.held}
LARGE = {name: props.LARGE[name] for name in SHIPPED.large}

__all__ = [
    "ANIMALS",
    "COLOURS",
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
    "SHIPPED",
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
