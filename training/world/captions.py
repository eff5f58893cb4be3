"""Puts a shot into words, in the order the pocket model expects: cast, action, place, light, style."""

from random import Random

from training.world.cast import Character
from training.world.chance import sometimes
from training.world.descriptions import describe, phrase
from training.world.places import INDOORS, OUTDOORS, TIMELESS, TIMES, Place
from training.world.poses import MOODS, POSES
from training.world.props import Prop
from training.world.shots import Shot
from training.world.styles import STYLES

DETAIL_LEVELS = (0.15, 0.5, 0.8, 0.95, 1)
PLAIN_WORDS = ["on a plain white background", "white background", "character sheet"]
BESIDE_WORDS = ["next to", "beside", "looking at", "finding", "near"]

# These change nothing in the picture, which teaches the model to pass over such words in a story.
FILLERS = [
    "cute",
    "brave",
    "curious",
    "small",
    "wise",
    "friendly",
    "kind",
    "clever",
    "gentle",
    "quiet",
    "magical",
    "beautiful",
    "cozy",
    "tiny",
    "adventurous",
    "shy",
    "old",
    "young",
    "together",
    "slowly",
    "carefully",
    "suddenly",
]


def caption(shot: Shot, rng: Random, action: bool = True, place: bool = True, detail: float | None = None) -> str:
    """Turn off `action` or `place` when one caption covers panels that differ in it.

    Defaults (standing, happy, day, flat) are often left unsaid, so that a prompt without them gets them.
    """
    subject = _subject(shot, rng, action, rng.choice(DETAIL_LEVELS) if detail is None else detail)
    clauses = [subject]
    if place and (rng.random() < 0.88 or not subject):
        clauses += _setting(shot.place, rng)
    if shot.style != "flat" or rng.random() < 0.4:
        position = 0 if rng.random() < 0.2 else len(clauses)
        clauses.insert(position, rng.choice(STYLES[shot.style]))
    text = rng.choice((", ", ", ", " ")).join(clause for clause in clauses if clause)
    return f"{text}." if rng.random() < 0.2 else text


def _subject(shot: Shot, rng: Random, action: bool, detail: float) -> str:
    figures = [_figure(who, rng, detail) for who in shot.cast]
    thing = _thing(shot.prop, rng) if shot.prop else ""
    if not action:
        return " and ".join(figures)
    text = _doing(shot, figures, thing, rng)
    if shot.loose_prop:
        text = phrase(text, rng.choice(BESIDE_WORDS), thing) if figures else thing
    if figures and rng.random() < (0.15 if shot.mood == "happy" else 0.9):
        text += rng.choice((", ", ", looking ", " ")) + rng.choice(MOODS[shot.mood])
    openings = {"close": rng.choice(("close-up of ", "portrait of ")), "wide": "wide shot of ", "medium": ""}
    return openings[shot.framing] + text


def _filler(rng: Random) -> str | None:
    return rng.choice(FILLERS) if rng.random() < 0.12 else None


def _figure(who: Character, rng: Random, detail: float) -> str:
    article, rest = describe(who, rng, detail).split(" ", 1)
    return phrase(article, _filler(rng), rest)


def _thing(prop: Prop, rng: Random) -> str:
    name, colour = prop
    return phrase("a", _filler(rng), colour and sometimes(rng, 0.7, colour), name)


def _doing(shot: Shot, figures: list[str], thing: str, rng: Random) -> str:
    if shot.shared_pose:
        return phrase(" and ".join(figures), _verb(shot.shared_pose, thing, rng))
    link = rng.choice((" and ", ", "))
    return link.join(phrase(figure, _verb(pose, thing, rng)) for figure, pose in zip(figures, shot.poses, strict=True))


def _verb(pose: str, thing: str, rng: Random) -> str | None:
    verb = rng.choice(POSES[pose].words)
    if pose == "holding":
        return phrase(verb, thing)
    return sometimes(rng, 0.5 if pose == "standing" else 0.93, verb)


def _setting(place: Place, rng: Random) -> list[str]:
    plain = place.kind == "plain"
    where = rng.choice(PLAIN_WORDS if plain else (OUTDOORS.get(place.kind) or INDOORS[place.kind]).words)
    if rng.random() < 0.3 and not plain:
        where = where.split(" ", 1)[-1]  # "in a forest" becomes "a forest"
    if place.kind not in TIMELESS and rng.random() < (0.3 if place.time == "day" else 0.88):
        return [where, rng.choice(TIMES[place.time])]
    return [where]
