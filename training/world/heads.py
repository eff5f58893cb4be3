"""Draws a head from back to front: hair, ears, skull, face and hat."""

from typing import NamedTuple

from training.world.colours import COLOURS, INK, Colour, darker, mix
from training.world.faces import draw_face
from training.world.pen import LOWER_HALF, UPPER_HALF, Pen, ellipse_points
from training.world.rig import HEAD_Y, SIDES, Rig

INNER_EAR = (250, 170, 176)
MANE = (150, 70, 30)
HORN = (250, 228, 170)
GOLD = (252, 200, 40)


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
    who = rig.who
    if rig.hair:
        _draw_back_hair(pen, rig.hair, who.hairstyle)
    _draw_skull(pen, rig)
    if rig.hair:
        _draw_front_hair(pen, rig.hair, who.hairstyle)
        if who.beard:
            _draw_beard(pen, rig.hair, rig.skin)
    draw_face(pen, rig, mood)
    if who.hat:
        _draw_hat(pen, who.hat, COLOURS[who.hat_colour])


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
    pen.part("hair")
    y = HEAD_Y
    if style == "bald":
        pen.oval(hair, (-21, y - 3), 4.5, 8)
        pen.oval(hair, (21, y - 3), 4, 8)
    else:
        pen.oval(hair, (0, y - 7), 24, 17.5, UPPER_HALF)
        pen.polygon(hair, (-24, y - 8), (-9, y - 8), (-23, y + 5))
        pen.polygon(hair, (24, y - 8), (17, y - 8), (23, y + 1))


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
    for side in SIDES:
        _draw_ear(pen, rig, side)
    pen.oval(rig.skin, (0, y), 23, 22)
    if rig.ears == "floppy":  # the only ears that hang in front of the head
        for side in SIDES:
            pen.oval(darker(rig.skin, 0.35), (side * 22, y), 7.5, 15)


def _draw_ear(pen: Pen, rig: Rig, side: int) -> None:
    y = HEAD_Y
    skin = rig.skin
    match rig.ears:
        case "point":
            _draw_pointed_ear(pen, skin, INNER_EAR, side, tip=y - 34)
        case "tufts":
            _draw_pointed_ear(pen, skin, skin, side, tip=y - 28)
        case "round" | "big" | "side" | "mane":
            _draw_round_ear(pen, rig, ROUND_EARS[rig.ears], side)
        case "long":
            pen.oval(skin, (side * 10, y - 32), 6.5, 18)
            pen.oval(INNER_EAR, (side * 10, y - 32), 3, 12)
        case "huge":
            pen.oval(darker(skin, 0.1), (side * 25, y), 15, 19)
            pen.oval(mix(skin, INNER_EAR, 0.6), (side * 26, y), 9, 12)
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
    pen.disc(INK if panda else mix(rig.skin, INNER_EAR, 0.7), centre, ear.radius * 0.55)


def _draw_hat(pen: Pen, hat: str, felt: Colour) -> None:
    pen.part("hat")
    brim = HEAD_Y - 13
    match hat:
        case "cap":
            pen.oval(felt, (0, brim + 1), 23, 16, UPPER_HALF)
            pen.line(darker(felt, 0.12), 5, (0, brim), (32, brim + 1))
        case "hat":
            pen.oval(felt, (0, brim), 18, 21, UPPER_HALF)
            pen.oval(darker(felt, 0.1), (0, brim), 33, 5)
        case "wizard hat":
            pen.polygon(felt, (-19, brim), (-4, brim - 34), (19, brim))
            pen.oval(darker(felt, 0.1), (0, brim), 29, 4.5)
        case "crown":
            outline = [(-14, 4), (-17, 24), (-7, 15), (0, 27), (7, 15), (17, 24), (14, 4)]
            pen.polygon(GOLD, *((x, brim - up) for x, up in outline))
        case "bow":
            pen.polygon(felt, (-3, brim - 16), (23, brim + 1), (23, brim - 16), (-3, brim + 1))
            pen.disc(darker(felt), (10, brim - 7.5), 3.6)
