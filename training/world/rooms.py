"""Draws indoor places: a window on one side, shelves and furniture on the other."""

import math
from dataclasses import dataclass
from random import Random

from training.world.colours import COLOURS, VIVID, WHITE, Colour, darker, hsv, lighter, mix
from training.world.labels import GROUND, MID, WALL
from training.world.pen import SIZE, Pen, Tint
from training.world.places import INDOORS, SKIES, TINTS, Place, Sky

DIMMED = Tint(TINTS["night"].colour, 0.3)
DESK_LEGS = ((-26, 8), (-26, -28), (26, -28), (26, 8))
SHELVED = ("library", "shop")


@dataclass(frozen=True)
class Layout:
    wall: Colour
    wood: Colour
    floor_y: float
    window_x: float
    shelf_x: float


def draw_room(pen: Pen, place: Place, furnished: bool) -> None:
    rng = Random(place.seed)
    layout = _random_layout(rng, pen.width)
    tint = DIMMED if place.light == "night" else None
    pen.tint = tint
    _draw_wall(pen, layout, rng)
    pen.tint = None  # the sky has its own light
    _draw_panes(pen, layout, SKIES[place.light])
    pen.tint = tint
    _draw_floor(pen, layout, rng)
    _draw_decor(pen, place.kind, layout, rng)
    _draw_shelves(pen, place.kind, layout, rng)
    if furnished:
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


def _draw_decor(pen: Pen, kind: str, layout: Layout, rng: Random) -> None:
    """What sets a room apart, besides its icons."""
    pen.label = MID
    x, floor, middle = layout.shelf_x, layout.floor_y, pen.width / 2
    match kind:
        case "classroom":
            x, reach = x + (middle - x) / 4, min(62, pen.width / 4.4)
            pen.box(darker(layout.wood), x - reach - 4, 36, x + reach + 4, 122)
            pen.box((48, 92, 76), x - reach, 40, x + reach, 117)
            for y in (58, 76, 94):
                pen.line(WHITE, 2.5, (x - reach + 12, y), (x + reach * rng.uniform(-0.1, 0.7), y))
            for desk in (layout.shelf_x, layout.window_x):
                pen.line(darker(layout.wood, 0.5), 4, *((desk + a, floor + b) for a, b in DESK_LEGS))
                pen.box(lighter(layout.wood, 0.3), desk - 32, floor - 34, desk + 32, floor - 26)
        case "party":
            for index, left in enumerate(range(-40, pen.width + 40, 24)):
                y = round(10 + 7 * math.sin(left / 40))
                pen.polygon(COLOURS[VIVID[index % len(VIVID)]], (left, y), (left + 23, y), (left + 12, y + 22))
            for across, foot in ((-20, 118), (18, 106)):
                pen.icon("balloon", (x + across, foot), 58, rng.choice(VIVID))
        case "attic":
            for edge in (-20, pen.width + 20):
                pen.polygon(darker(layout.wood, 0.3), (edge, 70), (middle, -34), (edge, -34))
                pen.line(darker(layout.wood, 0.5), 9, (edge, 70), (middle, -34))
            pen.icon("package", (layout.window_x, floor + 10), 46)
            pen.icon("spider-web", (x, 100), 44)
        case "hospital":
            pen.disc(WHITE, (x, 64), 27)
            pen.box(COLOURS["red"], x - 18, 58, x + 18, 70)
            pen.box(COLOURS["red"], x - 6, 46, x + 6, 82)
    if pen.width > 1.4 * SIZE and kind not in ("classroom", "attic"):  # or the middle of the wall would be bare
        pen.icon("framed-picture", (middle + 16 * math.copysign(1, middle - x), 92), 44)


def _draw_shelves(pen: Pen, kind: str, layout: Layout, rng: Random) -> None:
    pen.label = MID
    x = layout.shelf_x
    heights = (62, 106, 150) if kind in SHELVED else (76,)
    for y in heights if INDOORS[kind].shelf_icons else ():
        pen.box(darker(layout.wood), x - 42, y, x + 42, y + 5)
        for spot in (x - 20, x + 20):
            pen.icon(rng.choice(INDOORS[kind].shelf_icons), (spot, y), 34)


def _draw_furniture(pen: Pen, kind: str, layout: Layout, rng: Random) -> None:
    pen.label = MID
    x = layout.shelf_x
    y = layout.floor_y
    if furniture := INDOORS[kind].furniture:
        pen.icon(furniture, (x, y + 12), 60 if furniture in ("package", "wrapped-gift") else 92)
    elif kind not in (*SHELVED, "classroom"):
        counter = hsv(rng.random(), 0.3, 0.72)
        pen.box(counter, x - 52, y - 44, x + 52, y + 6)
        pen.box(WHITE, x - 56, y - 50, x + 56, y - 43)
