"""Decides where a shot's cast and prop go, and draws them there."""

from random import Random

from training.world import fixtures
from training.world.acts import ACTS, SPACING, VEHICLES, Act, Hands
from training.world.beasts import draw_beast
from training.world.cast import CREATURES, Character
from training.world.colours import COLOURS
from training.world.figures import Placement, draw_figure
from training.world.labels import BEFORE, BEHIND, GROUND, label_of, prop_slot
from training.world.pen import SIZE, Pen, Point
from training.world.places import OUTDOORS, TINTS
from training.world.props import LARGE, PROPS, Prop
from training.world.rig import View
from training.world.shots import Shot

WATER = (84, 170, 222)

# All are keyed by the size of the cast, and suit a square panel.
HEIGHT_RANGES = {1: (140, 176), 2: (124, 146), 3: (100, 112), 4: (88, 96)}
OFFSETS = {0: [], 2: [-56, 58], 3: [-80, 0, 80], 4: [-90, -30, 30, 90]}
PROP_SCALES = {0: 1.4, 1: 1, 2: 0.85}


def draw_subjects(pen: Pen, shot: Shot, rng: Random) -> list[int]:
    """Returns the slots that stand behind the others."""
    if shot.act:
        return _draw_act(pen, shot, ACTS[shot.act], rng)
    _draw_row(pen, shot, rng)
    return []


def _draw_row(pen: Pen, shot: Shot, rng: Random) -> None:
    count, centre, room = len(shot.cast), pen.width / 2, pen.width / SIZE
    spread = room if count > 2 else min(room, room**0.6)
    alone = rng.uniform(-34, 34)
    offsets = [room * alone] if count == 1 else [spread * offset for offset in OFFSETS[count]]
    if prop := shot.loose_prop:
        side = rng.choice((-1, 1))
        if count == 1:  # the character and the prop take a side each
            offsets = [-side * 48 * spread]
        _draw_loose_prop(pen, prop, centre + (side * 62 * spread if count == 1 else 0), count, min(1, room))
    for slot, (who, pose, offset) in enumerate(zip(shot.cast, shot.poses, offsets, strict=True), start=1):
        at = _random_placement(rng, shot, centre, offset)
        at = at._replace(height=at.height * _relative_size(who, shot.cast))
        if who.kind in CREATURES:
            # Alone, a small creature has nobody to be compared with, so it can be drawn larger.
            size = CREATURES[who.kind].size if count > 1 else (CREATURES[who.kind].size + 1) / 2.1
            at = at._replace(height=190 * min(1, room) if shot.framing == "close" else at.height * size)
        elif not who.pet:
            at = _fit_figure(rng, at, shot.framing, pose, centre)
        _draw_one(pen, slot, shot, at, shot.view, (None, None), rng)


def _relative_size(who: Character, cast: list[Character]) -> float:
    """The tallest fills the frame, unless it is a baby or a pet."""
    tallest = max(one.stature for one in cast)
    return who.stature / tallest * min(1, 0.55 + 0.55 * tallest)


def _draw_loose_prop(pen: Pen, prop: Prop, x: float, count: int, scale: float) -> None:
    name, colour = prop
    large = name in LARGE
    ground = 222
    if count == 2:  # between a pair, a large prop stands back and a small one comes forward
        ground = 204 if large else 236
    pen.frame()
    pen.label = label_of(prop_slot(count), "prop")
    pen.icon(PROPS[name], (x, ground), (104 if large else 58) * PROP_SCALES[count] * scale, colour)


def _random_placement(rng: Random, shot: Shot, centre: float, offset: float) -> Placement:
    alone, room = len(shot.cast) == 1 and not shot.prop, 2 * centre / SIZE
    low, high = HEIGHT_RANGES[len(shot.cast)]
    height = rng.uniform(low, high) * min(room**0.4 if alone else room, max(1, 155 / high))
    x = centre + offset + rng.uniform(-7, 7) * min(1, room)
    ground = rng.uniform(228, 242)
    if shot.framing == "wide":
        height *= 0.66
        ground -= 12
    inward = 1 if x < centre else -1
    facing = rng.choice((-1, 1)) if alone or shot.shared_pose == "running" else inward
    return Placement(x, ground, height, shot.facing or facing)


def _fit_figure(rng: Random, at: Placement, framing: str, pose: str, centre: float) -> Placement:
    if framing == "close":  # the feet fall below the panel's edge
        at = at._replace(x=centre + rng.uniform(-16, 16), height=rng.uniform(270, 300), ground=rng.uniform(338, 352))
    return at._replace(height=at.height * 0.85) if pose == "sleeping" else at


def _draw_one(pen: Pen, slot: int, shot: Shot, at: Placement, view: View, hands: Hands, rng: Random) -> None:
    who, pose = shot.cast[slot - 1], shot.poses[slot - 1]
    if creature := CREATURES.get(who.kind):
        hover = rng.uniform(30, 70)
        pen.frame()
        pen.label = label_of(slot, "creature")
        foot = at.x, at.ground - hover if creature.floats else at.ground
        pen.icon(creature.icon, foot, at.height, who.coat, flip=at.facing == 1)  # icons face left
        return
    pen.label = label_of(slot, "skin")
    if who.pet or pose == "bearing":
        draw_beast(pen, who, at, pose, shot.mood)
    else:
        held = shot.prop if pose == "holding" and not shot.act else None
        draw_figure(pen, who, at, pose, shot.mood, held, view, hands)


def _act_placement(pen: Pen, shot: Shot, act: Act, rng: Random) -> Placement:
    """Its height is that of a grown-up."""
    half_width = act.half_width + SPACING / 2 * (len(shot.cast) - len(act.spots))
    close = shot.framing == "close"
    tallest = max(who.stature for who in shot.cast)
    scale = (rng.uniform(240, 270) if close else rng.uniform(150, 185)) / tallest / min(act.height, 105)
    scale = min(scale, (pen.width / 2 - (0 if close else 5)) / half_width, scale if close else 220 / act.height)
    x = pen.width / 2 + rng.uniform(-0.5, 0.5) * (pen.width / 2 - scale * half_width)
    ground = SIZE + 14 * scale * tallest if close else rng.uniform(230, 242)
    return Placement(x, ground, 100 * scale, shot.facing or (rng.choice((-1, 1)) if len(shot.cast) == 1 else 1))


def _draw_act(pen: Pen, shot: Shot, act: Act, rng: Random) -> list[int]:
    frame, count = _act_placement(pen, shot, act, rng), len(shot.cast)
    scale, prop = frame.height / 100, label_of(prop_slot(count), "prop")
    name, colour = shot.prop or ("", None)
    vehicle = act.fixture in VEHICLES
    paint = COLOURS[colour if colour and vehicle else shot.paint]

    def begin(label: int) -> None:
        pen.frame(frame.x, frame.ground, scale, facing=frame.facing)
        pen.label = label

    def point(x: float, y: float) -> Point:
        return frame.x + frame.facing * scale * x, frame.ground + scale * y

    if act.fixture == "boat":
        _flood(pen, shot)
    if act.fixture:
        begin(prop if vehicle else BEHIND)
        fixtures.draw_back(pen, act.fixture, count, paint)
    row = sorted(enumerate(act.row(count), start=1), key=lambda entry: not entry[1][0].behind)
    for slot, (spot, along) in row:
        who = shot.cast[slot - 1]
        size = (
            1.04 if spot.need == "mount" else CREATURES[who.kind].size * 0.8 if who.kind in CREATURES else who.stature
        )
        at = Placement(*point(spot.x + along, -spot.lift), frame.height * size, frame.facing * spot.facing)
        far, near = (hand and point(hand[0] + along, hand[1]) for hand in spot.hands)
        _draw_one(pen, slot, shot, at, spot.view, (far, near), rng)
    if act.fixture:
        begin(prop if vehicle else BEFORE)
        fixtures.draw_front(pen, act.fixture, count, paint)
    if act.thing:
        begin(prop)
        x, y = act.thing.foot
        between = -SPACING / 2 if len(act.spots) == 1 and count % 2 == 0 else 0  # not in front of a face
        pen.icon(PROPS[name], (x + between, y), act.thing.size, colour)
    behind = [slot for slot, (spot, _) in row if spot.behind]
    return [*behind, prop_slot(count)] if act.fixture == "bicycle" else behind


def _flood(pen: Pen, shot: Shot) -> None:
    """Puts water under a boat, where the place has a shore."""
    if shot.place.kind in OUTDOORS and OUTDOORS[shot.place.kind].backdrop == "water":
        pen.frame()
        pen.label, pen.tint = GROUND, TINTS.get(shot.place.light)
        pen.box(WATER, 0, 196, pen.width, SIZE)
        pen.tint = None
