"""Puts a shot into words, in the order the pocket model expects: cast, action, place, light, style."""

import re
from random import Random

from training.world.acts import ACTS
from training.world.cast import PEOPLE, Character
from training.world.chance import sometimes
from training.world.descriptions import describe, phrase
from training.world.places import GROUNDS, INDOORS, OUTDOORS, TIMELESS, TIMES, Place
from training.world.poses import MOODS, POSES
from training.world.props import Prop
from training.world.shots import Shot
from training.world.styles import STYLES

DETAIL_LEVELS = (0.15, 0.5, 0.8, 0.95, 1)
MOST_DETAIL = {3: 0.5, 4: 0.3}  # by the size of the cast; more would not fit in 77 tokens
NUMBERS = {2: "two", 3: "three", 4: "four"}
PLURALS = {"mouse": "mice", "wolf": "wolves", "fox": "foxes", "baby": "babies", "woman": "women", "man": "men"}
VIEW_WORDS = {"side": ["side view", "seen from the side", "in profile"], "back": ["seen from behind", "back view"]}
FACING_WORDS = {1: "facing right", -1: "facing left"}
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
]


def caption(shot: Shot, rng: Random, action: bool = True, place: bool = True, detail: float | None = None) -> str:
    """Turn off `action` or `place` when one caption covers panels that differ in it.

    Defaults (standing, happy, day, flat) are often left unsaid, so that a prompt without them gets them.
    """
    subject = _subject(shot, rng, action, rng.choice(DETAIL_LEVELS) if detail is None else detail)
    clauses, link = [subject], rng.choice((", ", ", ", " "))
    if place and (rng.random() < 0.88 or not subject or shot.place.kind == "studio"):
        setting = _setting(shot.place, rng, set_off=link == ", " or not subject)
        clauses = [*setting, subject] if rng.random() < 0.1 else [subject, *setting]
    if shot.style != "flat" or rng.random() < 0.4:
        position = 0 if rng.random() < 0.2 else len(clauses)
        clauses.insert(position, rng.choice(STYLES[shot.style]))
    text = link.join(clause for clause in clauses if clause)
    text = re.sub(r"\ba (?=[aeio]|um|unc)", "an ", text)
    return f"{text}." if rng.random() < 0.2 else text


def _subject(shot: Shot, rng: Random, action: bool, detail: float) -> str:
    figures = [_figure(who, rng, min(detail, MOST_DETAIL.get(len(shot.cast), 1))) for who in shot.cast]
    if any(who.kind in PEOPLE for who in shot.cast):  # beside a person, it can go without saying
        said = [" pet " if who.garment or who.cape else rng.choice((" pet ", " ")) for who in shot.cast]
        figures = [figure.replace(" pet ", word) for figure, word in zip(figures, said, strict=True)]
    everyone = (rng.random() < 0.5 and _collective(shot.cast, rng)) or _listed(figures)
    thing = _thing(shot.prop, rng) if shot.prop else ""
    if not action:
        return everyone
    if shot.act:
        words = rng.choice([*ACTS[shot.act].words, ACTS[shot.act].words[0]])  # the product uses the first
        paint = f"{shot.paint} " * (rng.random() < 0.8)
        text = words.format(*figures, cast=everyone, thing=thing, paint=paint)
    else:
        text = _doing(shot, figures, everyone, thing, rng)
    if shot.loose_prop:
        text = phrase(text, rng.choice(BESIDE_WORDS), thing) if figures else thing
    if shot.view != "front":
        text += f", {rng.choice(VIEW_WORDS[shot.view])}"
    if shot.facing:
        text += f", {FACING_WORDS[shot.facing]}"
    if figures and shot.view != "back" and rng.random() < (0.15 if shot.mood == "happy" else 0.9):
        mood = rng.choice(MOODS[shot.mood])
        text += rng.choice((", ", " " if mood.endswith("ing") else ", looking ")) + mood
    openings = {"close": rng.choice(("close-up of ", "portrait of ")), "wide": "wide shot of ", "medium": ""}
    return openings[shot.framing] + text


def _listed(figures: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(figures[:-1]), *figures[-1:]]))


def _collective(cast: list[Character], rng: Random) -> str | None:
    """A name for them all, such as "three rabbits", if there is one that leaves out nothing remarkable."""
    if len(cast) < 2 or any(who.role or who.pet or who.wheelchair for who in cast):
        return None
    kinds, number = {who.kind for who in cast}, NUMBERS[len(cast)]
    if kinds <= {"girl", "boy"} and (len(kinds) > 1 or rng.random() < 0.5):
        return phrase(
            number if len(cast) == 2 else rng.choice((number, "a group of")),
            rng.choice(("children", "kids", "friends")),
        )
    if len(kinds) == 1:
        return phrase(number, PLURALS.get(cast[0].kind, f"{cast[0].kind}s"))
    if len(cast) > 2 and kinds <= set(PEOPLE) and len({PEOPLE[kind].grown_up for kind in kinds}) == 2:
        return rng.choice(("a family", f"a family of {number}"))
    return None


def _filler(rng: Random) -> str | None:
    return rng.choice(FILLERS) if rng.random() < 0.12 else None


def _figure(who: Character, rng: Random, detail: float) -> str:
    article, rest = describe(who, rng, detail).split(" ", 1)
    return phrase(article, _filler(rng), rest)


def _thing(prop: Prop, rng: Random) -> str:
    name, colour = prop
    return phrase("a", _filler(rng), colour and sometimes(rng, 0.7, colour), name)


def _doing(shot: Shot, figures: list[str], everyone: str, thing: str, rng: Random) -> str:
    if shot.shared_pose:
        return phrase(everyone, _verb(shot.shared_pose, shot.cast, thing, rng))
    parts = zip(figures, shot.cast, shot.poses, strict=True)
    link = rng.choice((" and ", ", ", " while ") if len(figures) == 2 else (" and ", ", "))
    return link.join(phrase(figure, _verb(pose, [who], thing, rng)) for figure, who, pose in parts)


def _verb(pose: str, doers: list[Character], thing: str, rng: Random) -> str | None:
    if pose == "standing" and any(who.wheelchair for who in doers):
        return None
    verb = rng.choice(POSES[pose].words)
    if verb.split()[0].endswith("ing") and rng.random() < 0.15:
        verb = phrase("is" if len(doers) == 1 else "are", verb)
    if pose == "holding":
        return phrase(verb, thing)
    return sometimes(rng, 0.5 if pose == "standing" else 0.93, verb)


def _setting(place: Place, rng: Random, set_off: bool) -> list[str]:
    where = rng.choice((GROUNDS.get(place.kind) or OUTDOORS.get(place.kind) or INDOORS[place.kind]).words)
    if set_off and not place.bare and rng.random() < 0.3:
        where = where.split(" ", 1)[-1]  # "in a forest" becomes "a forest"
    if place.kind not in TIMELESS and rng.random() < (0.3 if place.time == "day" else 0.88):
        return [where, rng.choice(TIMES[place.time])]
    return [where]
