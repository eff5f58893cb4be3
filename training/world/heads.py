"""Draws a head from back to front: hair, ears, skull, face and hat."""

from typing import NamedTuple

from training.world.cast import HOODS
from training.world.colours import COLOURS, INK, Colour, darker, mix
from training.world.faces import draw_face
from training.world.hats import draw_hat, draw_hood
from training.world.pen import LOWER_HALF, UPPER_HALF, Pen, ellipse_points
from training.world.profiles import draw_profile
from training.world.rig import HEAD_Y, SIDES, Rig

INNER_EAR = (250, 170, 176)
MANE = (150, 70, 30)
HORN = (250, 228, 170)


class RoundEar(NamedTuple):
    out: float
    up: float
    radius: float


ROUND_EARS = {
    "round": RoundEar(out=17, up=18, radius=8),
    "big": RoundEar(out=21, up=19, radius=13),
    "side": RoundEar(out=24, up=0, radius=8),
    "mane": RoundEar(out=16, up=18, radius=6),
}


def draw_head(pen: Pen, rig: Rig, mood: str) -> None:
    if rig.who.hat in HOODS:
        draw_hood(pen, rig)
    elif rig.hair:
        _draw_head_of_hair(pen, rig, rig.hair)
    else:
        _draw_skull(pen, rig)
    if rig.view == "front":
        draw_face(pen, rig, mood)
    elif rig.view == "side":
        draw_profile(pen, rig, mood)
    draw_hat(pen, rig)


def _draw_head_of_hair(pen: Pen, rig: Rig, hair: Colour) -> None:
    style = rig.who.hairstyle
    if rig.view == "front" or style not in ("long", "pigtails", "ponytail"):  # from elsewhere, these hang in front
        with pen.shifted(x=-4 if rig.view == "side" else 0):
            _draw_back_hair(pen, hair, style)
    _draw_skull(pen, rig)
    if rig.who.beard and rig.view == "side":
        with pen.shifted(x=9, squash=0.7):
            _draw_beard(pen, hair, rig.skin)
    pen.part("hair")
    if style == "tuft":
        pen.line(hair, 4.5, (-5, HEAD_Y - 19), (0, HEAD_Y - 27), (6, HEAD_Y - 25))
        pen.oval(hair, (0, HEAD_Y - 19), 9, 4)
    else:
        {"front": _draw_front_hair, "side": _draw_side_hair, "back": _draw_rear_hair}[rig.view](pen, hair, style)
    if rig.who.beard and rig.view == "front":
        _draw_beard(pen, hair, rig.skin)


def _draw_back_hair(pen: Pen, hair: Colour, style: str | None) -> None:
    pen.part("hair")
    y = HEAD_Y
    match style:
        case "long":
            pen.oval(hair, (0, y - 2), 26, 25, UPPER_HALF)
            pen.box(hair, -26, y - 3, -12, y + 30)
            pen.box(hair, 14, y - 3, 26, y + 28)
        case "pigtails":
            for side in SIDES:
                pen.oval(hair, (side * 29, y + 5), 8, 13)
        case "ponytail":
            pen.oval(hair, (-29, y), 8.5, 19)
        case "bun":
            pen.disc(hair, (-2, y - 27), 10)
        case "curly":
            for curl in ellipse_points((0, y), 21, 20, (150, 390), steps=8):
                pen.disc(hair, curl, 9.5)
        case "spiky":
            for x in (-18, -7, 4, 15):
                pen.polygon(hair, (x - 8, y - 13), (x + 1, y - 34 + abs(x) / 4), (x + 9, y - 13))


def _draw_front_hair(pen: Pen, hair: Colour, style: str | None) -> None:
    y = HEAD_Y
    if style == "bald":
        pen.oval(hair, (-21, y - 3), 4.5, 8)
        pen.oval(hair, (21, y - 3), 4, 8)
    else:
        pen.oval(hair, (0, y - 7), 24, 17.5, UPPER_HALF)
        pen.polygon(hair, (-24, y - 8), (-9, y - 8), (-23, y + 5))
        pen.polygon(hair, (24, y - 8), (17, y - 8), (23, y + 1))


def _draw_side_hair(pen: Pen, hair: Colour, style: str | None) -> None:
    y = HEAD_Y
    if style == "bald":
        pen.polygon(hair, (-4, y - 2), *ellipse_points((0, y), 24.5, 23, (125, 190), steps=5))
        return
    pen.oval(hair, (-1, y - 7), 24, 17.5, UPPER_HALF)
    pen.oval(hair, (-11, y - 2), 14, 18)
    match style:
        case "long":
            pen.box(hair, -25, y - 3, -4, y + 30)
        case "pigtails":
            pen.oval(darker(hair, 0.12), (-19, y + 14), 8, 13)
        case "ponytail":
            pen.oval(hair, (-30, y), 8.5, 19)


def _draw_rear_hair(pen: Pen, hair: Colour, style: str | None) -> None:
    y = HEAD_Y
    if style == "bald":
        pen.line(hair, 13, (-18, y + 2), (0, y + 9), (18, y + 2))
        return
    pen.oval(hair, (0, y - 3), 24.5, 22)
    match style:
        case "long":
            pen.box(hair, -24, y - 3, 24, y + 30)
        case "pigtails":
            _draw_back_hair(pen, hair, style)
        case "ponytail":
            pen.oval(darker(hair, 0.15), (0, y + 14), 8.5, 19)


def _draw_beard(pen: Pen, hair: Colour, skin: Colour) -> None:
    pen.part("hair")
    pen.oval(hair, (1, HEAD_Y + 10), 20, 20, LOWER_HALF)
    pen.oval(hair, (3, HEAD_Y + 10), 11, 4)
    pen.oval(skin, (3, HEAD_Y + 11), 7.5, 6, LOWER_HALF)


def _draw_skull(pen: Pen, rig: Rig) -> None:
    pen.part("skin")
    y = HEAD_Y
    if rig.ears == "antenna":
        pen.line(darker(rig.skin), 3, (0, y - 18), (0, y - 30))
        pen.disc(COLOURS["red"], (0, y - 31), 4.5)
        pen.box(rig.skin, -23, y - 19, 23, y + 20)
        return
    if rig.ears == "mane":
        pen.disc(mix(rig.skin, MANE, 0.65), (0, y), 31)
    if rig.view == "side":
        _draw_skull_from_the_side(pen, rig)
        return
    for side in SIDES:
        _draw_ear(pen, rig, side)
    pen.oval(rig.skin, (0, y), 23, 22)
    if rig.ears == "floppy":  # the only ears that hang in front of the head
        for side in SIDES:
            pen.oval(darker(rig.skin, 0.35), (side * 22, y), 7.5, 15)


def _draw_skull_from_the_side(pen: Pen, rig: Rig) -> None:
    """Ears on top draw together. Of ears at the sides, one shows, in front of the head."""
    on_top = rig.ears not in ("floppy", "huge", "side")
    for side in SIDES if on_top else ():
        with pen.shifted(x=-4 if rig.ears == "eyes" else -3 - 6 * side):
            _draw_ear(pen, rig, side)
    pen.oval(rig.skin, (0, HEAD_Y), 23, 22)
    if rig.ears == "floppy":
        pen.oval(darker(rig.skin, 0.35), (-9, HEAD_Y + 1), 9, 16)
    elif not on_top:
        with pen.shifted(x=13):
            _draw_ear(pen, rig, -1)


def _inner_ear(rig: Rig) -> Colour:
    return rig.skin if rig.view == "back" else INNER_EAR


def _draw_ear(pen: Pen, rig: Rig, side: int) -> None:
    y = HEAD_Y
    skin, inner = rig.skin, _inner_ear(rig)
    match rig.ears:
        case "point":
            _draw_pointed_ear(pen, skin, inner, side, tip=y - 34)
        case "tufts":
            _draw_pointed_ear(pen, skin, skin, side, tip=y - 28)
        case "round" | "big" | "side" | "mane":
            _draw_round_ear(pen, rig, ROUND_EARS[rig.ears], side)
        case "long":
            pen.oval(skin, (side * 10, y - 32), 6.5, 18)
            pen.oval(inner, (side * 10, y - 32), 3, 12)
        case "huge":
            pen.oval(darker(skin, 0.1), (side * 25, y), 15, 19)
            pen.oval(mix(skin, inner, 0.6), (side * 26, y), 9, 12)
        case "horns":
            pen.polygon(HORN, (side * 17, y - 13), (side * 19, y - 35), (side * 7, y - 19))
        case "feelers":
            pen.line(skin, 3, (side * 8, y - 18), (side * 15, y - 32))
            pen.disc(skin, (side * 15, y - 33), 4.5)
        case "eyes":
            pen.disc(skin, (side * 12, y - 17), 10)


def _draw_pointed_ear(pen: Pen, outer: Colour, inner: Colour, side: int, tip: float) -> None:
    pen.polygon(outer, (side * 22, HEAD_Y - 6), (side * 21, tip), (side * 3, HEAD_Y - 19))
    pen.polygon(inner, (side * 19, HEAD_Y - 14), (side * 19, tip + 7), (side * 10, HEAD_Y - 19))


def _draw_round_ear(pen: Pen, rig: Rig, ear: RoundEar, side: int) -> None:
    centre = (side * ear.out, HEAD_Y - ear.up)
    panda = rig.who.kind == "panda"
    pen.disc(INK if panda else rig.skin, centre, ear.radius)
    pen.disc(INK if panda else mix(rig.skin, _inner_ear(rig), 0.7), centre, ear.radius * 0.55)
