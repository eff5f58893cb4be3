"""Draws a figure's torso and what it wears from the neck down."""

from typing import NamedTuple

from training.world.colours import COLOURS, INK, WHITE, Colour, darker, lighter
from training.world.pen import LOWER_HALF, Pen
from training.world.rig import SIDES, Rig

UNDERSHIRT = (240, 236, 228)
OVER_A_SHIRT = ("overalls", "apron")
LONG_SLEEVED = ("coat", "robe", "pajamas", "suit")
WITH_LEGS = ("overalls", "pajamas", "suit")


class Cut(NamedTuple):
    hem: float
    half_width: float  # at the hem


CUTS = {
    "shirt": Cut(24, 13.5),
    "dress": Cut(31, 21),
    "coat": Cut(31, 16),
    "robe": Cut(40, 20),
    "pajamas": Cut(25, 13.5),
    "suit": Cut(25, 14),
}


def draw_torso(pen: Pen, rig: Rig, seated: bool) -> None:
    with pen.shifted(squash=0.8 if rig.view == "side" else 1):
        if not rig.who.garment:
            _draw_bare_torso(pen, rig)
        elif rig.who.garment in OVER_A_SHIRT:
            _draw_bib(pen, rig)
        else:
            cut = CUTS[rig.who.garment]
            _draw_garment(pen, rig, cut._replace(hem=min(cut.hem, 27)) if seated else cut)


def _draw_bare_torso(pen: Pen, rig: Rig) -> None:
    pen.part("skin")
    if rig.who.kind == "robot":
        pen.box(rig.skin, -15, -6, 15, 25)
    else:
        pen.oval(rig.skin, (0, 10), 16, 19)
    belly = lighter(rig.skin, 0.9 if rig.who.kind == "penguin" else 0.55)
    if rig.view == "front":
        pen.oval(belly, (1, 12), 9.5, 11)
    elif rig.view == "side":
        pen.oval(belly, (9, 12), 6, 11)


def _draw_bib(pen: Pen, rig: Rig) -> None:
    pen.part("face")  # the undershirt and its sleeves never take the garment's colour, so they stay out of "top"
    pen.box(UNDERSHIRT, -12, -7, 12, 12)
    pen.part("top")
    if rig.who.garment == "apron":
        pen.polygon(rig.top, (-13, 10), (13, 10), (15, 33), (-15, 33))
        pen.box(lighter(rig.top, 0.4), -6, 17, 6, 25)
    else:
        pen.box(rig.top, -13.5, 10, 13.5, 25)
    if rig.view != "back":
        pen.box(rig.top, -9, 1, 9, 11)
    for strap in (-9, 5):
        pen.box(rig.top, strap, -7, strap + 4, 11 if rig.view == "back" else 2)


def _draw_garment(pen: Pen, rig: Rig, cut: Cut) -> None:
    pen.part("top")
    pen.polygon(rig.top, (-11, -7), (11, -7), (cut.half_width, cut.hem), (-cut.half_width, cut.hem))
    pale = INK if rig.who.top == "white" else WHITE
    if rig.who.striped:
        for y in (2, 11, 20):
            reach = 11 + (cut.half_width - 11) * (y + 9) / (cut.hem + 7)
            pen.box(pale, -reach, y, reach, y + 3.2)
    trim = WHITE if rig.who.top == "black" else darker(rig.top, 0.5)
    match rig.who.garment:
        case "coat" if rig.view != "back":
            for y in (5, 13, 21):
                pen.disc(trim, (2 if rig.view == "front" else 10, y), 1.8)
        case "pajamas":
            for dot in ((-6, 4), (6, 6), (0, 12), (-7, 19), (7, 19)):
                pen.disc(pale, dot, 2)
        case "suit" | "robe":
            pen.box(trim, -13.5, 16, 13.5, 20)
    if rig.view == "front":
        _draw_badge(pen, rig)


def _draw_badge(pen: Pen, rig: Rig) -> None:
    match rig.who.role:
        case "doctor":
            pen.arc(COLOURS["blue"], 2.6, (0, -3), 8.5, LOWER_HALF, steps=6)
            pen.box(COLOURS["red"], -11, 12, -2, 15)
            pen.box(COLOURS["red"], -8, 9, -5, 18)
        case "astronaut":
            pen.box(COLOURS["blue"], -6, 3, 7, 12)
        case "superhero":
            pen.polygon(COLOURS["red" if rig.who.top == "yellow" else "yellow"], (-7, 2), (8, 2), (0.5, 13))


def draw_cape(pen: Pen, rig: Rig, colour: Colour) -> None:
    if rig.view == "back":
        pen.part("cloak")
        pen.polygon(colour, (-11, -8), (11, -8), (22, 32), (0, 35), (-22, 32))
    else:
        pen.part("cape")
        pen.polygon(colour, (-10, -8), (10, -8), (23 if rig.view == "front" else 2, 32), (0, 35), (-29, 31))


def draw_backpack(pen: Pen, rig: Rig, colour: Colour) -> None:
    """From the front or the side it shows behind the figure, at a cape's depth."""
    pen.part("backpack" if rig.view == "back" else "cape")
    x = {"front": -15, "side": -16, "back": 0}[rig.view]
    pen.line(colour, 23, (x, 5), (x, 14))
    pen.box(darker(colour, 0.25), x - 8, 11, x + 8, 20)


def draw_straps(pen: Pen, rig: Rig, colour: Colour) -> None:
    pen.part("backpack")
    for side in SIDES if rig.view == "front" else (-0.5,):
        pen.line(darker(colour, 0.1), 3.6, (side * 7, -5), (side * 9, 13))


def draw_scarf(pen: Pen, colour: Colour) -> None:
    pen.part("scarf")
    pen.line(colour, 8, (-11, -3), (11, -3))
    pen.line(colour, 7, (-6, 0), (-9, 13))
