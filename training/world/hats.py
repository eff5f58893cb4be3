"""Draws hats and head coverings."""

from training.world.colours import COLOURS, INK, WHITE, Colour, darker, lighter
from training.world.pen import UPPER_HALF, Pen, ellipse_points
from training.world.rig import HEAD_Y, Rig

GOLD = (252, 200, 40)
BRIM = HEAD_Y - 13


def draw_hood(pen: Pen, rig: Rig) -> None:
    """A covering that goes round the whole head. It stands in for the skull, and leaves a window for the face."""
    pen.part("hat")
    cloth = COLOURS[rig.who.hat_colour]
    if rig.who.hat == "hijab":
        pen.polygon(darker(cloth, 0.1), (-22, HEAD_Y + 12), (22, HEAD_Y + 12), (16, 1), (1, 9), (-16, 1))
    elif rig.who.hat == "knight helmet":
        pen.oval(COLOURS["red"], (-6, HEAD_Y - 29), 15, 8)
    pen.oval(darker(cloth, 0.08) if rig.who.hat == "space helmet" else cloth, (0, HEAD_Y), 27, 26)
    if rig.view == "back":
        return
    centre, half_width = ((11, HEAD_Y + 3), 14) if rig.view == "side" else ((3, HEAD_Y + 3), 19)
    if rig.who.hat != "hijab":
        rim = COLOURS["blue"] if rig.who.hat == "space helmet" else darker(cloth, 0.4)
        pen.oval(rim, centre, half_width + 3, 19.5)
    pen.part("skin")
    pen.oval(rig.skin, centre, half_width, 16.5)


def draw_hat(pen: Pen, rig: Rig) -> None:
    pen.part("hat")
    felt, seen = COLOURS[rig.who.hat_colour], rig.view != "back"
    match rig.who.hat:
        case "cap":
            pen.oval(felt, (0, BRIM + 1), 23, 16, UPPER_HALF)
            if seen:
                pen.line(darker(felt, 0.12), 5, (0, BRIM), (32, BRIM + 1))
        case "hat":
            pen.oval(felt, (0, BRIM), 18, 21, UPPER_HALF)
            pen.oval(darker(felt, 0.1), (0, BRIM), 33, 5)
        case "wizard hat":
            pen.polygon(felt, (-19, BRIM), (-4, BRIM - 34), (19, BRIM))
            pen.oval(darker(felt, 0.1), (0, BRIM), 29, 4.5)
        case "crown":
            outline = [(-14, 4), (-17, 24), (-7, 15), (0, 27), (7, 15), (17, 24), (14, 4)]
            pen.polygon(GOLD, *((x, BRIM - up) for x, up in outline))
        case "bow":
            pen.polygon(felt, (-3, BRIM - 16), (23, BRIM + 1), (23, BRIM - 16), (-3, BRIM + 1))
            pen.disc(darker(felt), (10, BRIM - 7.5), 3.6)
        case "beanie":
            pen.disc(lighter(felt), (0, BRIM - 20), 5.5)
            pen.oval(felt, (0, BRIM + 1), 23, 18, UPPER_HALF)
            pen.line(darker(felt, 0.16), 8, (-21, BRIM + 1), (21, BRIM + 1))
        case "helmet":
            pen.oval(felt, (0, BRIM + 3), 25, 21, UPPER_HALF)
            pen.line(lighter(felt, 0.35), 6, (2, BRIM - 16), (2, BRIM - 2))
            pen.line(darker(felt, 0.16), 4.5, (-27, BRIM + 3), (29, BRIM + 3))
        case "knight helmet" if seen:
            pen.polygon(lighter(felt), (-27, BRIM + 4), (-22, BRIM - 9), (24, BRIM - 9), (32, BRIM + 4))
            for slit in (-12, -2, 8, 18):
                pen.line(INK, 2.4, (slit, BRIM - 6), (slit, BRIM + 1))
        case "turban":
            _draw_turban(pen, felt)
        case "chef hat":
            for x, up in ((-14, 16), (0, 21), (14, 16)):
                pen.disc(darker(felt, 0.05), (x, BRIM - up), 11)
            pen.box(darker(felt, 0.12), -18, BRIM - 9, 18, BRIM + 1)
        case "police cap":
            pen.polygon(darker(felt), (-21, BRIM), (-27, BRIM - 13), (2, BRIM - 19), (27, BRIM - 13), (21, BRIM))
            pen.line(INK, 5, (-21, BRIM + 1), (26, BRIM + 1))
            if seen:
                pen.disc(GOLD, (3, BRIM - 9), 4)
        case "pirate hat":
            crest = ellipse_points((0, BRIM - 6), 20, 18, UPPER_HALF, steps=8)
            pen.polygon(felt, (-26, BRIM + 2), (-35, BRIM - 12), *crest, (35, BRIM - 12), (26, BRIM + 2))
            if seen:
                pen.disc(WHITE, (1, BRIM - 11), 5)


def _draw_turban(pen: Pen, cloth: Colour) -> None:
    pen.oval(cloth, (0, BRIM - 6), 26, 14)
    for side, shade in ((-1, 0.12), (1, 0.22)):
        pen.line(darker(cloth, shade), 8, (side * 22, BRIM + 2), (side * 12, BRIM - 3), (-side * 6, BRIM - 12))
