"""What one panel shows, before it is drawn or put into words."""

from dataclasses import dataclass
from random import Random

from training.world.acts import ACTS, VEHICLES
from training.world.beasts import GAITS
from training.world.cast import CREATURES, Character
from training.world.chance import happens, weighted
from training.world.colours import VIVID
from training.world.places import TIME_WEIGHTS, Place
from training.world.props import COLOURED_PROPS, Prop
from training.world.repertoires import CORE, Repertoire
from training.world.rig import View

MOOD_WEIGHTS = {"happy": 6, "laughing": 1.4, "sad": 1, "surprised": 1.2, "angry": 0.5}
PORTRAIT_POSES = {"standing", "waving", "cheering", "pointing"}
BABY_POSES = ["crawling", "crawling", "sitting", "sitting", "sleeping", "standing", "walking", "waving"]
PET_POSES = [pose for pose in GAITS if pose != "bearing"]
WHEELCHAIR_POSES = ["standing", "waving", "cheering", "pointing", "holding"]  # for the arms
TURNED_POSES: dict[View, set[str]] = {
    "side": {"standing", "walking", "running", "pointing", "sitting", "kneeling", "holding"},
    "back": {"standing", "walking", "waving", "cheering", "jumping", "pointing"},
}


@dataclass
class Shot:
    """Up to four characters, each with a pose. Outside an act, a prop that nobody holds leaves room for two."""

    cast: list[Character]
    poses: list[str]
    place: Place
    mood: str = "happy"
    prop: Prop | None = None
    framing: str = "medium"  # or "close" or "wide"
    style: str = "flat"
    view: View = "front"
    act: str | None = None  # a key of ACTS, which then decides the poses and views
    facing: int | None = None  # of a figure alone: 1 is right and -1 is left. If it is given, the caption tells it
    paint: str = "red"  # the colour of an act's furniture

    @property
    def loose_prop(self) -> Prop | None:
        return None if "holding" in self.poses or self.act else self.prop

    @property
    def shared_pose(self) -> str | None:
        return self.poses[0] if len(set(self.poses)) == 1 else None


def random_place(rng: Random, repertoire: Repertoire = CORE) -> Place:
    if happens(rng, repertoire.studio):
        kind = "studio"
    else:
        kind = "plain" if rng.random() < 0.09 else rng.choice(repertoire.places)
    return Place(kind, seed=rng.getrandbits(32), time=weighted(rng, TIME_WEIGHTS))


def random_shot(rng: Random, cast: list[Character], place: Place, style: str, repertoire: Repertoire = CORE) -> Shot:
    poses = _random_poses(rng, cast, repertoire)
    prop = _random_prop(rng, poses, repertoire)
    framing = _random_framing(rng, poses, prop)
    if any(who.pet for who in cast) and framing == "close":
        framing = "medium"
    mood = weighted(rng, MOOD_WEIGHTS)
    view = _random_view(rng, cast, poses, framing, repertoire)
    facing = rng.choice((-1, 1)) if len(cast) == 1 and happens(rng, repertoire.directed) else None
    return Shot(cast, poses, place, mood, prop, framing, style, view, facing=facing)


def random_act_shot(rng: Random, name: str, cast: list[Character], place: Place, style: str) -> Shot:
    act = ACTS[name]
    prop = coloured(rng, rng.choice(act.thing.names)) if act.thing else None
    if act.fixture in VEHICLES:
        prop = act.fixture, rng.choice(VIVID)
    poses = [spot.pose for spot, _ in act.row(len(cast))]
    framing = "close" if act.close and rng.random() < 0.3 else "medium"
    facing = rng.choice((-1, 1)) if len(cast) == 1 and rng.random() < 0.8 else None
    mood, paint = weighted(rng, MOOD_WEIGHTS), rng.choice(VIVID)
    return Shot(cast, poses, place, mood, prop, framing, style, act=name, facing=facing, paint=paint)


def _random_view(rng: Random, cast: list[Character], poses: list[str], framing: str, repertoire: Repertoire) -> View:
    if not cast or any(who.kind in CREATURES or who.pet or who.wheelchair for who in cast):
        return "front"
    views = [view for view, able in TURNED_POSES.items() if able >= set(poses) and (view, framing) != ("back", "close")]
    return rng.choice(views) if views and happens(rng, repertoire.turned) else "front"


def _random_poses(rng: Random, cast: list[Character], repertoire: Repertoire) -> list[str]:
    poses = [weighted(rng, repertoire.poses) for _ in cast]
    if len(cast) == 2 and rng.random() < 0.5:
        poses[1] = poses[0]
    if len(cast) > 2 and happens(rng, repertoire.unison):
        poses = poses[:1] * len(cast)
    for index, who in enumerate(cast):
        able = (
            BABY_POSES if who.kind == "baby" else PET_POSES if who.pet else WHEELCHAIR_POSES if who.wheelchair else []
        )
        if able and poses[index] not in able:
            poses[index] = rng.choice(able)
        # An icon cannot be posed, and the one prop belongs to the first character.
        if who.kind in CREATURES or (index > 0 and poses[index] == "holding"):
            poses[index] = "standing"
    return poses


def _random_prop(rng: Random, poses: list[str], repertoire: Repertoire) -> Prop | None:
    if "holding" in poses:
        name = rng.choice(repertoire.held)
    elif len(poses) < 3 and rng.random() < (0.18 if poses else 0.5):
        name = rng.choice([*repertoire.large, *repertoire.large, *repertoire.held])
    else:
        return None
    return coloured(rng, name)


def coloured(rng: Random, name: str) -> Prop:
    return name, rng.choice(VIVID) if name in COLOURED_PROPS else None


def _random_framing(rng: Random, poses: list[str], prop: Prop | None) -> str:
    suits_portrait = len(poses) == 1 and poses[0] in PORTRAIT_POSES and not prop
    if suits_portrait and rng.random() < 0.28:
        return "close"
    return "wide" if poses and rng.random() < 0.08 else "medium"
