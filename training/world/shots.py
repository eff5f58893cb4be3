"""What one panel shows, before it is drawn or put into words."""

from dataclasses import dataclass
from random import Random

from training.world.cast import CREATURES, Character
from training.world.chance import weighted
from training.world.colours import VIVID
from training.world.places import TIME_WEIGHTS, Place
from training.world.props import COLOURED_PROPS, Prop
from training.world.repertoires import SHIPPED, Repertoire

MOOD_WEIGHTS = {"happy": 6, "laughing": 1.4, "sad": 1, "surprised": 1.2, "angry": 0.5}
PORTRAIT_POSES = {"standing", "waving", "cheering", "pointing"}


@dataclass
class Shot:
    """Up to three characters, each with a pose. A prop that nobody holds leaves room for two."""

    cast: list[Character]
    poses: list[str]
    place: Place
    mood: str = "happy"
    prop: Prop | None = None
    framing: str = "medium"  # or "close" or "wide"
    style: str = "flat"

    @property
    def loose_prop(self) -> Prop | None:
        return None if "holding" in self.poses else self.prop

    @property
    def shared_pose(self) -> str | None:
        return self.poses[0] if len(set(self.poses)) == 1 else None


def random_place(rng: Random, repertoire: Repertoire = SHIPPED) -> Place:
    kind = "plain" if rng.random() < 0.09 else rng.choice(repertoire.places)
    return Place(kind, seed=rng.getrandbits(32), time=weighted(rng, TIME_WEIGHTS))


def random_shot(rng: Random, cast: list[Character], place: Place, style: str, repertoire: Repertoire = SHIPPED) -> Shot:
    poses = _random_poses(rng, cast, repertoire)
    prop = _random_prop(rng, poses, repertoire)
    framing = _random_framing(rng, poses, prop)
    return Shot(cast, poses, place, weighted(rng, MOOD_WEIGHTS), prop, framing, style)


def _random_poses(rng: Random, cast: list[Character], repertoire: Repertoire) -> list[str]:
    poses = [weighted(rng, repertoire.poses) for _ in cast]
    if len(cast) == 2 and rng.random() < 0.5:
        poses[1] = poses[0]
    for index, who in enumerate(cast):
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
    return name, rng.choice(VIVID) if name in COLOURED_PROPS else None


def _random_framing(rng: Random, poses: list[str], prop: Prop | None) -> str:
    suits_portrait = len(poses) == 1 and poses[0] in PORTRAIT_POSES and not prop
    if suits_portrait and rng.random() < 0.28:
        return "close"
    return "wide" if poses and rng.random() < 0.08 else "medium"
