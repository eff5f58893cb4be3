"""The cast, things and places that a closed world offers the writer, the idea's own among them."""

import re
from collections.abc import Sequence

from panelwright.tools.language import lexicon
from panelwright.tools.language.sentences import QUOTED
from panelwright.tools.language.sight import in_sight
from panelwright.tools.language.vocabulary import Table, Vocabulary, all_words, known, says, thing_in
from panelwright.tools.language.words import first, hits, lookup, own_words

_MANY = re.compile(f"[^su]s$|^(?:{'|'.join(lexicon.CROWDS)})$")
_GOING_HOME = re.compile(r"(?<!\bat )\bhome\b")
_AT_NIGHT = " at night"
_PREPOSITION = re.compile("^(?:in|on|at|by|among) (?:an? |the )?")


def names_several(idea: str) -> bool:
    return any(_MANY.search(word) for word in own_words(idea) if first(word, lexicon.SOMEONE))


def kinds(world: Vocabulary, idea: str) -> list[str]:
    """A drawable kind, or a noun of the idea that could be one character: no crowd, prop or place."""
    phrases = " ".join(re.findall(r"(?i)\b(?:an?|the|his|her|their)(?=((?: [\w-]+){1,3}))", idea))
    # The "big" of "a big sister" is no kind.
    phrases = re.sub(r"[\w-]+ (?=([\w-]+))", lambda word: "" if known(word[1], world.kinds) else word[0], phrases)
    own = [word for word in own_words(phrases) if not (_MANY.search(word) or known(word, world.props | world.places))]
    # A kind that can strike no pose makes a poor lead, and so is never invented.
    lively = {
        kind: words
        for kind, words in world.kinds.items()
        if kind not in world.undressed or says(idea, kind, world.kinds)
    }
    return list(dict.fromkeys([*all_words(lively), *world.roles, *own]))


def things(world: Vocabulary, idea: str) -> list[str]:
    """What the story may turn on: the idea's own props, or any for an idea that is only a theme."""
    own = [word for word in own_words(idea) if thing_in(word, world.props)]
    return own or (["none"] if first(idea, lexicon.BEINGS) else list(world.props))


def outsiders(page: str, cast: dict[str, str]) -> list[str]:
    """People whom a page speaks of, and who are not there to be drawn."""
    people = [word for word in lexicon.SOMEONE if word not in lexicon.ANIMALS and word != "friend"]
    own = " ".join([*cast, *cast.values()])
    return [hit.phrase for hit in hits(QUOTED.sub(" ", page), people) if not first(own, [hit.phrase])]


def advice(world: Vocabulary, idea: str) -> str:
    """The pattern only forbids. This gives the writer something to reach for."""
    verbs = dict.fromkeys([*(act.words[0] for act in world.acts.values()), "hold", "run", "jump", "wave", "point"])
    things = [
        *world.props,
        *dict.fromkeys(act.using for act in world.acts.values() if act.using not in ("", *world.props)),
    ]
    lines = {
        "Good for a picture": verbs,
        "The only things that can be drawn": things,
        "Set in": own_places(world, idea),
    }
    return "\n".join(f"{label}: {', '.join(words)}" for label, words in lines.items() if words)


def _names(places: Table) -> list[str]:
    return list(dict.fromkeys(_PREPOSITION.sub("", name) for name in all_words(places)))


def places(world: Vocabulary, idea: str) -> list[str]:
    """Where a page may be. A kite in the sky must not take its owner up with it."""
    shut = [place for place in world.groundless if not says(idea, place, world.places)]
    names = _names({place: words for place, words in world.places.items() if place not in shut})
    return [name for name in names if not lexicon.is_vague(name)]


def own_places(world: Vocabulary, idea: str) -> list[str]:
    """A home that someone has yet to reach is not where the story is."""
    return places_in(world, _GOING_HOME.sub("", idea))


def places_in(world: Vocabulary, text: str) -> list[str]:
    """Names that touch are one, as in "snowy woods", and a part of one is none, as the sea is of "under the sea"."""
    found: list[str] = []
    end = -1
    for start, name in hits(text, _names(world.places)):
        if start >= end:
            found.append(f"{found.pop()} {name}" if start == end else name)
            end = start + len(name.split())
    return found


def _said_outright(world: Vocabulary, text: str) -> str | None:
    """A place that the page is "in", or snow that is not seen from indoors."""
    for name in (name for name in places_in(world, text) if not lexicon.is_vague(name)):
        snow = name == "snow" and not first(text, ["window", "inside", "indoors"])
        within = re.search(rf"\b(?:in|through) (?:an?|the|his|her|their) (?:\w+ )?{re.escape(name)}\b", text)
        if snow or (within and (known(name, world.places) or "").startswith("in a")):
            return name
    return None


def settle_places(world: Vocabulary, idea: str, pages: Sequence[tuple[str, str]]) -> list[str]:
    """The place of each page, from its text and the writer's place for it.

    If the idea names places, a story may open elsewhere, but then leaves them only where a page says so. A place that
    the world has no name for, such as a bush, is taken for a part of the last one.
    """

    def drawn(name: str) -> str:
        return known(name, world.places) or name

    own = {drawn(name): name for name in own_places(world, idea)}
    settled: list[str] = []
    named = [[drawn(name) for name in places_in(world, text)] for text, _ in pages]
    for (text, place), said in zip(pages, named, strict=True):
        place = _said_outright(world, in_sight(text)) or place
        if not known(place, world.places) or (own and drawn(place) not in (*own, *said)):
            place = next((own[one] for one in said if one in own), settled[-1] if settled else place)
        # One name for one place, or it would be drawn twice.
        settled.append(next(name for name in (*settled, place) if drawn(name) == drawn(place)))
    if own and own.keys().isdisjoint(map(drawn, settled)):
        last = list(own.values())[-1]
        settled = [place if drawn(place) in said else last for place, said in zip(settled, named, strict=True)]
    night = lookup(idea, lexicon.LIGHTS) == "night"
    return [place.removesuffix(_AT_NIGHT) + _AT_NIGHT for place in settled] if night else settled
