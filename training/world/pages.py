"""Makes one training sample."""

from random import Random
from typing import NamedTuple

from training.world.captions import caption
from training.world.cast import random_character
from training.world.chance import weighted
from training.world.panels import Panel, render
from training.world.places import random_place
from training.world.shots import Shot, random_shot

PANEL_CAST_WEIGHTS = {0: 0.07, 1: 0.55, 2: 0.36, 3: 0.02}
GRID_CAST_WEIGHTS = {0: 0.04, 1: 0.7, 2: 0.26}
STYLE_WEIGHTS = {"flat": 0.8, "sketch": 0.05, "comic": 0.05, "watercolor": 0.04, "sepia": 0.03, "noir": 0.03}


class Page(NamedTuple):
    panels: list[Panel]
    caption: str


def page(rng: Random, cells: int = 1) -> Page:
    """One panel, or several that share a cast, a style and often a place, under one caption."""
    single = cells == 1
    count = weighted(rng, PANEL_CAST_WEIGHTS if single else GRID_CAST_WEIGHTS)
    cast = [random_character(rng) for _ in range(count)]
    place = random_place(rng)
    while not cast and place.kind == "plain":  # the panel could be blank
        place = random_place(rng)
    style = weighted(rng, STYLE_WEIGHTS)
    one_place = single or not cast or rng.random() < 0.4
    shots = [random_shot(rng, cast, place if one_place else random_place(rng), style) for _ in range(cells)]

    told = shots[0]
    if not single and count == 2 and rng.random() < 0.5:  # a grid's caption may name only one of its cast
        told = Shot([rng.choice(cast)], ["standing"], place, style=style)
    panels = [render(shot, rng) for shot in shots]
    return Page(panels, caption(told, rng, action=single, place=one_place))
