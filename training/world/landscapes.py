"""Draws outdoor places from back to front. Shapes overshoot the panel so that the camera can pan and zoom."""

import math
from dataclasses import dataclass
from random import Random

from training.world.colours import WHITE, Colour, darker, hsv, lighter, mix
from training.world.labels import FAR, GROUND, MID, NEAR, SKY
from training.world.landmarks import draw_landmarks
from training.world.pen import SIZE, Pen, Point
from training.world.places import OUTDOORS, PLANET, SKIES, TINTS, Place

LEFT = -60
BOTTOM = 300
SKY_BANDS = 32

SUNS = {"day": (255, 226, 96), "night": (246, 244, 214), "sunset": (255, 232, 160)}
CLOUDS = {"day": WHITE, "rain": (92, 100, 122)}
STAR = (255, 246, 200)
RAINDROP = (214, 226, 244)
LIT_WINDOW = (255, 240, 170)


@dataclass(frozen=True)
class Layout:
    """Drawn whole before any light is applied, so a place keeps its shape at every time of day."""

    width: int
    ground: Colour
    horizon: float
    sun: Point
    specks: list[Point]  # become stars, bubbles, clouds or raindrops
    accent: float  # varies the backdrop's hue
    phase: float  # shifts the hills sideways

    @property
    def right(self) -> int:
        return self.width + 64


def draw_landscape(pen: Pen, place: Place) -> None:
    rng = Random(place.seed)
    layout = _random_layout(rng, place, pen.width)
    _draw_sky(pen, place.light, layout)
    pen.tint = TINTS.get(place.light)
    _draw_distance(pen, place, layout, rng)
    _draw_boundary(pen, place, layout, rng)
    _draw_ground(pen, place, layout, rng)
    draw_landmarks(pen, place.kind, layout.ground, layout.horizon, rng)
    _draw_large_icons(pen, place, layout, rng)
    _draw_small_icons(pen, place, rng)
    pen.tint = None
    if place.light == "rain":
        _draw_rain(pen, layout)


def _random_layout(rng: Random, place: Place, width: int) -> Layout:
    usual = OUTDOORS[place.kind].ground
    return Layout(
        width,
        ground=hsv(
            usual.hue + rng.uniform(-0.045, 0.045),
            usual.saturation * rng.uniform(0.8, 1.15),
            min(1, usual.value * rng.uniform(0.9, 1.08)),
        ),
        horizon=rng.uniform(160, 182),
        sun=(rng.uniform(25, width - 26), rng.uniform(24, 55)),
        specks=[(rng.uniform(0, width), rng.uniform(0, 120)) for _ in range(12 * width // SIZE)],
        accent=rng.random(),
        phase=rng.uniform(0, 6.3),
    )


def _draw_sky(pen: Pen, light: str, layout: Layout) -> None:
    pen.label = SKY
    sky = SKIES[light]
    pen.box(sky.high, -300, -300, 600, 0)
    last = SKY_BANDS - 1
    for band in range(SKY_BANDS):
        top = band * 5.5
        pen.box(mix(sky.high, sky.low, band / last), -300, top, 600, BOTTOM if band == last else top + 6)
    for speck in layout.specks:
        if light == "underwater":
            pen.disc(lighter(sky.high), speck, 3.4)
        elif light in ("night", "space"):
            pen.disc(STAR, speck, 1.5)
    _draw_sun(pen, light, *layout.sun)
    if light in CLOUDS:
        for x, y in layout.specks[: len(layout.specks) // 6]:
            pen.oval(CLOUDS[light], (x, 24 + y / 2), 27, 9)
            pen.disc(CLOUDS[light], (x - 4, 16 + y / 2), 12)


def _draw_sun(pen: Pen, light: str, x: float, y: float) -> None:
    if light == "space":
        pen.icon(PLANET, (x, y + 30), 56)
    elif light in SUNS:
        pen.disc(SUNS[light], (x, y + 62 if light == "sunset" else y), 17)


def _draw_distance(pen: Pen, place: Place, layout: Layout, rng: Random) -> None:
    pen.label = FAR
    haze = SKIES[place.light].low
    match OUTDOORS[place.kind].backdrop:
        case "mountains":
            _draw_mountains(pen, layout, rng)
        case "city":
            _draw_buildings(pen, layout, rng)
        case "cave":
            _draw_stalactites(pen, layout, rng)
        case "water":
            if place.kind == "lake":
                far_shore = _hills(layout, rise=48, height=12, stretch=43)
                pen.polygon(mix(layout.ground, haze, 0.4), *far_shore)
            pen.box(hsv(0.52 + layout.accent * 0.08, 0.62, 0.86), LEFT, layout.horizon - 36, layout.right, BOTTOM)
        case _:
            pen.polygon(mix(darker(layout.ground, 0.16), haze, 0.35), *_hills(layout, rise=26, height=15, stretch=41))


def _hills(layout: Layout, rise: float, height: float, stretch: float) -> list[Point]:
    """The outline of everything below a sine wave that runs `rise` above the horizon."""
    base = layout.horizon - rise
    shift = layout.phase * stretch
    ridge = [(x, base - height * math.sin(x / stretch + shift)) for x in range(LEFT, layout.right + 1, 10)]
    return [*ridge, (layout.right, BOTTOM), (LEFT, BOTTOM)]


def _draw_mountains(pen: Pen, layout: Layout, rng: Random) -> None:
    foot = layout.horizon + 10
    for spot in (20, 130, 235, 345, 450)[: 1 + layout.width // 100]:
        x = spot + rng.uniform(-25, 25)
        top = rng.uniform(55, 105)
        rock = hsv(0.58 + layout.accent * 0.16, 0.26, 0.62 + x / 2000)
        pen.polygon(rock, (x - 90, foot), (x, top), (x + 90, foot))
        snow = (foot - top) / 4
        pen.polygon(WHITE, (x - 22.5, top + snow), (x, top), (x + 22.5, top + snow), (x, top + snow * 0.75))


def _draw_buildings(pen: Pen, layout: Layout, rng: Random) -> None:
    for x in range(-50, layout.width + 44, 46):
        top = rng.uniform(50, 120)
        wall = hsv(layout.accent + rng.uniform(-0.08, 0.08), 0.28, rng.uniform(0.62, 0.88))
        pen.box(wall, x, top, x + 42, layout.horizon + 10)
        for y in range(int(top) + 10, int(layout.horizon) - 12, 22):
            for left in (x + 8, x + 25):
                pen.box(LIT_WINDOW, left, y, left + 9, y + 11)


def _draw_stalactites(pen: Pen, layout: Layout, rng: Random) -> None:
    for x in range(-40, layout.width + 44, 42):
        tip = (x + rng.uniform(-6, 6), rng.uniform(35, 90))
        pen.polygon(darker(layout.ground, 0.12), (x - 24, -40), tip, (x + 24, -40))


def _draw_boundary(pen: Pen, place: Place, layout: Layout, rng: Random) -> None:
    pen.label = MID
    match OUTDOORS[place.kind].backdrop:
        case "hedges":
            _draw_hedges(pen, layout, rng)
        case "fence":
            _draw_fence(pen, layout)


def _draw_hedges(pen: Pen, layout: Layout, rng: Random) -> None:
    hue = 0.28 + layout.accent * 0.1
    foot = layout.horizon + 8
    for x in range(-50, layout.width + 44, 78):
        top = rng.uniform(78, 112)
        pen.box(hsv(hue, 0.66, 0.42), x + 40, top + 14, x + 90, foot)
        pen.box(hsv(hue, 0.62, 0.58), x, top, x + 58, foot)


def _draw_fence(pen: Pen, layout: Layout) -> None:
    paint = hsv(layout.accent, 0.25, 0.96)
    y = layout.horizon
    pen.box(paint, LEFT, y - 20, layout.right, y - 15)
    for x in range(-50, layout.width + 54, 20):
        pen.polygon(paint, (x, y + 8), (x, y - 28), (x + 5, y - 34), (x + 10, y - 28), (x + 10, y + 8))


def _draw_ground(pen: Pen, place: Place, layout: Layout, rng: Random) -> None:
    pen.label = GROUND
    level = place.kind in ("city", "maze", "street")
    pen.polygon(layout.ground, *_hills(layout, rise=0, height=0 if level else 5, stretch=57))
    if OUTDOORS[place.kind].backdrop == "clouds":
        for x in range(-40, layout.width + 44, 44):
            pen.disc(layout.ground, (x, layout.horizon + 6), rng.uniform(20, 32))


def _draw_large_icons(pen: Pen, place: Place, layout: Layout, rng: Random) -> None:
    pen.label = MID
    icons = OUTDOORS[place.kind].large_icons
    foot = layout.horizon + 9
    if place.kind == "castle":
        x = rng.uniform(70, layout.width - 66)
        pen.icon(rng.choice(icons), (x, foot), 135)
        return
    wooded = place.kind in ("forest", "jungle", "autumn", "street")
    gaps = 1 + layout.width // 300
    sparse = [30 + (layout.width - 60) * index // gaps for index in range(gaps + 1)]
    spots = [x + rng.uniform(-16, 16) for x in (range(0, layout.width + 32, 64) if wooded else sparse)]
    if icons:
        for x in spots:
            icon, size = rng.choice(icons), rng.uniform(84, 124) if wooded else rng.uniform(72, 100)
            pen.icon(icon, (x, foot), 0.7 * size if place.kind == "street" else size, OUTDOORS[place.kind].foliage)


def _draw_small_icons(pen: Pen, place: Place, rng: Random) -> None:
    pen.label = NEAR
    if icons := OUTDOORS[place.kind].small_icons:
        for x in (rng.uniform(6, 30), rng.uniform(pen.width - 30, pen.width - 6)):
            pen.icon(rng.choice(icons), (x, rng.uniform(228, 252)), 28)


def _draw_rain(pen: Pen, layout: Layout) -> None:
    pen.label = SKY
    for x, y in layout.specks:
        pen.line(RAINDROP, 1.6, (x, y + 30), (x - 4, y + 44))
