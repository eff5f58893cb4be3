"""Finds a text's characters. Code gathers the names and what is said of each, so no question grows with the story."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import regex

from panelwright import limits
from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon, looks
from panelwright.tools.language.ask import Reply, Text, ask, line
from panelwright.tools.language.question import Task
from panelwright.tools.language.rewording import with_article
from panelwright.tools.language.sentences import QUOTED, sentences
from panelwright.tools.language.words import FUNCTION_WORDS, WORD, first, hits, listed, stem
from panelwright.values import Value

MOST_FOUND = 12
EVIDENCE = 500
KIND = Task(
    "Say what someone or something in a story is, in one word.",
    (
        ("Story: Three little ducks lived by a pond. Dab was the smallest.\nWhat is Dab?", {"kind": "duck"}),
        ("Story: Nia packed her school bag. Her mother took her to Lisbon.\nWhat is Lisbon?", {"kind": "place"}),
        ("Story: Nia packed her school bag. Her mother took her to Lisbon.\nWhat is Nia?", {"kind": "girl"}),
        ("Story: On Friday, Otto stroked his beard and lit his pipe.\nWhat is Otto?", {"kind": "man"}),
        ("Story: On Friday, Otto stroked his beard and lit his pipe.\nWhat is Friday?", {"kind": "thing"}),
        ("Story: Pepper barked at the postman and wagged her tail.\nWhat is Pepper?", {"kind": "dog"}),
    ),
)  # fmt: skip
_KINDS = [*lexicon.BEINGS, *lexicon.ANY_CHILD, *lexicon.ANY_ADULT]
_TITLES = {"mr": "man", "sir": "man", "mrs": "woman", "ms": "woman", "miss": "woman", "dr": "person", "guy": "man"}
_KIN = listed("mother father mum mom dad mama papa grandma grandpa granny sister brother")
_CAPITAL = r"\p{Lu}\p{L}+(?:-\p{L}+)*"
_NAME = regex.compile(rf"(?<![\w-]|\w['\u2019])(?:(?i:Mrs?|Ms|Dr)\.? )?{_CAPITAL}(?: {_CAPITAL}){{0,2}}")
_NO_NAMES = FUNCTION_WORDS | set(
    listed("""once oh ah yes well please hello look come let stop first next last soon later today tonight meanwhile
    perhaps every everyone everybody nobody someone nothing something end chapter super title many two three four five
    monday tuesday wednesday thursday friday saturday sunday christmas easter english french""")
)
_DOES = {stem(verb) for verb in (*lexicon.ANIMATE_VERBS, *listed("said ask whisper shout think want love live went"))}


class Kind(Reply):
    kind: Annotated[Text, line(20)]


class Role(Value):
    name: str
    category: str = ""
    description: str = ""


class FindCast(Value):
    pages: tuple[str, ...]
    known: tuple[Role, ...]
    """Any without a category is given one."""
    seek: bool
    """Whether to look for others."""
    seed: int


class Cast(Value):
    roles: tuple[Role, ...]
    """The known ones first, in their order."""


def _folded(name: str) -> set[str]:
    return set(re.sub(r"[-.]", "", name.casefold()).split())


def _pattern(name: str) -> str:
    return rf"(?<!\w)(?i:{re.escape(name).replace(re.escape('-'), '-?')})(?!\w)"


def _names(told: Sequence[str]) -> Counter[str]:
    """Capitalised words, less those that only open a sentence. Each is counted under its fullest spelling."""
    lower = {word for sentence in told for word in WORD.findall(sentence) if word.islower()}
    seen, sure = Counter[str](), set[str]()
    for sentence in told:
        for match in _NAME.finditer(sentence):
            words, opens = match[0].split(), not re.search(r"[\w,;] $", sentence[: match.start()])
            while words and (words[0].lower() in _NO_NAMES or (opens and words[1:] and words[0].lower() in lower)):
                words, opens = words[1:], False
            name, after = " ".join(words), WORD.findall(sentence[match.end() :])[:1]
            if name and not sentence.isupper():
                name = name.title() if name.isupper() else name
                seen[name] += 1
                acts = bool(after and (stem(after[0]) in _DOES or after[0] == "and")) and not name.endswith("ly")
                if len(words) > 1 or (name.lower() not in lower and (acts or not opens or seen[name] > 1)):
                    sure.add(name)
    found = Counter[str]()
    for name in sorted((name for name in seen if name in sure), key=lambda name: (-len(_folded(name)), -seen[name]))[
        :200
    ]:
        fuller = [other for other in found if _folded(name) <= _folded(other)]
        found[fuller[0] if fuller else name] += seen[name]
    return found


def _introduction(name: str, told: Sequence[str]) -> tuple[str, str] | None:
    """The kind and the description, from such as "Mina, a girl in red, ..." or "an old fox called Fen"."""
    called = _pattern(name)
    forms = (
        rf"{called}(?: \([^()]*\))?(?:,| \(| was| is) ?((?i:an?|the|her|his|their) [^,.;:()!?]+)",
        rf"{called} (the \w+(?: \w+)?)",
        rf"\b((?i:an?|the|her|his|their) (?:[\w-]+ ){{0,3}}[\w-]+),? (?:named |called )?{called}",
    )
    for said in (said for sentence in told[:6] for form in forms if (said := re.search(form, sentence))):
        words = re.split(r" (?:who|that|which|and \w+ed|\w+ed (?:to|in|at|on|up))\b", said[1])[0]
        naming = re.split(r" (?:with|in|wearing|of|from)\b", re.sub(" (?:named|called)$", "", words))[0]
        if (found := hits(naming, _KINDS)) and stem(found[-1].phrase.split()[-1]) in map(stem, naming.split()[-2:]):
            looks_like = re.sub(r"(?i)^(?:an?|the|her|his|their) | (?:named|called)$", "", words)
            return found[-1].phrase, with_article(looks_like)
    return None


def _kind(bench: Bench, role: Role, told: Sequence[str], seed: int) -> Role:
    about = [sentence for sentence in told if re.search(_pattern(role.name), sentence)]
    if not role.description and (introduced := _introduction(role.name, about)):
        return role.but(category=introduced[0], description=introduced[1])
    named = hits(role.name, _KINDS)[-1:]
    kind = first(looks.head_noun(role.description), _KINDS) or (named[0].phrase if named else None)
    kind = kind or _TITLES.get(role.name.split()[0].lower().rstrip("."))
    if not kind:
        # The opening often says what a whole family is, and the sentence after a name what "he" or "she" is like.
        start = told.index(about[0]) if about else 0
        evidence = dict.fromkeys([*told[:1], *told[start : start + 2], *about[1:3]])
        story = role.description[:EVIDENCE] or " ".join(sentence.strip()[: EVIDENCE // 3] for sentence in evidence)
        answer = ask(bench, "reader", KIND, f"Story: {story}\nWhat is {role.name}?", Kind, seed).kind.lower()
        kind = first(answer, _KINDS) or answer
    return role.but(category=kind, description=role.description or with_article(kind))


def _unnamed(told: Sequence[str], cast: Sequence[Role]) -> list[Role]:
    """Such as "the white cat", if it comes more than once or the story has hardly anyone else."""
    beings = "|".join(map(re.escape, lexicon.BEINGS))
    seen, words = Counter[str](), dict[str, str]()
    for sentence in (QUOTED.sub("", sentence) for sentence in told):
        for said in re.finditer(
            rf"(?i)\b(?:an?|the|her|his|their) ((?:[a-z-]+ ){{0,2}}?({beings}))(?![\w-])", sentence
        ):
            if FUNCTION_WORDS.isdisjoint(said[1].lower().split()):
                seen[said[2].lower()] += 1
                words[said[2].lower()] = max(words.get(said[2].lower(), ""), said[1].lower(), key=len)
    taken = " ".join(f"{role.name} {role.category}" for role in cast)
    kinds = [kind for kind, count in seen.most_common() if (count > 1 or len(cast) < 2) and not first(taken, [kind])]
    return [Role(name=kind.title(), category=kind, description=with_article(words[kind])) for kind in kinds[:4]]


def find_cast(bench: Bench, request: FindCast) -> Cast:
    """Says what each known character is, and finds the others: those named most often first."""
    told = [sentence for page in request.pages for sentence in sentences(page)]
    cast = [role if role.category else _kind(bench, role, told, request.seed) for role in request.known]
    room, names = min(limits.CAST, max(MOST_FOUND, len(cast) + 4)), _names(told) if request.seek else Counter()
    for name, count in names.most_common(2 * MOST_FOUND):
        known = any(_folded(name) <= _folded(role.name) or _folded(role.name) <= _folded(name) for role in cast)
        if not known and len(cast) < room and (count > 1 or len(cast) < 4):
            role = _kind(bench, Role(name=name), told, request.seed)
            acts = (re.search(_pattern(name) + r" (\w+)", sentence) for sentence in told)
            alive = role.category not in ("place", "thing") and any(one and stem(one[1]) in _DOES for one in acts)
            cast += [role] * (alive or role.category in _KINDS)
    cast += _unnamed(told, cast)[: room - len(cast)] if request.seek else []
    # In a story of rabbits, Mother is a rabbit.
    if cast and first(kind := cast[0].category, lexicon.ANIMALS):
        kin = [role for role in cast[len(request.known) :] if role.name.lower() in _KIN]
        cast = [role.but(category=kind, description=with_article(kind)) if role in kin else role for role in cast]
    return Cast(roles=tuple(cast))
