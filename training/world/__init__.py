"""The pocket model's closed world: captioned picture-book panels with exact part labels and depth.

Everything random comes from the `random.Random` passed in, so a seed names a sample. Adding, dropping or reordering a
draw, or an entry in a table, changes what every seed gives.
"""

from training.world.captions import caption
from training.world.cast import ANIMALS, CREATURES, HATS, PEOPLE, Character, random_character
from training.world.colours import COLOURS, HAIR, SKIN
from training.world.descriptions import describe
from training.world.labels import PART, PARTS
from training.world.pages import Page, page
from training.world.panels import Panel, render
from training.world.places import INDOORS, OUTDOORS, Place, random_place
from training.world.poses import POSES
from training.world.props import HELD, LARGE
from training.world.shots import Shot, random_shot
from training.world.styles import STYLES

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
    "SKIN",
    "STYLES",
    "Character",
    "Page",
    "Panel",
    "Place",
    "Shot",
    "caption",
    "describe",
    "page",
    "random_character",
    "random_place",
    "random_shot",
    "render",
]
