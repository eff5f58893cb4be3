"""Draws what an act's cast sits on, rides in or stands behind, in the act's frame."""

from training.world.acts import SPACING, Fixture
from training.world.colours import INK, WHITE, Colour, darker, lighter
from training.world.pen import LOWER_HALF, WHOLE, Pen
from training.world.rig import SIDES

WOOD = (158, 106, 64)
LEAVES = (52, 138, 72)
STEEL = (176, 182, 194)


def draw_back(pen: Pen, fixture: Fixture, count: int, paint: Colour) -> None:
    """The part that the cast hides."""
    end = 16 + SPACING * count / 2
    match fixture:
        case "bed":
            pen.line(WOOD, 8, (-62, -4), (-62, -58))
            pen.line(WOOD, 8, (60, -4), (60, -40))
            pen.box(WOOD, -62, -18, 60, -9)
            pen.box(darker(WHITE, 0.06), -58, -28, 56, -18)
            pen.oval(WHITE, (-38, -32), 20, 9)
        case "bench":
            for side in SIDES:
                pen.line(darker(WOOD, 0.4), 5, (side * (end - 8), -2), (side * (end - 8), -52))
            for top in (-54, -42, -24):
                pen.box(WOOD, -end, top, end, top + 8)
        case "sofa":
            pen.line(darker(paint, 0.2), 36, (14 - end, -40), (end - 14, -40))
            pen.box(paint, -end, -26, end, -5)
            for side in SIDES:
                pen.box(darker(WOOD), side * end - 3, -6, side * end + 3, 0)
                pen.line(darker(paint, 0.1), 15, (side * end, -11), (side * end, -33))
        case "swing":
            for side in SIDES:
                pen.line(WOOD, 6, (side * 55, -2), (side * 44, -118))
                pen.line(darker(STEEL, 0.3), 2.5, (side * 28, -118), (side * 28, -22))
            pen.line(WOOD, 7, (-48, -118), (48, -118))
            pen.line(paint, 7, (-28, -21), (28, -21))
        case "bicycle":
            for side in SIDES:
                pen.arc(INK, 4.5, (side * 31, -19), 17, WHOLE, steps=18)
            pen.line(paint, 4.5, (-31, -19), (-3, -17), (22, -40), (-13, -37), (-31, -19))
            pen.line(paint, 4.5, (31, -19), (20, -49))
            pen.line(INK, 4.5, (15, -51), (24, -51))
            pen.line(INK, 5, (-20, -39), (-6, -39))


def draw_front(pen: Pen, fixture: Fixture, count: int, paint: Colour) -> None:
    """The part that hides the cast."""
    end = 20 + SPACING * count / 2
    match fixture:
        case "table":
            for side in SIDES:
                pen.line(WOOD, 6, (side * (end - 8), -1), (side * (end - 8), -20))
            pen.polygon(lighter(paint, 0.45), (-end, -28), (end, -28), (end + 2, -9), (-end - 2, -9))
            pen.polygon(lighter(paint, 0.7), (4 - end, -33), (end - 4, -33), (end, -27), (-end, -27))
        case "bed":
            pen.line(paint, 36, (8, -42), (38, -38))
            pen.box(paint, -10, -40, 56, -16)
            pen.line(lighter(paint, 0.6), 9, (-7, -56), (-7, -20))
        case "bush":
            for x in range(round(14 - end), round(end), 20):
                pen.disc(darker(LEAVES, 0.15), (x, -15), 18)
                pen.disc(LEAVES, (x * 0.8, -30), 17)
        case "boat":
            pen.oval(paint, (0, -25), end + 14, 28, LOWER_HALF)
            pen.line(darker(paint, 0.3), 5, (-end - 13, -25), (end + 13, -25))
            pen.line(lighter(WOOD, 0.3), 3.5, (12, -31), (-8, -2))
            pen.line(lighter(WOOD, 0.3), 8, (-7, -3), (-12, 4))
        case "car":
            pen.line(STEEL, 4, (end - 12, -38), (end - 19, -60))
            pen.line(paint, 28, (-end, -25), (end + 2, -25))
            pen.disc((255, 236, 150), (end + 10, -28), 4.5)
            for side in SIDES:
                pen.disc(INK, (side * (end - 12), -11), 12)
                pen.disc(STEEL, (side * (end - 12), -11), 5)
