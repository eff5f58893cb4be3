"""Draws an animal on all fours: a pet, or a mount. It has the same head and tail as when it stands upright."""

from typing import NamedTuple

from training.world.cast import Character
from training.world.clothes import draw_scarf
from training.world.colours import COLOURS, darker, lighter
from training.world.figures import Placement, draw_tail, draw_wings
from training.world.heads import draw_head
from training.world.pen import Pen, Point
from training.world.rig import Rig, rig_for

PLUMP = ("hamster", "mouse", "rabbit")


class Gait(NamedTuple):
    """In a frame 100 units high, with its origin on the ground."""

    body: Point
    radii: Point
    neck: Point
    strides: tuple[float, ...] = ()  # how far each foot is ahead of its hip: two far legs, then two near ones
    rise: float = 0


GAITS = {
    "standing": Gait((-12, -36), (35, 20), (22, -38), (0, 0, 0, 0)),
    "walking": Gait((-12, -36), (35, 20), (22, -38), (8, -8, -9, 10)),
    "running": Gait((-12, -32), (37, 18), (26, -32), (-20, 18, -26, 26), rise=6),
    "jumping": Gait((-12, -32), (37, 18), (26, -38), (-20, 18, -26, 26), rise=26),
    "sitting": Gait((-4, -26), (27, 26), (8, -42)),
    "sleeping": Gait((-14, -19), (38, 19), (24, 4)),
    "bearing": Gait((-10, -37), (44, 21), (40, -34), (7, -7, -8, 9)),
}


def draw_beast(pen: Pen, who: Character, at: Placement, pose: str, mood: str) -> None:
    rig, gait = rig_for(who), GAITS[pose]
    scale = at.height / 100
    pen.frame(at.x, at.ground - gait.rise * scale, scale, facing=at.facing)
    if who.kind in PLUMP and gait.strides:  # round, and low on short legs
        (x, y), (length, girth) = gait.body, gait.radii
        gait = gait._replace(body=(x, y + 6), radii=(length - 2, girth + 5), neck=(gait.neck[0], gait.neck[1] + 14))
    (x, y), (length, girth) = gait.body, gait.radii
    with pen.shifted(x - length + 16, y - 26, scale=1.15):
        draw_tail(pen, rig)
    if who.kind == "dragon":
        with pen.shifted(x - 2, y - girth - 3, scale=1.3):
            draw_wings(pen, rig, sides=(-1,))
    _draw_legs(pen, rig, gait, gait.strides[:2], shade=0.2, shift=7)
    pen.oval(rig.skin, gait.body, length, girth)
    pen.oval(lighter(rig.skin, 0.55), (x + length / 4, y + girth / 2.4), length / 2.2, girth / 2.2)
    _draw_legs(pen, rig, gait, gait.strides[2:], shade=0.07, shift=-3)
    _draw_clothes(pen, who, gait)
    if not gait.strides:
        for paw in (-0.6, 0.2, 0.75):
            pen.oval(darker(rig.skin, 0.12), (x + paw * length, -4), 9, 5.5)
    with pen.shifted(*gait.neck, scale=0.95 if pose == "bearing" else 1.15):
        if who.scarf:
            with pen.shifted(*((-22, -26) if pose == "sleeping" else (0, 0))):  # behind the head, off the ground
                draw_scarf(pen, COLOURS[who.scarf])
        draw_head(pen, rig, "asleep" if pose == "sleeping" else mood)


def _draw_clothes(pen: Pen, who: Character, gait: Gait) -> None:
    (x, y), (length, girth) = gait.body, gait.radii
    if who.garment and who.top:
        pen.part("top")
        pen.oval(COLOURS[who.top], (x + 0.2 * length, y - 1), 0.8 * length, girth)
    if who.cape:
        pen.part("cape")
        collar = gait.neck[0] - 6, y - girth
        pen.polygon(
            COLOURS[who.cape],
            (collar[0], collar[1] - 8),
            (x - length - 6, y - girth - 4),
            (x - length / 2, y + 4),
            collar,
        )
    pen.part("skin")


def _draw_legs(pen: Pen, rig: Rig, gait: Gait, strides: tuple[float, ...], shade: float, shift: float) -> None:
    pen.part("skin")
    (x, y), (length, _) = gait.body, gait.radii
    for end, stride in zip((-1, 1), strides, strict=False):
        hip = x + end * 0.6 * length + shift
        pen.line(darker(rig.skin, shade), 12, (hip, y + 12), (hip + stride, -6))
