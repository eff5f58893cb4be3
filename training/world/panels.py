"""Stages a shot and draws it."""

from random import Random
from typing import NamedTuple

from training.world.cast import CREATURES, Character
from training.world.colours import WHITE
from training.world.figures import Placement, draw_figure
from training.world.labels import PROP_SLOT, SKY, Pixels, depth_of, label_of
from training.world.landscapes import draw_landscape
from training.world.pen import SIZE, SQUARE, Pen, Size
from training.world.places import INDOORS, Place
from training.world.props import LARGE, PROPS, Prop
from training.world.rooms import draw_room
from training.world.shots import Shot
from training.world.styles import stylise

# Both are keyed by the size of the cast.
HEIGHT_RANGES = {1: (140, 176), 2: (124, 146), 3: (100, 112)}
PROP_SCALES = {0: 1.4, 1: 1, 2: 0.85}


class Panel(NamedTuple):
    picture: Pixels  # (height, width, 3)
    labels: Pixels  # (height, width); see `training.world.labels`
    depth: Pixels  # (height, width); near is bright


def render(shot: Shot, rng: Random, size: Size = SQUARE) -> Panel:
    """`rng` moves the camera and the subjects; the place's own seed lays out the scenery."""
    pen = Pen(size)
    zoom = 1.35 if shot.framing == "close" else 1
    pen.frame(x=pen.width / 2 * (1 - zoom) + rng.uniform(-14, 14), scale=zoom)
    _draw_place(pen, shot.place)
    _draw_subjects(pen, shot, rng)
    labels = pen.labels()
    return Panel(stylise(pen.picture(), shot.style), labels, depth_of(labels))


def _draw_place(pen: Pen, place: Place) -> None:
    if place.kind == "plain":
        pen.label = SKY
        pen.box(WHITE, -300, -300, 600, 600)
    elif place.kind in INDOORS:
        draw_room(pen, place)
    else:
        draw_landscape(pen, place)


def _draw_subjects(pen: Pen, shot: Shot, rng: Random) -> None:
    count, centre, room = len(shot.cast), pen.width / 2, pen.width / SIZE
    spots_by_count: dict[int, list[float]] = {
        0: [],
        1: [centre + room * rng.uniform(-34, 34)],
        2: [72 * room, 186 * room],
        3: [48 * room, centre, 208 * room],
    }
    spots = spots_by_count[count]
    if prop := shot.loose_prop:
        side = rng.choice((-1, 1))
        prop_x = centre
        if count == 1:  # the character and the prop take a side each
            spots = [centre - side * 48 * room]
            prop_x += side * 62 * room
        _draw_loose_prop(pen, prop, prop_x, count)
    for slot, (who, pose, spot) in enumerate(zip(shot.cast, shot.poses, spots, strict=True), start=1):
        at = _random_placement(rng, shot, spot, centre)
        if who.kind in CREATURES:
            pen.label = label_of(slot, "creature")
            _draw_creature(pen, shot, who, at, rng)
        else:
            pen.label = label_of(slot, "skin")
            held = shot.prop if pose == "holding" else None
            draw_figure(pen, who, _fit_figure(rng, at, shot.framing, pose, centre), pose, shot.mood, held)


def _draw_loose_prop(pen: Pen, prop: Prop, x: float, count: int) -> None:
    name, colour = prop
    large = name in LARGE
    ground = 222
    if count == 2:  # between a pair, a large prop stands back and a small one comes forward
        ground = 204 if large else 236
    pen.frame()
    pen.label = label_of(PROP_SLOT, "prop")
    pen.icon(PROPS[name], (x, ground), (104 if large else 58) * PROP_SCALES[count], colour)


def _random_placement(rng: Random, shot: Shot, spot: float, centre: float) -> Placement:
    height = rng.uniform(*HEIGHT_RANGES[len(shot.cast)]) * min(1, 2 * centre / SIZE)
    x = spot + rng.uniform(-7, 7)
    ground = rng.uniform(228, 242)
    if shot.framing == "wide":
        height *= 0.66
        ground -= 12
    alone = len(shot.cast) == 1 and not shot.prop
    inward = 1 if x < centre else -1
    facing = rng.choice((-1, 1)) if alone or shot.shared_pose == "running" else inward
    return Placement(x, ground, height, facing)


def _fit_figure(rng: Random, at: Placement, framing: str, pose: str, centre: float) -> Placement:
    if framing == "close":  # the feet fall below the panel's edge
        at = at._replace(x=centre + rng.uniform(-16, 16), height=rng.uniform(270, 300), ground=rng.uniform(338, 352))
    return at._replace(height=at.height * 0.85) if pose == "sleeping" else at


def _draw_creature(pen: Pen, shot: Shot, who: Character, at: Placement, rng: Random) -> None:
    creature = CREATURES[who.kind]
    hover = rng.uniform(30, 70)
    foot = (at.x, at.ground - hover if creature.floats else at.ground)
    # Alone, a small creature has nobody to be compared with, so it can be drawn larger.
    scale = creature.size if len(shot.cast) > 1 else (creature.size + 1) / 2.1
    size = 190 if shot.framing == "close" else at.height * scale
    pen.frame()
    pen.icon(creature.icon, foot, size, who.coat, flip=at.facing == 1)  # icons face left
