"""Draws a face: its markings, eyes, nose, mouth and glasses."""

from training.world.colours import COLOURS, INK, WHITE, darker, lighter, mix
from training.world.pen import LOWER_HALF, WHOLE, Pen, Point
from training.world.rig import HEAD_Y, SIDES, Rig

FACE_X = 3  # features sit off-centre, toward where the figure faces

SCREEN = (206, 240, 248)
MONKEY_FACE = (250, 214, 170)
BLUSH = (250, 110, 120)
PINK_NOSE = (236, 110, 130)
OPEN_MOUTH = (150, 44, 60)

BROW_SLOPES = {"sad": 2, "angry": -2}
NOSES = {"snout": INK, "cheeks": INK, "patches": INK, "whiskers": PINK_NOSE, "teeth": PINK_NOSE}


def draw_face(pen: Pen, rig: Rig, mood: str) -> None:
    pen.part("face")
    _draw_markings(pen, rig)
    for side in SIDES:
        draw_eye(pen, rig, _eye_centre(rig, side), side, mood)
        _draw_cheek(pen, rig, side)
    _draw_muzzle(pen, rig, mood)
    if rig.who.glasses:
        pen.part("glasses")
        for side in SIDES:
            pen.arc(INK, 2, _eye_centre(rig, side), 7.6, WHOLE, steps=10)


def _draw_markings(pen: Pen, rig: Rig) -> None:
    y = HEAD_Y
    match rig.muzzle:
        case "robot":
            pen.box(SCREEN, -16, y - 12, 19, y + 15)
        case "monkey" | "penguin" | "owl":
            colour = MONKEY_FACE if rig.muzzle == "monkey" else WHITE
            for side in SIDES:
                pen.disc(colour, (FACE_X + side * 8, y - 3), 9.5)
            if rig.muzzle != "owl":
                pen.oval(colour, (FACE_X, y + 8), 15, 11)
        case "cheeks":
            pen.oval(WHITE, (1, y + 3), 21.5, 19, LOWER_HALF)
        case "snout" | "nostrils" | "teeth":
            pen.oval(lighter(rig.skin, 0.72), (FACE_X, y + 9), 11 if rig.muzzle == "snout" else 14, 9.5)


def _eye_centre(rig: Rig, side: int) -> Point:
    if rig.ears == "eyes":
        return side * 12, HEAD_Y - 17
    return FACE_X + side * 9, HEAD_Y if rig.human else HEAD_Y - 3


def draw_eye(pen: Pen, rig: Rig, centre: Point, side: int, mood: str) -> None:
    x, y = centre
    lost_in_fur = rig.who.coat == "black" and rig.muzzle not in ("penguin", "robot", "owl", "monkey")
    if rig.muzzle == "patches":
        pen.oval(INK, (x, y), 7, 8)
        pen.disc(WHITE, (x, y), 4.6)
    elif rig.who.role == "superhero":
        pen.oval(COLOURS["red"], (x, y), 10, 6.5)
        pen.disc(WHITE, (x, y), 4.4)
    elif rig.who.role == "pirate" and side == 1:
        pen.line(INK, 1.8, (x - 12, y - 10), (x + 9, y + 4))
        pen.disc(INK, (x, y), 5.6)
    elif lost_in_fur or rig.ears in ("eyes", "feelers"):
        pen.disc(WHITE, (x, y), 5.6)
    if mood == "asleep":
        pen.arc(INK, 2, (x, y - 1), 3.4, (20, 160), steps=3)
    else:
        pen.disc(INK, (x, y), 3.1)
    if slope := BROW_SLOPES.get(mood):
        pen.line(INK, 1.8, (x - side * 3.5, y - 5.5 - slope / 2), (x + side * 3.5, y - 5.5 + slope))


def _draw_cheek(pen: Pen, rig: Rig, side: int) -> None:
    y = HEAD_Y
    if rig.human and not rig.who.beard:
        pen.disc(mix(rig.skin, BLUSH, 0.4), (FACE_X + side * 13.5, y + 8), 3.4)
    dark = darker(rig.skin, 0.5)
    if rig.muzzle == "whiskers":
        pen.line(dark, 1.3, (FACE_X + side * 12, y + 6), (FACE_X + side * 24, y + 4))
        pen.line(dark, 1.3, (FACE_X + side * 12, y + 9), (FACE_X + side * 23, y + 12))
    elif rig.muzzle == "nostrils":
        pen.disc(dark, (FACE_X + side * 4, y + 5), 1.6)


def _draw_muzzle(pen: Pen, rig: Rig, mood: str) -> None:
    """A nose pushes the mouth down; a trunk or a beak replaces it."""
    x = FACE_X
    y = HEAD_Y
    match rig.muzzle:
        case "trunk":
            pen.line(darker(rig.skin, 0.14), 9, (x, y + 5), (x + 3, y + 20), (x + 13, y + 24))
        case "bill":
            pen.oval(COLOURS["orange"], (x + 2, y + 8), 11, 5.5)
        case "owl" | "penguin":
            pen.polygon(COLOURS["orange"], (x - 5, y + 3), (x + 5, y + 3), (x, y + 12))
        case "pig":
            pen.oval(darker(rig.skin, 0.16), (x, y + 5), 8, 5.5)
            for side in SIDES:
                pen.disc(INK, (x + side * 3, y + 5), 1.4)
            draw_mouth(pen, mood, y + 14)
        case str(muzzle) if muzzle in NOSES:
            pen.oval(NOSES[muzzle], (x, y + 4.5), 3.8, 2.7)
            draw_mouth(pen, mood, y + 11)
        case _:
            draw_mouth(pen, mood, y + 9)


def draw_mouth(pen: Pen, mood: str, y: float) -> None:
    match mood:
        case "laughing":
            pen.oval(OPEN_MOUTH, (FACE_X, y), 6, 6.5, LOWER_HALF)
        case "surprised":
            pen.oval(OPEN_MOUTH, (FACE_X, y + 3), 3.4, 4.2)
        case "sad" | "angry":
            pen.arc(INK, 1.9, (FACE_X, y + 8), 5.5, (225, 315), steps=3)
        case _:
            pen.arc(INK, 1.9, (FACE_X, y - 2), 6, (35, 145), steps=4)
