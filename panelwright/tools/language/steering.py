"""Holds the writer to what a closed world can show. The idea's own words always stay open to it."""

import re
from collections.abc import Collection, Iterable, Sequence

from panelwright.tools.language import lexicon
from panelwright.tools.language.sentences import QUOTED
from panelwright.tools.language.vocabulary import Table, Vocabulary, known, says, thing_in
from panelwright.tools.language.words import WORD, content, first, hits, listed, past_forms

_MANY = re.compile(f"[^su]s$|^(?:{'|'.join(lexicon.CROWDS)})$")
_PLAIN_VERBS = listed("find nod shake make put open drop throw catch pick knock wake try start get lose blow")
"""They draw as standing, but a writer that is denied them reaches for a worse word that begins alike."""
_OPENERS = listed("Suddenly Finally Together One_day That_night")
_FEELINGS = listed("""happy proud grateful excited thrilled delighted sad upset confused worried lonely tired lost stuck
    trapped nervous bored shy surprised amazed scared afraid frightened startled angry grumpy frustrated""")
_PREPOSITION = re.compile("^(?:in|on|at|by|among) (?:an? |the )?")
_SPEECH = ", '[A-Z][A-Za-z ,']{1,60}[.!?]'"
_MOST_WORDS = 16


def _one_of(phrases: Iterable[str]) -> str:
    # `re.escape` also escapes spaces, which a schema's dialect refuses.
    return "(" + "|".join(re.sub(r"[\\.^$|?*+()[\]{}]", r"\\\g<0>", one) for one in dict.fromkeys(phrases)) + ")"


def _words(table: Table) -> list[str]:
    return [word for key, words in table.items() for word in (key, *words)]


def _own_words(idea: str) -> list[str]:
    return [word for word in WORD.findall(idea.lower()) if len(word) > 2 and content(word)]


def names_several(idea: str) -> bool:
    return any(_MANY.search(word) for word in _own_words(idea) if first(word, lexicon.SOMEONE))


def kinds(world: Vocabulary, idea: str) -> list[str]:
    """A drawable kind, or a noun of the idea that could be one character: no crowd, prop or place."""
    phrases = " ".join(re.findall(r"(?i)\b(?:an?|the|his|her|their)(?=((?: [\w-]+){1,3}))", idea))
    # The "big" of "a big sister" is no kind.
    phrases = re.sub(r"[\w-]+ (?=([\w-]+))", lambda word: "" if known(word[1], world.kinds) else word[0], phrases)
    own = [word for word in _own_words(phrases) if not (_MANY.search(word) or known(word, world.props | world.places))]
    # A kind that can strike no pose makes a poor lead, and so is never invented.
    lively = {
        kind: words
        for kind, words in world.kinds.items()
        if kind not in world.undressed or says(idea, kind, world.kinds)
    }
    return list(dict.fromkeys([*_words(lively), *world.roles, *own]))


def things(world: Vocabulary, idea: str) -> list[str]:
    """What the story may turn on: the idea's own props, or any for an idea that is only a theme."""
    own = [word for word in _own_words(idea) if thing_in(word, world.props)]
    return own or (["none"] if first(idea, lexicon.BEINGS) else list(world.props))


def outsiders(page: str, cast: dict[str, str]) -> list[str]:
    """People whom a page speaks of, and who are not there to be drawn."""
    people = [word for word in lexicon.SOMEONE if word not in lexicon.ANIMALS and word != "friend"]
    own = " ".join([*cast, *cast.values()])
    return [hit.phrase for hit in hits(QUOTED.sub(" ", page), people) if not first(own, [hit.phrase])]


def advice(world: Vocabulary) -> str:
    """The pattern only forbids. This gives the writer something to reach for."""
    verbs = dict.fromkeys([*(act.words[0] for act in world.acts.values()), "hold", "run", "jump", "wave", "point"])
    things = [
        *world.props,
        *dict.fromkeys(act.using for act in world.acts.values() if act.using not in ("", *world.props)),
    ]
    return f"Good for a picture: {', '.join(verbs)}\nThe only things that can be drawn: {', '.join(things)}"


def places_in(world: Vocabulary, text: str) -> list[str]:
    """Names that touch are one, as in "snowy woods", and a part of one is none, as the sea is of "under the sea"."""
    found: list[str] = []
    end = -1
    for start, name in hits(text, [_PREPOSITION.sub("", name) for name in _words(world.places)]):
        if start >= end:
            found.append(f"{found.pop()} {name}" if start == end else name)
            end = start + len(name.split())
    return found


def sentence_pattern(world: Vocabulary, idea: str, names: Collection[str]) -> str:
    """One sentence, in which named characters first do or feel something that can be drawn."""
    who, feelings = _one_of(names), [word for words in lexicon.MOODS.values() for word in words]
    acts = [word for act in world.acts.values() for word in act.words]
    verbs = [
        *_words(world.poses),
        *acts,
        *lexicon.HOLDING,
        *lexicon.SEEING,
        *_words(world.stand_ins),
        *_PLAIN_VERBS,
        *feelings,
        *_own_words(idea),
    ]
    deed = f"({_one_of(form for verb in verbs for form in past_forms(verb))}|(was|were|felt) {_one_of(_FEELINGS)})"
    word = f"({who}|[A-Za-z-]{{1,20}})('[a-z]{{0,2}})?"
    others = f"|, {who},? and {who}" * (len(names) > 2) + f"| and {who}" * (len(names) > 1)
    subject = f"{who}(, the [a-z]{{2,12}}( [a-z]{{2,12}}){{0,3}},{others})?"
    return f"^({_one_of(_OPENERS)}, )?{subject} {deed}(,? {word}){{0,{_MOST_WORDS}}}([.!]|{_SPEECH})$"


def settle_places(world: Vocabulary, idea: str, pages: Sequence[tuple[str, str]]) -> list[str]:
    """The place of each page, from its text and the writer's place for it.

    If the idea names places, a story may open elsewhere, but then leaves them only where a page says so. A place that
    the world has no name for, such as a bush, is taken for a part of the last one.
    """

    def drawn(name: str) -> str:
        return known(name, world.places) or name

    own = {drawn(name): name for name in places_in(world, idea)}
    settled: list[str] = []
    for text, place in pages:
        said = [drawn(name) for name in places_in(world, text)]
        if not known(place, world.places) or (own and drawn(place) not in (*own, *said)):
            place = next((own[one] for one in said if one in own), settled[-1] if settled else place)
        # One name for one place, or it would be drawn twice.
        settled.append(next(name for name in (*settled, place) if drawn(name) == drawn(place)))
    if own and own.keys().isdisjoint(map(drawn, settled)):
        return [list(own.values())[-1]] * len(pages)
    return settled
