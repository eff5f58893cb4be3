"""Draws a person or an animal in a pose, from back to front."""

import math
from typing import NamedTuple

from training.world.cast import PEOPLE, Character
from training.world.colours import COLOURS, INK, WHITE, Colour, darker, lighter
from training.world.heads import draw_head
from training.world.pen import Pen, Point
from training.world.poses import POSES, Limb
from training.world.props import HELD, Prop
from training.world.rig import SIDES, Rig, rig_for

SHOE = (70, 52, 58)
UNDERSHIRT = (240, 236, 228)
UNDERSHIRT_SLEEVE = (232, 228, 220)


class Placement(NamedTuple):
    """Where a subject stands, in the panel's pixels."""

    x: float
    ground: float
    height: float
    facing: int  # 1 is right and -1 is left


class Joints(NamedTuple):
    root: Point
    middle: Point
    tip: Point


class Cut(NamedTuple):
    hem: float
    half_width: float  # at the hem


CUTS = {"shirt": Cut(24, 13.5), "dress": Cut(31, 21), "coat": Cut(31, 16)}


def draw_figure(pen: Pen, who: Character, at: Placement, pose: str, mood: str, held: Prop | None) -> None:
    """Labels the figure's parts within the slot of the pen's current label."""
    rig = rig_for(who)
    limbs = POSES[pose]
    _set_frame(pen, rig, at, pose)
    if who.cape:
        _draw_cape(pen, COLOURS[who.cape])
    if who.kind == "dragon":
        _draw_wings(pen, rig)
    _draw_tail(pen, rig)
    _draw_leg(pen, rig, -6, limbs.far_leg)
    _draw_leg(pen, rig, 6, limbs.near_leg)
    _draw_arm(pen, rig, -11, limbs.far_arm)
    _draw_torso(pen, rig)
    hand = _draw_arm(pen, rig, 11, limbs.near_arm)
    if who.scarf:
        _draw_scarf(pen, COLOURS[who.scarf])
    draw_head(pen, rig, "asleep" if pose == "sleeping" else mood)
    if held:
        _draw_held(pen, held, *hand)


def _set_frame(pen: Pen, rig: Rig, at: Placement, pose: str) -> None:
    scale = at.height / (100 + rig.stretch)
    x = at.x + at.facing * 6 * scale if pose == "sleeping" else at.x
    lift = 48 + POSES[pose].rise
    if pose not in ("sitting", "sleeping"):  # long legs add height only when they point down
        lift += rig.stretch
    pen.frame(x, at.ground - lift * scale, scale, POSES[pose].tilt, at.facing)


def _joints(root: Point, limb: Limb, half_length: float) -> Joints:
    middle = _step(root, limb.upper, half_length)
    return Joints(root, middle, _step(middle, limb.lower, half_length))


def _step(start: Point, angle: float, length: float) -> Point:
    x, y = start
    return x + length * math.sin(math.radians(angle)), y + length * math.cos(math.radians(angle))


def _midpoint(a: Point, b: Point) -> Point:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2


def _limb_colour(rig: Rig, shade: float) -> Colour:
    return darker(COLOURS["black"] if rig.who.kind == "panda" else rig.skin, shade)


def _draw_cape(pen: Pen, colour: Colour) -> None:
    pen.part("cape")
    pen.polygon(colour, (-10, -8), (10, -8), (23, 32), (0, 35), (-29, 31))


def _draw_wings(pen: Pen, rig: Rig) -> None:
    pen.part("skin")
    outline = [(6, 0), (36, -18), (33, 6), (24, 2), (18, 12)]
    for side in SIDES:
        pen.polygon(darker(rig.skin, 0.25), *((side * x, y) for x, y in outline))


def _draw_tail(pen: Pen, rig: Rig) -> None:
    pen.part("skin")
    match rig.tail:
        case "thin":
            pen.line(darker(rig.skin, 0.1), 5, (-10, 22), (-23, 20), (-29, 8))
        case "bushy":
            pen.oval(darker(rig.skin, 0.08), (-25, 16), 15, 9)
            pen.disc(WHITE, (-35, 14), 6.5)
        case "puff":
            pen.disc(lighter(rig.skin, 0.3), (-16, 22), 6)
        case "spiked":
            pen.polygon(darker(rig.skin, 0.08), (-8, 10), (-40, 20), (-8, 29))


def _draw_leg(pen: Pen, rig: Rig, hip_x: float, limb: Limb) -> None:
    leg = _joints((hip_x, 22), limb, 11 + rig.stretch / 2)
    if rig.who.garment == "overalls":
        pen.part("top")
        colour = rig.top
    elif rig.who.kind in PEOPLE and rig.who.garment != "dress":
        pen.part("bottom")
        colour = COLOURS[rig.who.bottom]
    else:
        pen.part("skin")
        colour = _limb_colour(rig, 0.06)
    pen.line(colour, 9.5, *leg)
    _draw_foot(pen, rig, *leg.tip)


def _draw_foot(pen: Pen, rig: Rig, x: float, y: float) -> None:
    if rig.who.kind in PEOPLE:
        pen.part("shoes")
        colour = SHOE
    else:
        pen.part("skin")
        colour = COLOURS["orange"] if rig.who.kind in ("duck", "penguin", "owl") else _limb_colour(rig, 0.14)
    pen.oval(colour, (x + 2, y + 1), 7, 4.4)


def _draw_arm(pen: Pen, rig: Rig, shoulder_x: float, limb: Limb) -> Point:
    """Returns where the hand is."""
    arm = _joints((shoulder_x, -1), limb, 11.5)
    pen.part("skin")
    pen.line(_limb_colour(rig, 0.06), 7.5, *arm)
    pen.disc(_limb_colour(rig, 0.03), arm.tip, 4.6)
    if rig.who.garment:
        _draw_sleeve(pen, rig, arm)
    return arm.tip


def _draw_sleeve(pen: Pen, rig: Rig, arm: Joints) -> None:
    sleeve = [arm.root, arm.middle]
    if rig.who.garment == "coat":
        sleeve.append(_midpoint(arm.middle, arm.tip))
    if rig.who.garment == "overalls":
        pen.part("face")
        pen.line(UNDERSHIRT_SLEEVE, 8.6, *sleeve)
    else:
        pen.part("top")
        pen.line(darker(rig.top, 0.1), 8.6, *sleeve)


def _draw_torso(pen: Pen, rig: Rig) -> None:
    if not rig.who.garment:
        _draw_bare_torso(pen, rig)
    elif rig.who.garment == "overalls":
        _draw_overalls(pen, rig.top)
    else:
        _draw_garment(pen, rig, CUTS[rig.who.garment])


def _draw_bare_torso(pen: Pen, rig: Rig) -> None:
    pen.part("skin")
    if rig.who.kind == "robot":
        pen.box(rig.skin, -15, -6, 15, 25)
    else:
        pen.oval(rig.skin, (0, 10), 16, 19)
    belly = lighter(rig.skin, 0.9 if rig.who.kind == "penguin" else 0.55)
    pen.oval(belly, (1, 12), 9.5, 11)


def _draw_overalls(pen: Pen, colour: Colour) -> None:
    pen.part("face")  # the undershirt and its sleeves never take the garment's colour, so they stay out of "top"
    pen.box(UNDERSHIRT, -12, -7, 12, 12)
    pen.part("top")
    pen.box(colour, -13.5, 10, 13.5, 25)
    pen.box(colour, -9, 1, 9, 11)
    for strap in (-9, 5):
        pen.box(colour, strap, -7, strap + 4, 2)


def _draw_garment(pen: Pen, rig: Rig, cut: Cut) -> None:
    pen.part("top")
    pen.polygon(rig.top, (-11, -7), (11, -7), (cut.half_width, cut.hem), (-cut.half_width, cut.hem))
    if rig.who.striped:
        stripe = INK if rig.who.top == "white" else WHITE
        for y in (2, 11, 20):
            reach = 11 + (cut.half_width - 11) * (y + 9) / (cut.hem + 7)
            pen.box(stripe, -reach, y, reach, y + 3.2)
    if rig.who.garment == "coat":
        button = WHITE if rig.who.top == "black" else darker(rig.top, 0.5)
        for y in (5, 13, 21):
            pen.disc(button, (2, y), 1.8)


def _draw_scarf(pen: Pen, colour: Colour) -> None:
    pen.part("scarf")
    pen.line(colour, 8, (-11, -3), (11, -3))
    pen.line(colour, 7, (-6, 0), (-9, 13))


def _draw_held(pen: Pen, prop: Prop, x: float, y: float) -> None:
    name, colour = prop
    pen.part("prop")
    pen.icon(HELD[name], (x + 8, y + 9), 40, colour)
