"""Draws indoor places: a window on one side, shelves and furniture on the other."""

from dataclasses import dataclass
from random import Random

from training.world.colours import WHITE, Colour, darker, hsv, lighter, mix
from training.world.labels import GROUND, MID, WALL
from training.world.pen import SIZE, Pen, Tint
from training.world.places import INDOORS, SKIES, TINTS, Place, Sky

DIMMED = Tint(TINTS["night"].colour, 0.3)


@dataclass(frozen=True)
class Layout:
    wall: Colour
    wood: Colour
    floor_y: float
    window_x: float
    shelf_x: float


def draw_room(pen: Pen, place: Place) -> None:
    rng = Random(place.seed)
    layout = _random_layout(rng, pen.width)
    tint = DIMMED if place.light == "night" else None
    pen.tint = tint
    _draw_wall(pen, layout, rng)
    pen.tint = None  # the sky has its own light
    _draw_panes(pen, layout, SKIES[place.light])
    pen.tint = tint
    _draw_floor(pen, layout, rng)
    _draw_shelves(pen, place.kind, layout, rng)
    _draw_furniture(pen, place.kind, layout, rng)
    pen.tint = None


def _random_layout(rng: Random, width: int) -> Layout:
    wall = hsv(rng.random(), rng.uniform(0.14, 0.34), rng.uniform(0.84, 0.97))
    wood = hsv(rng.uniform(0.05, 0.1), rng.uniform(0.35, 0.55), rng.uniform(0.55, 0.82))
    floor_y = rng.uniform(178, 192)
    side = rng.choice((-1, 1)) * width / SIZE
    return Layout(wall, wood, floor_y, window_x=width / 2 + side * rng.uniform(62, 80), shelf_x=width / 2 - side * 78)


def _draw_wall(pen: Pen, layout: Layout, rng: Random) -> None:
    pen.label = WALL
    pen.box(layout.wall, -300, -300, 600, 600)
    striped = rng.random() < 0.35
    if striped:
        for x in range(-60, pen.width + 64, 32):
            pen.box(darker(layout.wall, 0.06), x, -60, x + 16, layout.floor_y)
    pen.box(WHITE, layout.window_x - 34, 36, layout.window_x + 34, 112)


def _draw_panes(pen: Pen, layout: Layout, sky: Sky) -> None:
    for left in (layout.window_x - 29, layout.window_x + 2):
        for top in (41, 76):
            pen.box(mix(sky.high, sky.low, top / 110), left, top, left + 27, top + 31)


def _draw_floor(pen: Pen, layout: Layout, rng: Random) -> None:
    pen.label = GROUND
    pen.box(layout.wood, -300, layout.floor_y, 600, 600)
    skirting = lighter(layout.wall, 0.6)
    pen.box(skirting, -300, layout.floor_y - 6, 600, layout.floor_y)
    rug = hsv(rng.random(), 0.4, 0.8)
    pen.oval(rug, (pen.width / 2, 228), 0.375 * pen.width, 17)


def _draw_shelves(pen: Pen, kind: str, layout: Layout, rng: Random) -> None:
    pen.label = MID
    x = layout.shelf_x
    heights = (62, 106, 150) if kind == "library" else (76,)
    for y in heights:
        pen.box(darker(layout.wood), x - 42, y, x + 42, y + 5)
        for spot in (x - 20, x + 20):
            pen.icon(rng.choice(INDOORS[kind].shelf_icons), (spot, y), 34)


def _draw_furniture(pen: Pen, kind: str, layout: Layout, rng: Random) -> None:
    pen.label = MID
    x = layout.shelf_x
    y = layout.floor_y
    if furniture := INDOORS[kind].furniture:
        pen.icon(furniture, (x, y + 12), 60 if furniture == "package" else 92)
    elif kind != "library":
        counter = hsv(rng.random(), 0.3, 0.72)
        pen.box(counter, x - 52, y - 44, x + 52, y + 6)
        pen.box(WHITE, x - 56, y - 50, x + 56, y - 43)
