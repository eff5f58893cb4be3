"""Things done together, or with a thing: who stands where, where the hands go, and the words for it.

Positions are in a frame whose origin is on the ground, in the middle. A grown-up is 100 units tall, and up is negative.
The cast stands from left to right in the order of its caption, as in every other shot, so words bind to figures.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from training.world.pen import Point
from training.world.places import INDOORS, OUTDOORS
from training.world.props import FOOD, HELD
from training.world.rig import View

Need = Literal["figure", "mover", "grown-up", "little", "pet", "mount"]
Fixture = Literal["bed", "bench", "bicycle", "boat", "bush", "car", "sofa", "swing", "table"]
Hands = tuple[Point | None, Point | None]  # where the far and the near one reach to

SPACING = 48
DRY_LAND = [kind for kind in OUTDOORS if kind not in ("underwater", "space", "sky", "sea")]


class Spot(NamedTuple):
    pose: str
    x: float = 0
    view: View = "front"
    facing: int = 1
    lift: float = 0
    hands: Hands = (None, None)
    need: Need = "figure"
    behind: bool = False  # the others overlap it


class Thing(NamedTuple):
    names: Sequence[str]
    foot: Point
    size: float


class Act(NamedTuple):
    words: list[str]  # {0} and {1} are two of the cast, {cast} is all of it, {thing} the prop, {paint} a colour
    spots: list[Spot]
    half_width: float
    height: float = 105
    thing: Thing | None = None
    fixture: Fixture | None = None
    repeats: Sequence[int] = (1,)  # how many may sit in a row, in copies of the one spot
    places: Sequence[str] = ()  # where it usually happens, if not anywhere
    close: bool = False  # whether it suits a close-up

    def row(self, count: int) -> list[tuple[Spot, float]]:
        """Each character's spot, and how far the spot is moved along."""
        if len(self.spots) > 1:
            return [(spot, 0) for spot in self.spots]
        return [(self.spots[0], SPACING * (index - (count - 1) / 2)) for index in range(count)]


def _near(x: float, y: float) -> Hands:
    return None, (x, y)


ACTS = {
    "chasing": Act(
        ["{0} chasing {1}", "{0} chasing {1}", "{0} running after {1}", "{0} racing {1}"],
        [Spot("running", -40, "side", need="mover"), Spot("running", 38, "side", need="mover")],
        half_width=74,
    ),
    "following": Act(
        ["{0} following {1}", "{0} walking behind {1}"],
        [Spot("walking", -38, "side", need="mover"), Spot("walking", 38, "side", need="mover")],
        half_width=72,
    ),
    "talking": Act(
        ["{0} talking to {1}", "{0} talking with {1}", "{0} meeting {1}", "{cast} looking at each other"],
        [Spot("holding", -37, "side"), Spot("standing", 37, "side", -1)],
        half_width=68,
        close=True,
    ),
    "holding hands": Act(
        ["{cast} holding hands", "{0} holding hands with {1}", "{cast} hand in hand"],
        [
            Spot("standing", -27, hands=_near(-2, -33), behind=True),
            Spot("standing", 27, facing=-1, hands=_near(2, -33)),
        ],
        half_width=60,
    ),
    "helping": Act(
        ["{0} helping {1}", "{0} helping {1} up", "{0} pulling {1}"],
        [
            Spot("walking", -33, "side", hands=_near(-2, -36), behind=True),
            Spot("sitting", 31, "side", -1, hands=_near(2, -35)),
        ],
        half_width=62,
    ),
    "hugging": Act(
        ["{0} hugging {1}", "{cast} hugging", "{0} comforting {1}"],
        [
            Spot("standing", -21, hands=_near(24, -34)),
            Spot("standing", 21, facing=-1, hands=_near(-12, -36), behind=True),
        ],
        half_width=52,
        close=True,
    ),
    "giving": Act(
        ["{0} giving {thing} to {1}", "{0} sharing {thing} with {1}", "{0} showing {thing} to {1}"],
        [Spot("standing", -38, "side", hands=_near(-14, -36)), Spot("standing", 38, "side", -1, hands=_near(14, -36))],
        half_width=70,
        thing=Thing([*HELD, *["gift"] * 6], (0, -22), 32),
    ),
    "reading together": Act(
        ["{cast} reading {thing} together", "{0} reading {thing} to {1}", "{cast} looking at {thing} together"],
        [Spot("sitting", -25, hands=_near(-12, -16)), Spot("sitting", 25, facing=-1, hands=_near(12, -16))],
        half_width=58,
        height=88,
        thing=Thing(["book", "book", "book", "map"], (0, 0), 36),
    ),
    "carrying": Act(
        ["{0} carrying {1}", "{0} holding {1}", "{0} cuddling {1}"],
        [
            Spot("standing", -14, hands=_near(26, -25), need="grown-up", behind=True),
            Spot("sitting", 17, facing=-1, lift=27, need="little"),
        ],
        half_width=50,
    ),
    "petting": Act(
        ["{0} petting {1}", "{0} playing with {1}", "{0} feeding {1}"],
        [Spot("sitting", -22, "side", hands=_near(10, -28)), Spot("sitting", 24, facing=-1, need="pet", behind=True)],
        half_width=52,
        height=88,
    ),
    "riding": Act(
        ["{0} riding {1}", "{0} riding on {1}", "{0} sitting on the back of {1}"],
        [Spot("seated", -12, lift=54, hands=_near(12, -62)), Spot("bearing", need="mount", behind=True)],
        half_width=82,
        height=135,
        places=[*DRY_LAND, "sky", "sky"],
    ),
    "table": Act(
        ["{cast} sitting at a {paint}table with {thing}", "{cast} at a {paint}table with {thing}"],
        [Spot("seated", lift=24)],
        half_width=50,
        thing=Thing([*FOOD, "cake", "cake", "book", "map", "gift", "test tube", "paintbrush"], (24, -29), 27),
        fixture="table",
        repeats=(1, 2, 2, 3, 4),
        places=[*INDOORS, "garden"],
    ),
    "dining": Act(
        ["{cast} eating {thing} at a {paint}table", "{cast} having dinner with {thing}"],
        [Spot("seated", lift=24, hands=_near(16, -36))],
        half_width=50,
        thing=Thing(FOOD, (24, -29), 27),
        fixture="table",
        repeats=(1, 2, 3, 4),
        places=["kitchen", "living room", "party"],
    ),
    "cooking": Act(
        ["{cast} cooking at a {paint}table", "{cast} cooking", "{cast} making {thing}"],
        [Spot("standing", lift=6, hands=_near(20, -52))],
        half_width=50,
        thing=Thing(["soup"], (24, -29), 30),
        fixture="table",
        repeats=(1, 1, 2),
        places=["kitchen"],
    ),
    "bed": Act(
        ["{cast} sleeping in a {paint}bed", "{cast} sleeping in bed", "{cast} lying in a {paint}bed"],
        [Spot("sleeping", -6, lift=25)],
        half_width=68,
        fixture="bed",
        places=["bedroom", "bedroom", "bedroom", "hospital"],
    ),
    "bench": Act(
        ["{cast} sitting on a bench"],
        [Spot("seated", lift=22)],
        half_width=48,
        fixture="bench",
        repeats=(1, 2, 2, 3),
        places=DRY_LAND,
    ),
    "sofa": Act(
        ["{cast} sitting on a {paint}sofa", "{cast} on a {paint}couch"],
        [Spot("seated", lift=22)],
        half_width=52,
        fixture="sofa",
        repeats=(1, 2, 2, 3),
        places=["living room", "living room", "library", "party"],
    ),
    "swing": Act(
        ["{cast} on a swing", "{cast} swinging"],
        [Spot("seated", lift=24, hands=((-28, -50), (28, -50)))],
        half_width=60,
        height=125,
        fixture="swing",
        places=["playground", "park", "garden"],
    ),
    "bicycle": Act(
        ["{cast} riding {thing}", "{cast} on {thing}"],
        [Spot("pedalling", -9, "side", lift=38, hands=((21, -50), (21, -50)))],
        half_width=56,
        height=120,
        fixture="bicycle",
        places=DRY_LAND,
    ),
    "boat": Act(
        ["{cast} rowing {thing}", "{cast} in {thing}", "{cast} sailing in {thing}"],
        [Spot("sitting", lift=10)],
        half_width=62,
        fixture="boat",
        repeats=(1, 2, 2),
        places=["sea", "sea", "lake", "beach", "sky"],
    ),
    "car": Act(
        ["{cast} driving {thing}", "{cast} in {thing}"],
        [Spot("sitting", -6, "side", lift=22, hands=_near(14, -44))],
        half_width=64,
        fixture="car",
        repeats=(1, 1, 2),
        places=DRY_LAND,
    ),
    "hiding": Act(
        ["{cast} hiding behind a bush", "{cast} hiding", "{cast} peeking over a bush"],
        [Spot("standing")],
        half_width=50,
        fixture="bush",
        repeats=(1, 1, 2),
        places=DRY_LAND,
    ),
    "reading": Act(
        ["{cast} reading {thing}", "{cast} studying {thing}"],
        [Spot("sitting", hands=((-14, -14), (18, -14)))],
        half_width=44,
        height=85,
        thing=Thing(["book", "book", "book", "map", "letter"], (2, 1), 32),
    ),
    "eating": Act(
        ["{cast} eating {thing}", "{cast} tasting {thing}"],
        [Spot("standing", hands=_near(22, -44))],
        half_width=44,
        thing=Thing(FOOD, (19, -38), 25),
    ),
    "planting": Act(
        ["{cast} planting {thing}", "{cast} gardening with {thing}", "{cast} growing {thing}"],
        [Spot("kneeling", -18, "side", hands=((10, -20), (12, -15)))],
        half_width=52,
        height=92,
        thing=Thing(["seedling", "seedling", "flower"], (28, 0), 36),
        places=["vegetable garden", "garden", "farm", "meadow"],
    ),
    "using": Act(
        ["{cast} fixing {thing}", "{cast} building {thing}", "{cast} pushing {thing}", "{cast} touching {thing}"],
        [Spot("walking", -34, "side", hands=((-6, -46), (-4, -38)))],
        half_width=68,
        thing=Thing(["machine", "machine", "machine", "rocket", "car", "door", "boat", "telescope"], (24, 0), 76),
    ),
    "looking up": Act(
        ["{cast} looking up", "{cast} gazing at the sky"],
        [Spot("gazing", view="side")],
        half_width=44,
        close=True,
    ),
}
VEHICLES = ("bicycle", "boat", "car")
"""These fixtures are the shot's prop. The others are scenery."""
