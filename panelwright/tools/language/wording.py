"""Words for the image model. Where its world is closed, the nearest things in it, and an account of the difference."""

import re

from pydantic import Field

from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon, looks
from panelwright.tools.language.reading import Deed
from panelwright.tools.language.vocabulary import (
    Vocabulary,
    kind_for,
    known,
    nearest,
    says,
    thing_in,
    vocabulary,
    words_for,
)
from panelwright.tools.language.words import first, left_over
from panelwright.values import Look, Trait, Value, Wording

_ONLY_SPOKEN_OF = re.compile(
    r"""\b( not | no | never | without | missing | lost | \w+n['\u2019]t | too\ \w+\ to | (?:afraid|scared)\ (?:of|to)
        | (?:want|wish|dream|hop)(?:e?[ds]|ing)?\ (?:to|of|for|about) | knew | thought | wondered
        | (?:look|search|hunt|call|ask)\w*(?:\ \w+){0,3}?\ for
    )\b .*? (?= [,.;!] | \ (?:and|but|while|as)\b | $ )
    | \w+\ (?:is|was|were|had)\ (?:gone|missing|lost|vanished|disappeared|nowhere)""",
    re.VERBOSE,
)


class WordCharacter(Value):
    look: Look
    category: str
    description: str
    mark: str


class WordPlace(Value):
    description: str
    mark: str


class WordProp(Value):
    look: Look
    description: str
    mark: str


class WordStyle(Value):
    style: str


class WordPage(Value):
    page: str
    deeds: tuple[Deed, ...]
    labels: dict[str, str]
    accounted: str
    """Words that the sheets and the plate already answer for."""


class Pose(Value):
    who: str
    words: str
    holding: str | None = None


class Poses(Value):
    poses: tuple[Pose, ...]
    standing_prop: str | None
    called: dict[str, str] = Field(default_factory=dict)
    """The page's own word for a prop, where the image model has another."""
    undrawn: tuple[str, ...]


def _drawable(trait: Trait, kind: str, world: Vocabulary) -> Trait | None:
    if trait.part == "coat":
        colour = known(trait.colour, world.colours)
        return trait.but(colour=colour) if colour and kind in world.coats else None
    person = kind in lexicon.PEOPLE
    if (
        kind in world.undressed
        or trait.part == "other"
        or (trait.part in ("hair", "skin", "beard", "bottom") and not person)
    ):
        return None
    if trait.part == "skin":
        return trait.but(colour=known(trait.colour, world.skins) or "")
    if trait.part == "hair":
        colour = known(trait.colour, world.hair_colours) or ""
        return trait.but(item=known(trait.item, world.hairstyles) or "", colour=colour)
    if (item := known(trait.item, world.items)) is None:
        return None
    striped = "striped " * (trait.item.startswith("striped") and item in ("shirt", "dress"))
    coloured = item not in ("crown", "glasses", "beard")
    return trait.but(item=striped + item, colour=(coloured and known(trait.colour, world.colours)) or "")


def word_character(bench: Bench, request: WordCharacter) -> Wording:
    """The prompt for a character's look."""
    look, undrawn = request.look, []
    if world := vocabulary(bench):
        kind = kind_for(bench, look.noun, world)
        if not known(request.category, world.kinds) and not first(request.category, lexicon.ANY_CHILD):
            undrawn.append(f"{request.category} (drawn as {kind})")
        drawn = {trait: _drawable(trait, kind, world) for trait in look.traits}
        for trait, near in drawn.items():
            if near != trait:
                undrawn.append(str(trait) + (f" (drawn as {near})" if near else ""))
        look = Look(noun=kind, traits=tuple(filter(None, drawn.values())))
    text = looks.describe(look, request.mark)
    if not world and (
        rest := left_over(f"{request.category}, {request.description}", f"{text} {' '.join(lexicon.COLOURS)}")
    ):
        text += ", " + ", ".join(rest).lower()
    floats = bool(first(look.noun, lexicon.FLOATERS))
    parts = {trait.part: "hair" if trait.part == "hair" else trait.item for trait in look.traits if trait.item}
    return Wording(
        label=look.noun, text=text, height=looks.height(look.noun), floats=floats, undrawn=tuple(undrawn), parts=parts
    )


def word_prop(bench: Bench, request: WordProp) -> Wording:
    """The prompt for a prop."""
    noun, coat = request.look.noun, request.look.trait("coat")
    colour, undrawn = coat.colour if coat else "", [str(trait) for trait in request.look.traits if trait != coat]
    world = vocabulary(bench)
    synonyms = world.props.get(noun, []) if world else []
    label, rest = noun, undrawn + left_over(request.description, " ".join([noun, *synonyms, *lexicon.COLOURS]))
    if world:
        things = world.props
        label, colour = nearest(bench, noun, things) or noun, known(colour, world.colours) or ""
        undrawn, rest = rest + [f"{noun} (drawn as {label})"] * (not known(noun, things)), []
    text = ", ".join([" ".join(filter(None, ["a", request.mark, colour, label])), *rest])
    height = 0.8 if first(label, lexicon.LARGE_THINGS) else 0.45
    return Wording(label=label, text=text, height=height, undrawn=tuple(undrawn) if world else ())


def word_place(bench: Bench, request: WordPlace) -> Wording:
    """The prompt for a place."""
    description = request.description.rstrip(". ")
    if not (world := vocabulary(bench)):
        return Wording(label="place", text=f"in {request.mark} {description}")
    place = nearest(bench, description, world.places) or ""
    lights = " ".join(word for words in lexicon.LIGHTS.values() for word in words)
    rest = left_over(description, f"{place} {words_for(description, place, world.places)} {lights} sky")
    text = re.sub(r"(\w+)$", lambda noun: f"{request.mark} {noun[0]}", place)
    undrawn = (f'{", ".join(rest)} (drawn as "{place}")',) if rest else ()
    return Wording(label=place.split()[-1], text=text, timeless=place in world.timeless, undrawn=undrawn)


def word_style(bench: Bench, request: WordStyle) -> Wording:
    """The prompt for a visual style."""
    if not (world := vocabulary(bench)):
        return Wording(label="style", text=request.style)
    style = nearest(bench, request.style, world.styles) or ""
    undrawn = () if says(request.style, style, world.styles) else (f"{request.style} (drawn as {style})",)
    return Wording(label="style", text=style, undrawn=undrawn)


def _open_poses(request: WordPage) -> Poses:
    poses, standing = [], None
    for deed in request.deeds:
        held = (
            deed.thing
            if first(deed.action, lexicon.HOLDING) and not first(deed.thing or "", lexicon.LARGE_THINGS)
            else None
        )
        standing = standing or (None if held else deed.thing)
        poses.append(Pose(who=deed.who, words=deed.action, holding=held))
    return Poses(poses=tuple(poses), standing_prop=standing or first(request.page, lexicon.LARGE_THINGS), undrawn=())


def _in_sight(words: str) -> str:
    """Without what is denied, wished for or sought: a missing lantern must not be in the picture."""
    return _ONLY_SPOKEN_OF.sub(lambda said: said[1] or "", words)


def word_page(bench: Bench, request: WordPage) -> Poses:
    """Each character's action as a prompt, and the props that the page needs."""
    if not (world := vocabulary(bench)):
        return _open_poses(request)
    poses, used, hinted = [], [request.accounted], []
    portable = None
    for deed in request.deeds:
        action, words = _in_sight(deed.action), _in_sight(deed.words)
        thing = known(deed.thing or "", world.held) or thing_in(f"{action}, {words}", world.held)
        # The main clause comes first: who cries where she once played is not playing.
        clause = action if known(action, world.poses) or known(action, world.stand_ins) else words
        pose, hint = known(clause, world.poses), known(clause, world.stand_ins)
        # Someone who does nothing else with a thing is shown holding it.
        holds = first(f"{action}, {words}", lexicon.HOLDING) or not (pose or hint or first(action, lexicon.SEEING))
        if request.labels[deed.who] in world.undressed:
            poses.append(Pose(who=deed.who, words=""))
        elif thing and not portable and holds:
            portable = thing
            poses.append(Pose(who=deed.who, words=f"holding a {thing}", holding=thing))
            used += lexicon.HOLDING
        elif pose:
            poses.append(Pose(who=deed.who, words=pose))
            used.append(words_for(deed.words, pose, world.poses))
        else:
            hint = hint or nearest(bench, action, world.poses, world.likeness["poses"])
            poses.append(Pose(who=deed.who, words=hint or "standing"))
            hinted += [hint] if hint else []
    props, page = world.props, _in_sight(request.page)
    standing = thing_in(page, world.standing) or (None if portable else thing_in(page, world.held))
    used += [words_for(request.page, thing, props) for thing in (portable, standing) if thing]
    used += ["looking", "face", "expression"]
    used += [word for words in (*lexicon.MOODS.values(), *lexicon.LIGHTS.values()) for word in words]
    undrawn = left_over(request.page, " ".join(used))
    if undrawn and hinted:
        undrawn[-1] += f" (drawn as {' and '.join(dict.fromkeys(hinted))})"
    called = {one: first(request.page, [one, *props[one]]) or one for one in (portable, standing) if one}
    return Poses(poses=tuple(poses), standing_prop=standing, called=called, undrawn=tuple(undrawn))
