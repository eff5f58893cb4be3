"""Draws what sets some outdoor places apart, on top of their ground."""

import math
from random import Random

from training.world.colours import WHITE, Colour, darker, hsv, lighter
from training.world.labels import FAR, GROUND, MID, WALL
from training.world.pen import Pen

SOIL = (122, 84, 56)
STONE = (226, 214, 188)
CROPS = ("leafy-green", "carrot", "tomato", "seedling")
HEDGE_ROWS = ((FAR, 100, 0.36), (FAR, 118, 0.5), (WALL, 144, 0.72), (MID, 186, 1))  # layer, foot and scale


def draw_landmarks(pen: Pen, kind: str, ground: Colour, horizon: float, rng: Random) -> None:
    pen.label = MID
    match kind:
        case "labyrinth":
            _draw_maze(pen, ground, rng)
        case "vegetable garden":
            _draw_beds(pen, horizon, rng)
        case "street":
            _draw_road(pen, horizon)
        case "playground":
            _draw_swings(pen, pen.width - rng.uniform(44, 60), horizon + 12, hsv(rng.random(), 0.7, 0.85))
            pen.icon("playground-slide", (rng.uniform(36, 52), horizon + 14), 92)
        case "windmill":
            _draw_windmill(pen, pen.width * rng.choice((0.22, 0.78)), horizon + 10, rng.uniform(0, math.pi / 2))
        case "ruins":
            _draw_columns(pen, horizon + 10, rng)


def _draw_maze(pen: Pen, ground: Colour, rng: Random) -> None:
    """Rows of hedges that recede, with gaps and cross walls, behind an entrance."""
    pen.label = GROUND
    pen.box(ground, -60, 92, pen.width + 64, 300)
    hue, centre, last_foot = rng.uniform(0.28, 0.38), pen.width / 2, 92
    for layer, foot, scale in HEDGE_ROWS:
        pen.label = layer
        face, height = hsv(hue, 0.66 - 0.2 * (1 - scale), 0.5 + 0.12 * (1 - scale)), 34 * scale
        gap = centre + rng.uniform(-50, 50)
        for side in (-1, 1):
            near = gap + side * 22 * scale
            while -60 < near < pen.width + 64:
                far = near + side * scale * rng.uniform(70, 150)
                _draw_hedge(pen, face, near, far, foot, height, back=foot - last_foot)
                near = far + side * 34 * scale
        last_foot = foot


def _draw_hedge(pen: Pen, face: Colour, near: float, far: float, foot: float, height: float, back: float) -> None:
    """A wall across the view, and from its far end a wall that runs `back` toward the middle of the horizon."""
    top, thick = foot - height, height / 4
    slant = (pen.width / 2 - far) * back / (foot - 20)
    turn = far + math.copysign(2 * thick, near - far)
    pen.polygon(
        darker(face, 0.3), (turn, foot), (turn, top), (turn + slant, top - back / 2), (turn + slant, foot - back)
    )
    cap = lighter(face, 0.3)
    pen.polygon(
        cap, (far, top), (far + slant, top - back / 2 - thick), (turn + slant, top - back / 2 - thick), (turn, top)
    )
    pen.box(cap, near, top - thick, far, top)
    pen.box(face, near, top, far, foot)


def _draw_beds(pen: Pen, horizon: float, rng: Random) -> None:
    for drop, size in ((14, 20), (36, 28)):
        pen.label = GROUND
        pen.line(SOIL, size / 2, (-60, horizon + drop), (pen.width + 64, horizon + drop))
        pen.label, crop = MID, rng.choice(CROPS)
        for x in range(-20, pen.width + 30, size + 8):
            pen.icon(crop, (x, horizon + drop + 2), size)


def _draw_road(pen: Pen, horizon: float) -> None:
    pen.label = GROUND
    pen.box((206, 204, 200), -60, horizon + 10, pen.width + 64, 300)
    pen.box((104, 106, 118), -60, horizon + 18, pen.width + 64, horizon + 44)
    for x in range(-50, pen.width + 64, 44):
        pen.box(WHITE, x, horizon + 29, x + 22, horizon + 32)


def _draw_swings(pen: Pen, x: float, foot: float, paint: Colour) -> None:
    pen.line(paint, 5, (x - 40, foot), (x - 30, foot - 80), (x + 30, foot - 80), (x + 40, foot))
    for side in (-1, 1):
        pen.line(darker(WHITE, 0.6), 2, (x + side * 12, foot - 78), (x + side * 12, foot - 20))
    pen.line(SOIL, 5, (x - 14, foot - 19), (x + 14, foot - 19))


def _draw_windmill(pen: Pen, x: float, foot: float, turn: float) -> None:
    hub = foot - 92
    pen.polygon(STONE, (x - 26, foot), (x - 15, hub), (x + 15, hub), (x + 26, foot))
    pen.polygon((190, 70, 60), (x - 20, hub), (x, hub - 22), (x + 20, hub))
    pen.box(SOIL, x - 7, foot - 22, x + 7, foot)
    for sail in range(4):
        across, down = math.cos(turn + sail * math.pi / 2), math.sin(turn + sail * math.pi / 2)
        corners = [(12, 0), (58, 0), (58, 15), (12, 10)]
        pen.polygon(WHITE, *((x + a * across - b * down, hub + a * down + b * across) for a, b in corners))
        pen.line(SOIL, 3, (x, hub), (x + 58 * across, hub + 58 * down))


def _draw_columns(pen: Pen, foot: float, rng: Random) -> None:
    for x in range(10, pen.width + 30, 58):
        top = foot - rng.choice((40, 62, 104, 104))
        pen.polygon(STONE, (x - 11, foot), (x - 11, top), (x + 11, top + rng.uniform(0, 9)), (x + 11, foot))
        pen.box(darker(STONE, 0.12), x + 3, top + 9, x + 11, foot)
        for y in (foot - 7, top) if foot - top > 100 else (foot - 7,):
            pen.box(darker(STONE, 0.2), x - 16, y, x + 16, y + 9)
