"""Draws a person or an animal in a pose, from back to front."""

import math
from typing import NamedTuple

from training.world import clothes
from training.world.cast import Character
from training.world.colours import COLOURS, INK, WHITE, Colour, darker, lighter
from training.world.heads import draw_head
from training.world.pen import WHOLE, Pen, Point, ellipse_points
from training.world.poses import POSES, Limb, Pose
from training.world.props import HELD, Prop
from training.world.rig import SIDES, Rig, View, rig_for

SHOE = (70, 52, 58)
FRAME = (96, 104, 124)
HALF_ARM = 11.5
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


def draw_figure(
    pen: Pen,
    who: Character,
    at: Placement,
    pose: str,
    mood: str,
    held: Prop | None,
    view: View = "front",
    hands: tuple[Point | None, Point | None] = (None, None),
) -> None:
    """Labels the figure's parts within the slot of the pen's current label.

    `hands` are points of the panel that the far and the near hand reach for, whatever the pose.
    """
    rig, limbs = rig_for(who, view), _in_wheelchair(POSES[pose]) if who.wheelchair else POSES[pose]
    _set_frame(pen, rig, at, limbs, lying=pose == "sleeping")
    shoulder, hip = (2, 3) if view == "side" or limbs.edgewise else (11, 6)
    if view != "back":
        _draw_what_is_on_the_back(pen, rig)
    if who.wheelchair:
        _draw_chair(pen)
    _draw_leg(pen, rig, limbs.lap - hip, limbs.far_leg)
    _draw_leg(pen, rig, limbs.lap + hip, limbs.near_leg)
    _draw_arm(pen, rig, _arm(pen, -shoulder, limbs.far_arm, hands[0]))
    clothes.draw_torso(pen, rig, seated=limbs.lap > 0 or (who.garment == "robe" and not limbs.upright))
    if who.backpack and view != "back":
        clothes.draw_straps(pen, rig, COLOURS[who.backpack])
    if who.wheelchair:
        _draw_wheel(pen)
    arm = _arm(pen, shoulder, limbs.near_arm, hands[1])
    _draw_arm(pen, rig, arm)
    if view == "back":
        _draw_what_is_on_the_back(pen, rig)
    if who.scarf:
        clothes.draw_scarf(pen, COLOURS[who.scarf])
    with pen.shifted(tilt=limbs.nod):
        draw_head(pen, rig, "asleep" if pose == "sleeping" else mood)
    if held:
        _draw_held(pen, held, arm.tip, clear=10 if view == "side" else 0)


def _in_wheelchair(pose: Pose) -> Pose:
    """The arms keep their pose."""
    return POSES["seated"]._replace(far_arm=pose.far_arm, near_arm=pose.near_arm, rise=0)


def _set_frame(pen: Pen, rig: Rig, at: Placement, pose: Pose, lying: bool) -> None:
    scale = at.height / (100 + rig.stretch)
    x = at.x + at.facing * 6 * scale if lying else at.x
    lift = 48 + pose.rise + (rig.stretch if pose.upright else 0)
    pen.frame(x, at.ground - lift * scale, scale, pose.tilt, at.facing)


def _arm(pen: Pen, shoulder_x: float, limb: Limb, target: Point | None) -> Joints:
    """Reaching, the elbow drops as far as it must, and the arm grows if it is too short."""
    root = (shoulder_x, -1)
    if target is None:
        return _joints(root, limb, HALF_ARM)
    tip = pen.locate(target)
    x, y = _midpoint(root, tip)
    return Joints(root, (x, y + math.sqrt(max(0, HALF_ARM**2 - math.dist(root, tip) ** 2 / 4)) / 2), tip)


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


def _draw_what_is_on_the_back(pen: Pen, rig: Rig) -> None:
    if rig.who.cape:
        clothes.draw_cape(pen, rig, COLOURS[rig.who.cape])
    if rig.who.kind == "dragon":
        draw_wings(pen, rig, (-1,) if rig.view == "side" else SIDES)
    with pen.shifted(x={"front": 0, "side": 3, "back": 14}[rig.view]):
        draw_tail(pen, rig)
    if rig.who.backpack:
        clothes.draw_backpack(pen, rig, COLOURS[rig.who.backpack])


def _draw_chair(pen: Pen) -> None:
    pen.part("wheelchair")
    pen.line(FRAME, 4.5, (-28, -4), (-19, -4), (-16, 28), (16, 28), (19, 43), (33, 43))
    pen.disc(INK, (18, 44), 4.5)


def _draw_wheel(pen: Pen) -> None:
    pen.part("wheelchair")
    hub = (-8, 31)
    for rim in ellipse_points(hub, 15, 15, WHOLE, steps=6):
        pen.line(lighter(FRAME), 1.8, hub, rim)
    pen.arc(INK, 4.5, hub, 15.5, WHOLE, steps=18)
    pen.disc(FRAME, hub, 3.5)


def draw_wings(pen: Pen, rig: Rig, sides: tuple[int, ...]) -> None:
    pen.part("skin")
    outline = [(6, 0), (36, -18), (33, 6), (24, 2), (18, 12)]
    for side in sides:
        pen.polygon(darker(rig.skin, 0.25), *((side * x, y) for x, y in outline))


def draw_tail(pen: Pen, rig: Rig) -> None:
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
    if rig.who.garment in clothes.WITH_LEGS:
        pen.part("top")
        colour = rig.top
    elif rig.human and (rig.who.garment != "dress" or rig.who.hat == "hijab"):
        pen.part("bottom")
        colour = COLOURS[rig.who.bottom]
    else:
        pen.part("skin")
        colour = _limb_colour(rig, 0.06)
    pen.line(colour, 9.5, *leg)
    _draw_foot(pen, rig, *leg.tip)


def _draw_foot(pen: Pen, rig: Rig, x: float, y: float) -> None:
    if rig.human:
        pen.part("shoes")
        colour = SHOE
    else:
        pen.part("skin")
        colour = COLOURS["orange"] if rig.who.kind in ("duck", "penguin", "owl") else _limb_colour(rig, 0.14)
    pen.oval(colour, (x + 2, y + 1), 7, 4.4)


def _draw_arm(pen: Pen, rig: Rig, arm: Joints) -> None:
    pen.part("skin")
    pen.line(_limb_colour(rig, 0.06), 7.5, *arm)
    pen.disc(_limb_colour(rig, 0.03), arm.tip, 4.6)
    if rig.who.garment:
        _draw_sleeve(pen, rig, arm)


def _draw_sleeve(pen: Pen, rig: Rig, arm: Joints) -> None:
    sleeve = [arm.root, arm.middle]
    if rig.who.garment in clothes.LONG_SLEEVED or rig.who.hat == "hijab":
        sleeve.append(_midpoint(arm.middle, arm.tip))
    if rig.who.garment in clothes.OVER_A_SHIRT:
        pen.part("face")
        pen.line(UNDERSHIRT_SLEEVE, 8.6, *sleeve)
    else:
        pen.part("top")
        pen.line(darker(rig.top, 0.1), 8.6, *sleeve)


def _draw_held(pen: Pen, prop: Prop, hand: Point, clear: float) -> None:
    """`clear` moves it out and down, away from a face in profile."""
    name, colour = prop
    pen.part("prop")
    pen.icon(HELD[name], (hand[0] + 8 + clear / 2, hand[1] + 9 + clear), 40, colour)
