"""Makes one training sample."""

from random import Random
from typing import NamedTuple

from training.world.acts import ACTS
from training.world.captions import caption
from training.world.casting import random_cast, random_for, with_pets
from training.world.chance import happens, weighted
from training.world.panels import Panel, render
from training.world.pen import SQUARE, Size
from training.world.places import Place
from training.world.repertoires import CORE, Repertoire
from training.world.shots import Shot, coloured, random_act_shot, random_place, random_shot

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
    if happens(rng, repertoire.act * (1 if single else 0.4)):
        return random_act_script(rng, cells, repertoire)
    count = weighted(rng, repertoire.cast_sizes if single else GRID_CAST_WEIGHTS)
    cast = random_cast(rng, count, repertoire)
    place = random_place(rng, repertoire)
    if not cast and single and place.kind == "studio":
        return _random_prop_script(rng, place, repertoire)
    while not cast and place.bare:  # the panel could be blank
        place = random_place(rng, repertoire)
    if place.kind == "studio" and rng.random() < 0.7:  # the product draws figures there one at a time
        cast = cast[:1]
    style = weighted(rng, STYLE_WEIGHTS)
    one_place = single or not cast or place.kind == "studio" or rng.random() < 0.4
    shots = [
        random_shot(rng, cast, place if one_place else random_place(rng, repertoire), style, repertoire)
        for _ in range(cells)
    ]
    told = shots[0]
    if not single and len(cast) == 2 and rng.random() < 0.5:  # a grid's caption may name only one of its cast
        told = Shot([rng.choice(cast)], ["standing"], place, style=style)
    return Script(shots, told, one_place)


def _random_prop_script(rng: Random, place: Place, repertoire: Repertoire) -> Script:
    prop = coloured(rng, rng.choice([*repertoire.held, *repertoire.large]))
    shot = Shot([], [], place, prop=prop, style=weighted(rng, STYLE_WEIGHTS))
    return Script([shot], shot, one_place=True)


def random_act_script(rng: Random, cells: int, repertoire: Repertoire) -> Script:
    """In a grid the act fills the first panel and some of the others."""
    name = weighted(rng, repertoire.acts)
    act = ACTS[name]
    cast = [random_for(rng, spot.need, repertoire) for spot in act.spots * rng.choice(act.repeats)]
    if act.spots[0].need == "mover":
        cast = with_pets(cast, repertoire)
    place, style = random_place(rng, repertoire), weighted(rng, STYLE_WEIGHTS)
    if act.places and not place.bare and rng.random() < 0.85:
        place.kind = rng.choice([kind for kind in act.places if kind in repertoire.places])
    shots = [
        random_shot(rng, cast, place, style, repertoire)
        if cell and rng.random() < 0.7
        else random_act_shot(rng, name, cast, place, style)
        for cell in range(cells)
    ]
    return Script(rng.sample(shots, cells), shots[0], one_place=True)


def page(rng: Random, cells: int = 1, repertoire: Repertoire = CORE, size: Size = SQUARE) -> Page:
    """One panel, or several that share a cast, a style and often a place, under one caption."""
    script = random_script(rng, cells, repertoire)
    return Page([render(shot, rng, size) for shot in script.shots], script.caption(rng))
