"""What a figure can do and feel, with the words for each."""

from typing import NamedTuple


class Limb(NamedTuple):
    """Each half's angle in degrees from straight down; positive swings forward."""

    upper: float
    lower: float


class Pose(NamedTuple):
    words: list[str]
    far_arm: Limb
    near_arm: Limb
    far_leg: Limb
    near_leg: Limb
    tilt: float = 0  # degrees of forward lean
    rise: float = 0  # rig units above standing height
    upright: bool = True  # the legs point down, so long ones add height
    lap: float = 0  # how far forward the thighs begin
    nod: float = 0  # degrees that the head leans forward
    edgewise: bool = False  # the body is seen from the side, whatever the head does


POSES = {
    "standing": Pose(
        words=["standing", "standing", "looking around", "waiting", "watching", "listening"],
        far_arm=Limb(-18, -14),
        near_arm=Limb(18, 14),
        far_leg=Limb(-3, 0),
        near_leg=Limb(3, 0),
    ),
    "walking": Pose(
        words=["walking", "walking", "exploring", "strolling", "following a path", "arriving"],
        far_arm=Limb(-38, -25),
        near_arm=Limb(35, 60),
        far_leg=Limb(-20, -35),
        near_leg=Limb(26, 12),
        tilt=3,
        rise=-1,
    ),
    "running": Pose(
        words=["running", "running", "racing", "rushing", "hurrying"],
        far_arm=Limb(-75, -10),
        near_arm=Limb(60, 140),
        far_leg=Limb(-35, -95),
        near_leg=Limb(70, 10),
        tilt=12,
        rise=3,
    ),
    "waving": Pose(
        words=["waving", "waving", "greeting", "saying goodbye"],
        far_arm=Limb(-18, -14),
        near_arm=Limb(105, 150),
        far_leg=Limb(-3, 0),
        near_leg=Limb(3, 0),
    ),
    "cheering": Pose(
        words=["cheering", "dancing", "celebrating", "playing"],
        far_arm=Limb(-112, -140),
        near_arm=Limb(112, 140),
        far_leg=Limb(-12, -8),
        near_leg=Limb(40, -10),
        tilt=-4,
    ),
    "jumping": Pose(
        words=["jumping", "jumping", "leaping", "hopping", "climbing"],
        far_arm=Limb(-100, -125),
        near_arm=Limb(100, 125),
        far_leg=Limb(-50, -5),
        near_leg=Limb(50, 5),
        rise=16,
    ),
    "pointing": Pose(
        words=["pointing", "pointing", "reaching", "showing the way", "pushing"],
        far_arm=Limb(-18, -14),
        near_arm=Limb(92, 96),
        far_leg=Limb(-8, -4),
        near_leg=Limb(10, 4),
        tilt=2,
    ),
    "sitting": Pose(
        words=["sitting", "sitting", "resting"],
        far_arm=Limb(-25, -5),
        near_arm=Limb(30, 50),
        far_leg=Limb(80, 88),
        near_leg=Limb(86, 92),
        rise=-17,
        upright=False,
    ),
    "sleeping": Pose(
        words=["sleeping", "sleeping", "lying down", "dreaming", "asleep"],
        far_arm=Limb(-10, -5),
        near_arm=Limb(12, 5),
        far_leg=Limb(-2, 0),
        near_leg=Limb(2, 0),
        tilt=-86,
        rise=-31,
        upright=False,
    ),
    "flying": Pose(
        words=["flying", "swimming", "floating", "soaring"],
        far_arm=Limb(-50, -45),
        near_arm=Limb(118, 140),
        far_leg=Limb(-14, -30),
        near_leg=Limb(4, -8),
        tilt=50,
        rise=16,
    ),
    "holding": Pose(
        words=["holding", "holding", "carrying", "with", "showing"],
        far_arm=Limb(-18, -14),
        near_arm=Limb(55, 95),
        far_leg=Limb(-3, 0),
        near_leg=Limb(3, 0),
    ),
    "kneeling": Pose(
        words=["kneeling", "crouching"],
        far_arm=Limb(-10, 10),
        near_arm=Limb(35, 55),
        far_leg=Limb(25, -95),
        near_leg=Limb(45, -95),
        tilt=8,
        rise=-12,
        upright=False,
    ),
    "crawling": Pose(
        words=["crawling"],
        far_arm=Limb(85, 75),
        near_arm=Limb(62, 62),
        far_leg=Limb(35, -30),
        near_leg=Limb(70, -28),
        tilt=56,
        rise=-22,
        upright=False,
        nod=-52,
        edgewise=True,
    ),
    # The rest come only in acts, which have the words.
    "seated": Pose(
        words=[],
        far_arm=Limb(-20, 5),
        near_arm=Limb(25, 45),
        far_leg=Limb(75, 5),
        near_leg=Limb(80, 10),
        rise=-21,
        upright=False,
        lap=5,
    ),
    "pedalling": Pose(
        words=[],
        far_arm=Limb(70, 80),
        near_arm=Limb(70, 80),
        far_leg=Limb(85, 15),
        near_leg=Limb(40, 5),
        tilt=10,
        rise=-21,
        upright=False,
        lap=1,
    ),
    "gazing": Pose(
        words=[],
        far_arm=Limb(-18, -14),
        near_arm=Limb(10, 14),
        far_leg=Limb(-8, -4),
        near_leg=Limb(8, 4),
        nod=-24,
    ),
}
MOODS = {
    "happy": ["happy", "smiling"],
    "laughing": ["laughing", "excited"],
    "sad": ["sad", "crying", "worried"],
    "surprised": ["surprised", "amazed", "scared"],
    "angry": ["angry", "grumpy"],
}
