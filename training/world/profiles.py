"""Draws a face from the side, with its nose, snout or beak standing out."""

from training.world.colours import COLOURS, INK, WHITE, darker, lighter, mix
from training.world.faces import BLUSH, FACE_X, MONKEY_FACE, NOSES, SCREEN, draw_eye, draw_mouth
from training.world.pen import LOWER_HALF, WHOLE, Pen
from training.world.rig import HEAD_Y, Rig


def draw_profile(pen: Pen, rig: Rig, mood: str) -> None:
    pen.part("face")
    _draw_markings(pen, rig)
    eye = (8, HEAD_Y - 17) if rig.ears == "eyes" else (12, HEAD_Y if rig.human else HEAD_Y - 4)
    draw_eye(pen, rig, eye, -1, mood)
    if (mouth_x := _draw_muzzle(pen, rig)) is not None:
        with pen.shifted(mouth_x - FACE_X * 0.7, HEAD_Y + 12, scale=0.7):
            draw_mouth(pen, mood, 0)
    if rig.who.glasses:
        pen.part("glasses")
        pen.arc(INK, 2, eye, 7, WHOLE, steps=10)
        pen.line(INK, 2, (eye[0] - 7, eye[1] - 1), (eye[0] - 17, eye[1] - 2))


def _draw_markings(pen: Pen, rig: Rig) -> None:
    y = HEAD_Y
    match rig.muzzle:
        case "robot":
            pen.box(SCREEN, 4, y - 12, 23, y + 17)
            pen.disc(darker(rig.skin), (-9, y), 6)
        case "monkey" | "penguin" | "owl":
            pen.oval(MONKEY_FACE if rig.muzzle == "monkey" else WHITE, (11, y), 11, 14)
        case "cheeks":
            pen.oval(WHITE, (7, y + 5), 15, 15, LOWER_HALF)
        case None if rig.human and not rig.who.beard:
            pen.disc(mix(rig.skin, BLUSH, 0.4), (7, y + 8), 3.4)


def _draw_muzzle(pen: Pen, rig: Rig) -> float | None:
    """Returns how far forward the mouth is, or None if a trunk or a beak replaces it."""
    y = HEAD_Y
    match rig.muzzle:
        case "trunk":
            pen.line(darker(rig.skin, 0.08), 10, (19, y + 4), (30, y + 12), (33, y + 24), (40, y + 26))
        case "bill":
            pen.oval(COLOURS["orange"], (27, y + 6), 12, 5)
        case "owl" | "penguin":
            pen.polygon(COLOURS["orange"], (20, y - 1), (34, y + 5), (20, y + 9))
        case "pig":
            pen.box(darker(rig.skin, 0.16), 19, y - 1, 30, y + 9)
            return 13
        case "snout" | "cheeks" | "nostrils" | "patches" | "whiskers" | "teeth" | "monkey":
            length = 13 if rig.muzzle in ("snout", "cheeks", "nostrils") else 8
            pale = MONKEY_FACE if rig.muzzle == "monkey" else lighter(rig.skin, 0.72)
            pen.oval(rig.skin if rig.muzzle in ("whiskers", "patches") else pale, (20, y + 8), length, 8.5)
            pen.disc(NOSES.get(rig.muzzle, darker(rig.skin, 0.5)), (18 + length, y + 4), 3)
            return 20
        case _:
            if rig.human:
                pen.disc(rig.skin, (23, y + 4), 3.6)
            return 14
    return None
