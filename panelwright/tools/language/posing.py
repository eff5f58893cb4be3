"""What each character on a page is drawn doing: a pose or an act, and the side that it is seen from."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import Field

from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon, verbs
from panelwright.tools.language.reading import Deed
from panelwright.tools.language.rewording import with_article
from panelwright.tools.language.sight import in_sight
from panelwright.tools.language.vocabulary import Act, Need, Vocabulary, known, nearest, thing_in, vocabulary, words_for
from panelwright.tools.language.words import Hit, first, hits, left_over, listed, lookup
from panelwright.values import Shared, Side, Value, Wording, derive_seed

_DONE_TO_ONE = re.compile(r"\bhim\b|\bthem$|\bher(?:$|,| (?:an?|the|and|\w+ly|up|back)\b)")
_WIELDING = listed("wave fly play bounce")
_LETTING_GO = listed("drop kick lose")
_PAINTS = "red", "blue", "green", "yellow", "purple"


class WordPage(Value):
    page: str
    deeds: tuple[Deed, ...]
    cast: dict[str, Wording]
    place: str = ""
    accounted: str
    """Words that the sheets and the plate already answer for."""
    seed: int = 0
    """The story's own, so that a bed has one colour throughout."""


class Pose(Value):
    who: str
    words: str
    holding: str | None = None
    using: str = ""
    side: Side = "front"
    shared: Shared | None = None


class Poses(Value):
    poses: tuple[Pose, ...]
    standing_prop: str | None
    called: dict[str, str] = Field(default_factory=dict)
    """The page's own word for a prop, where the image model has another."""
    undrawn: tuple[str, ...]
    place: str | None = None
    """Where it has to happen, if not in the page's own place."""


class _Scene(NamedTuple):
    """An act, as one page has it."""

    act: Act
    players: list[Deed]
    thing: str


def _side(deed: Deed) -> Side:
    return lookup(deed.words, lexicon.SIDES) or "front"


def _open_poses(request: WordPage) -> Poses:
    poses, standing = [], None
    for deed in request.deeds:
        holds = first(deed.action, lexicon.HOLDING) and not first(deed.thing or "", lexicon.LARGE_THINGS)
        held = deed.thing if holds else None
        standing = standing or (None if held else deed.thing)
        poses.append(Pose(who=deed.who, words=deed.action, holding=held, side=_side(deed)))
    return Poses(poses=tuple(poses), standing_prop=standing or first(request.page, lexicon.LARGE_THINGS), undrawn=())


def _suits(who: Wording, need: Need, world: Vocabulary) -> bool:
    upright = not who.gait and who.label not in world.undressed
    return {
        "figure": upright,
        "grown-up": upright and who.height >= 1,
        "mover": who.gait in ("", "pet"),
        "anyone": True,
        "little": who.gait in ("baby", "pet"),
        "pet": who.gait == "pet",
        "mount": who.label in world.mounts,
    }[need]


def _players(act: Act, deed: Deed, request: WordPage, world: Vocabulary) -> Iterator[list[Deed]]:
    """Those who could play the act with this character, who is its subject."""
    later = request.deeds[request.deeds.index(deed) + 1 :]
    alike = [other for other in later if other.words == deed.words]
    others = [other for other in request.deeds if other.words != deed.words]
    # Someone who is named within this clause has no deed of their own in what follows the name.
    idle = [one for one in others if one.words in deed.words or not known(one.words, world.poses | world.stand_ins)]
    idle = idle or others * bool(_DONE_TO_ONE.search(deed.words))
    if len(act.parts) == 1:
        company = alike + idle * ("sitting" in act.poses)
        yield [deed, *(one for one in company if _suits(request.cast[one.who], act.parts[0], world))][: act.most]
        return
    # "A and B hugged their parents" is no hug of each other.
    alike *= act.mutual and not first(deed.words, lexicon.SOMEONE)
    yield from ([deed, other] for other in idle + alike)
    yield from ([other, deed] for other in (idle + alike) * act.mutual)


def _thing_for(act: Act, verb: Hit, deed: Deed, words: str, world: Vocabulary) -> str:
    things = {name: world.props[name] for name in (world.held if act.things == ["any"] else act.things)}
    # Whoever reads a clock needs no book.
    otherwise = "" if thing_in(verbs.object_of(words, verb), world.props) else act.otherwise
    return known(deed.thing or "", things) or thing_in(words, things) or otherwise


def _scenes(request: WordPage, world: Vocabulary) -> Iterator[_Scene]:
    """For each character, the act that it names first comes first."""
    for deed in request.deeds:
        words = in_sight(deed.words)
        named = [(verb, act) for act in world.acts.values() for verb in verbs.as_verbs(words, act.words)[:1]]
        for verb, act in sorted(named, key=lambda one: one[0].start):
            thing = _thing_for(act, verb, deed, words, world)
            if (act.needs and not first(words, act.needs)) or first(words, act.unless) or (act.things and not thing):
                continue
            # A glance tells less than a thing in the hand.
            if len(act.parts) == 1 and not (thing or act.using) and _in_hand(words, world):
                continue
            for players in _players(act, deed, request, world):
                if all(
                    _suits(request.cast[one.who], need, world) for one, need in zip(players, act.parts, strict=False)
                ):
                    yield _Scene(act, players, thing)


def _in_hand(words: str, world: Vocabulary) -> str | None:
    """The object of a verb that takes a hand. Whoever flies a kite stays on the ground."""
    handling = [*verbs.as_verbs(words, [*lexicon.HOLDING, *_WIELDING, "use"]), *hits(verbs.own_part(words), ["with"])]
    return next(filter(None, (thing_in(verbs.object_of(words, one), world.held) for one in handling)), None)


def _able(pose: str, who: Wording, world: Vocabulary) -> str:
    if who.label in world.undressed:
        return ""
    able = world.gaits.get(who.gait)
    return pose if not able else next((key for key, others in able.items() if pose in (key, *others)), "standing")


def _turned(side: Side, pose: str, who: Wording, world: Vocabulary) -> Side:
    return side if not who.gait and pose.partition(" ")[0] in world.sides.get(side, ()) else "front"


def _acted(scene: _Scene, request: WordPage, world: Vocabulary) -> Iterator[Pose]:
    act, players, thing = scene
    paint = act.paint or _PAINTS[derive_seed(request.seed, act.using) % len(_PAINTS)]
    words = act.prompt.replace("{thing}", with_article(thing) if thing else "").replace("{paint}", paint)
    held = thing if thing and not act.using else None
    if len(players) == 1:
        side = act.side[0] if act.side else "front"
        yield Pose(who=players[0].who, words=words.removeprefix("{all} "), holding=held, using=act.using, side=side)
        return
    for part, deed in enumerate(players):
        who, at = request.cast[deed.who], min(part, len(act.parts) - 1)
        pose, side = _able(act.poses[at], who, world), act.side[at] if act.side else "front"
        yield Pose(
            who=deed.who,
            words=pose,
            holding=None if part else held,
            using=act.using,
            side=_turned(side, pose, who, world) if act.layout in ("chase", "facing") else side,
            shared=Shared(words=words, part=part, layout=act.layout),
        )


def _alone(bench: Bench, deed: Deed, who: Wording, world: Vocabulary, may_hold: bool) -> tuple[Pose, bool]:
    """Also says whether the pose only hints at the action."""
    action, words = in_sight(deed.action), in_sight(deed.words)
    in_hand = _in_hand(words, world)
    thing = known(deed.thing or "", world.held) or in_hand or thing_in(f"{action}, {words}", world.held)
    # The main clause comes first: who cries where she once played is not playing.
    main = verbs.doings(action)
    clause = main if known(main, world.poses | world.stand_ins) else verbs.doings(words)
    pose, hint = known(clause, world.poses), known(clause, world.stand_ins)
    # Someone who does nothing else with a thing is shown holding it.
    idle = not (pose or hint or first(action, [*lexicon.SEEING, *_LETTING_GO]))
    idle = idle and bool(deed.thing or thing_in(verbs.own_part(words), world.held))
    holds = in_hand or idle or first(f"{action}, {words}", lexicon.HOLDING)
    if thing and may_hold and holds and _able("holding", who, world) == "holding":
        side = _turned(_side(deed), "holding", who, world)
        return Pose(who=deed.who, words=f"holding {with_article(thing)}", holding=thing, side=side), False
    if in_hand and first(clause, _WIELDING):  # someone else has it
        pose = "cheering"
    if not (pose or hint or who.label in world.undressed):
        hint = nearest(bench, main, world.poses, world.likeness["poses"])
    struck = _able(pose or hint or "standing", who, world)
    # Whoever is on the move is going somewhere, and not at the reader.
    side = lookup(deed.words, lexicon.SIDES) or ("side" if struck in ("walking", "running") else "front")
    return Pose(who=deed.who, words=struck, side=_turned(side, struck, who, world)), bool(struck and hint and not pose)


def _cast_acts(request: WordPage, world: Vocabulary) -> tuple[dict[str, Pose], list[str]]:
    """Those who are in an act, and the page's words that this accounts for. A panel has room for one shared act."""
    poses, used = dict[str, Pose](), list[str]()
    for scene in _scenes(request, world):
        crowded = len(scene.players) > 1 and any(pose.shared for pose in poses.values())
        if not (crowded or any(deed.who in poses for deed in scene.players)):
            poses |= {pose.who: pose for pose in _acted(scene, request, world)}
            used += [
                *scene.act.words,
                *scene.act.needs,
                scene.act.using,
                scene.thing,
                *world.props.get(scene.thing, ()),
            ]
    return poses, used


def _without(table: dict[str, list[str]], used: Sequence[str]) -> dict[str, list[str]]:
    return {key: words for key, words in table.items() if key not in used}


def word_page(bench: Bench, request: WordPage) -> Poses:
    """Each character's action as a prompt, and the props that the page needs."""
    if not (world := vocabulary(bench)):
        return _open_poses(request)
    (poses, used), hinted = _cast_acts(request, world), []
    for deed in (deed for deed in request.deeds if deed.who not in poses):
        may_hold = not any(pose.holding for pose in poses.values())
        poses[deed.who], hints = _alone(bench, deed, request.cast[deed.who], world, may_hold)
        pose = poses[deed.who]
        hinted += [pose.words] * hints
        used.append(pose.words)
        used += lexicon.HOLDING if pose.holding else world.poses.get(pose.words, [])
    held, page = [pose.holding for pose in poses.values() if pose.holding], in_sight(request.page)
    loose = {} if held else _without(world.held, used)
    afloat = any(pose.using in world.afloat for pose in poses.values())
    standing = None if afloat else thing_in(page, _without(world.standing, used)) or thing_in(page, loose)
    things = list(filter(None, (*held, standing)))
    used += [
        request.accounted,
        request.place,
        "looking face expression",
        *(words_for(request.page, one, world.props) for one in things),
    ]
    used += [
        word for table in (lexicon.MOODS, lexicon.LIGHTS, lexicon.SIDES) for words in table.values() for word in words
    ]
    undrawn = left_over(request.page, " ".join(used))
    if undrawn and hinted:
        undrawn[-1] += f" (drawn as {' and '.join(dict.fromkeys(hinted))})"
    called = {one: first(request.page, [one, *world.props[one]]) or one for one in things}
    ordered = tuple(poses[deed.who] for deed in request.deeds)
    place = world.shores.get(known(request.place, world.places) or "") if afloat else None
    return Poses(poses=ordered, standing_prop=standing, called=called, undrawn=tuple(undrawn), place=place)
