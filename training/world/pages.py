"""Makes one training sample."""

from random import Random
from typing import NamedTuple

from training.world.captions import caption
from training.world.casting import random_character
from training.world.chance import weighted
from training.world.panels import Panel, render
from training.world.pen import SQUARE, Size
from training.world.repertoires import SHIPPED, Repertoire
from training.world.shots import Shot, random_place, random_shot

GRID_CAST_WEIGHTS = {0: 0.04, 1: 0.7, 2: 0.26}
STYLE_WEIGHTS = {"flat": 0.8, "sketch": 0.05, "comic": 0.05, "watercolor": 0.04, "sepia": 0.03, "noir": 0.03}


class Page(NamedTuple):
    panels: list[Panel]
    caption: str


class Script(NamedTuple):
    shots: list[Shot]
    told: Shot
    one_place: bool

    def caption(self, rng: Random) -> str:
        return caption(self.told, rng, action=len(self.shots) == 1, place=self.one_place)


def random_script(rng: Random, cells: int, repertoire: Repertoire) -> Script:
    single = cells == 1
    count = weighted(rng, repertoire.cast_sizes if single else GRID_CAST_WEIGHTS)
    cast = [random_character(rng, repertoire) for _ in range(count)]
    place = random_place(rng, repertoire)
    while not cast and place.kind == "plain":  # the panel could be blank
        place = random_place(rng, repertoire)
    style = weighted(rng, STYLE_WEIGHTS)
    one_place = single or not cast or rng.random() < 0.4
    shots = [
        random_shot(rng, cast, place if one_place else random_place(rng, repertoire), style, repertoire)
        for _ in range(cells)
    ]
    told = shots[0]
    if not single and count == 2 and rng.random() < 0.5:  # a grid's caption may name only one of its cast
        told = Shot([rng.choice(cast)], ["standing"], place, style=style)
    return Script(shots, told, one_place)


def page(rng: Random, cells: int = 1, repertoire: Repertoire = SHIPPED, size: Size = SQUARE) -> Page:
    """One panel, or several that share a cast, a style and often a place, under one caption."""
    script = random_script(rng, cells, repertoire)
    return Page([render(shot, rng, size) for shot in script.shots], script.caption(rng))
