"""Draws a shot."""

from random import Random
from typing import NamedTuple

from training.world.labels import SKY, Pixels, depth_of
from training.world.landscapes import draw_landscape
from training.world.pen import SQUARE, Pen, Size
from training.world.places import GROUNDS, INDOORS, Place
from training.world.rooms import draw_room
from training.world.shots import Shot
from training.world.staging import draw_subjects
from training.world.styles import stylise


class Panel(NamedTuple):
    picture: Pixels  # (height, width, 3)
    labels: Pixels  # (height, width); see `training.world.labels`
    depth: Pixels  # (height, width); near is bright


def render(shot: Shot, rng: Random, size: Size = SQUARE) -> Panel:
    """`rng` moves the camera and the subjects; the place's own seed lays out the scenery."""
    pen = Pen(size)
    zoom = 1.35 if shot.framing == "close" else 1
    pen.frame(x=pen.width / 2 * (1 - zoom) + rng.uniform(-14, 14), scale=zoom)
    _draw_place(pen, shot.place, furnished=shot.act not in ("bed", "sofa"))  # these bring their own
    behind = draw_subjects(pen, shot, rng)
    labels = pen.labels()
    return Panel(stylise(pen.picture(), shot.style), labels, depth_of(labels, behind))


def _draw_place(pen: Pen, place: Place, furnished: bool) -> None:
    if place.bare:
        pen.label = SKY
        pen.box(GROUNDS[place.kind].colour, -300, -300, 600, 600)
    elif place.kind in INDOORS:
        draw_room(pen, place, furnished)
    else:
        draw_landscape(pen, place)
