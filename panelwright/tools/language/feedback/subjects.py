"""Marks the spans that name a character or a prop."""

import re

from panelwright.tools.language import lexicon
from panelwright.tools.language.feedback.english import table, words
from panelwright.tools.language.feedback.marking import Meaning, mark_phrases
from panelwright.tools.language.feedback.request import Understand
from panelwright.tools.language.feedback.tokens import Token, Tokens, backwards, find, merged, of_kind, plain
from panelwright.tools.language.looks import is_person, person_kind
from panelwright.tools.language.words import FUNCTION_WORDS, content, listed, stem
from panelwright.values import Trait

_FORMS = {"he": "he|him|his", "she": "she|her"}
Kinds = dict[str, tuple[set[str], set[str]]]


def which(ids: tuple[str, ...], story: Understand) -> str:
    names = [story.members[one].name for one in ids]
    return f"Do you mean {', '.join(names[:-1])} or {names[-1]}?" if len(names) > 1 else f"Do you mean {names[0]}?"


def nobody(name: str, story: Understand) -> str:
    return f'Whom do you mean by "{name}"? The story has {", ".join(member.name for member in story.members.values())}.'


def _parts(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.lower())


def mark_names(tokens: Tokens, story: Understand) -> Tokens:
    """Comes before all other marking, as a character may be called Ruby or Sunny."""
    names: dict[str, Meaning] = {}
    shared = [word for member in story.cast for word in _parts(member.name)]
    ordinary = FUNCTION_WORDS | words("titles") | {word for m in story.members.values() for word in _parts(m.category)}
    for member in story.cast:
        parts = _parts(member.name)
        own = [word for word in parts if shared.count(word) == 1 and word not in ordinary and len(word) > 2]
        if [word for word in parts if word != "the"] != _parts(member.category):
            names |= {alias + end: ("WHO", member.id) for alias in (" ".join(parts), *own) for end in ("s", "")}
    marked = mark_phrases(tokens, names)
    for found in backwards("[<titles>] WHO", marked):
        token = found.tokens[-1]
        before, after = marked[max(0, found.start - 1)], marked[found.end : found.end + 1]
        everyday = token.word in (*lexicon.COLOURS, *lexicon.SHADES, *lexicon.ANIMALS, *words("also_names"))
        # Not the name, as in "a ginger cat", or "make Violet's dress violet".
        is_echo = any(other.value == token.value for other in marked[: found.start])
        if (
            everyday
            and token.raw.islower()
            and (
                before.word in ("a", "an")
                or is_echo
                or (before.kind == "WHO" and found.start)
                or any(t.word in words("hues") for t in after)
            )
        ):
            token.kind = token.value = ""
            continue
        who = merged(found.tokens, "WHO")
        who.ids = (token.value,)
        owns = token.word.endswith("s") and token.word[:-1] in names
        marked[found.start : found.end] = [who, *[Token("", "", "'s")] * owns]
    return marked


def _kinds(who: str, story: Understand) -> tuple[set[str], set[str]]:
    """What a member is called outright, and what else it might be called."""
    member = story.members[who]
    own = {" ".join(_parts(noun)) for noun in (member.category, story.look(who).noun)}
    if member in story.props:
        own.add(" ".join(word for word in _parts(member.name) if word != "the"))
    own |= {noun.split()[-1] for noun in own if noun}
    loose = {word for word in _parts(member.name) if word not in FUNCTION_WORDS and member in story.cast}
    loose |= {kind for noun in own if (kind := person_kind(noun))}
    loose |= {word for row in table("kinds")["alike"] if (own | loose) & set(listed(row)) for word in listed(row)}
    loose |= {word for word, row in table("kinds")["wider"].items() if (own | loose) & set(listed(row))}
    if member in story.cast:
        loose |= {"character", "person" if is_person(story.look(who).noun) else "animal"}
    return own - {""}, loose


def _narrowed(ids: tuple[str, ...], described: Tokens, story: Understand) -> tuple[str, ...]:
    """Those whose look best fits words such as "brown" or "in the red dress"."""
    said = content(" ".join(f"{token.value} {table('plain_names').get(token.word, token.word)}" for token in described))

    def fit(who: str) -> int:
        look = story.look(who)
        return len(
            said & content(" ".join([story.members[who].name, look.noun, *(f"{t} {t.part}" for t in look.traits)]))
        )

    best = max(map(fit, ids))
    return tuple(who for who in ids if fit(who) == best) if best else ()


def _candidates(tokens: Tokens, index: int, story: Understand, kinds: Kinds) -> tuple[str, ...]:
    """Whom the word at `index` could name."""
    token, before, after = tokens[index], tokens[:index], tokens[index + 1 :]
    if token.word == "one":
        if find("the COLOUR$", before) and not of_kind(before, "WEAR"):
            coat = Trait(part="coat", colour=before[-1].value)
            return tuple(member.id for member in story.cast if story.look(member.id).trait("coat") == coat)
        return tuple(member.id for member in story.cast) if find("<wearing>", after) else ()
    worn = {stem(word) for look in story.looks.values() for trait in look.traits for word in trait.item.split()}
    if token.kind not in ("", "BEING", "WEAR") or (token.kind == "WEAR" and stem(token.word) in worn):
        return ()
    if find("^character (sheet|design|model|look)", tokens[index:]):
        return ()
    forms = {token.word, token.word.removesuffix("s"), token.word.removesuffix("es"), stem(token.word)}
    outright = tuple(who for who, (own, _) in kinds.items() if forms & own)
    # "My son" is the user's.
    return outright or tuple(who for who, (_, loose) in kinds.items() if forms & loose and not find("my$", before))


def _mark_kind(tokens: Tokens, index: int, story: Understand, kinds: Kinds) -> int:
    """Marks the phrase around the word at `index`, and returns where it starts."""
    token, after = tokens[index], tokens[index + 1 :]
    lead = find("<before_a_kind>", [*tokens[:index], plain("X")])
    is_new = lead and lead.tokens[0].word in ("a", "an", "some", "another")
    # "There is a kite" and "a kite is dull" speak of the one in the story.
    is_present = lead and (
        find("(there is|is there)$", tokens[: lead.start]) or (not lead.start and find("^(is|should|need|must)", after))
    )
    if is_new and not is_present:
        return index
    described = lead.groups["how"] if lead and (lead.tokens[0].kind != "PRON" or find("COLOUR", lead.tokens)) else []
    detail = found.tokens if (found := find("<wearing>", after)) else []
    # "Both monkeys in yellow vests" says what they are to wear, and not which they are.
    detail = (
        []
        if token.word.endswith(("s", "children")) and token.word not in {w for own, _ in kinds.values() for w in own}
        else detail
    )
    fitting = _narrowed(token.ids, described + detail, story)
    start, end = index - len(described), index + 1 + (len(detail) if fitting and len(token.ids) > 1 else 0)
    who = merged(tokens[start:end], "WHO")
    who.ids = fitting or token.ids
    is_listed = token.word == "one" or any(token.word in own | loose for own, loose in kinds.values())
    # "The dogs collar" lacks an apostrophe, and is one dog's.
    owned = find("^[COLOUR] (WEAR|name)", after) if not is_listed and token.word.endswith("s") else None
    is_plural = (not is_listed or token.word == "children") and (not owned or owned.tokens[-1].word.endswith("s"))
    if len(who.ids) > 1 and not is_plural:
        who.doubt = which(who.ids, story)
    elif of_kind(described, "COLOUR") and not fitting and story.look(who.ids[0]).trait("coat"):
        who.doubt = nobody(who.text, story)
    tokens[start:end] = [who, Token("", "", "'s")] if owned else [who]
    return start


def mark_kinds(tokens: Tokens, story: Understand) -> Tokens:
    """Marks "the girl" and "the brown dog". "A dog" is a new one, but remembers whom else it could mean."""
    kinds = {who: _kinds(who, story) for who in story.members}
    phrases = {noun: ("BEING", "") for own, loose in kinds.values() for noun in own | loose if " " in noun}
    tokens = mark_phrases(tokens, phrases)
    index = len(tokens)
    while (index := index - 1) >= 0:
        if ids := _candidates(tokens, index, story, kinds):
            tokens[index].ids = ids
            index = _mark_kind(tokens, index, story, kinds)
    for found in backwards("(the|our) WHO|WHO the WHO", tokens):
        named = of_kind(found.tokens, "WHO")
        if set(named[0].ids) <= set(named[-1].ids):
            who = merged(found.tokens, "WHO")
            who.ids, who.doubt = named[0].ids, named[0].doubt
            tokens[found.start : found.end] = [who]
    return tokens


def meant_by(pronoun: str, story: Understand, lately: tuple[str, ...]) -> tuple[str, ...]:
    """Everyone whom a pronoun could stand for, given who was spoken of `lately`."""
    cast = tuple(member.id for member in story.cast)
    if pronoun in ("they", "both", "all"):
        return lately if len(lately) > 1 and pronoun != "all" else cast
    own, other = ("girl", "woman", "grandma"), ("boy", "man", "grandpa")
    if pronoun == "he":
        own, other = other, own
    nouns = {who: {story.look(who).noun, story.members[who].category} - words("either_sex") for who in cast}
    kinds = {who: next(filter(None, map(person_kind, sorted(nouns[who]))), None) for who in cast}
    recent = tuple(who for who in lately if who in cast and kinds[who] not in other)
    # Failing those, "she" is the one pirate or doctor, or else the one animal if the story speaks of it so.
    others = tuple(who for who in cast if kinds[who] not in other)
    people = tuple(who for who in others if is_person(story.look(who).noun))
    is_told = len(cast) == 1 or any(re.search(rf"(?i)\b({_FORMS[pronoun]})\b", page.text) for page in story.pages)
    return recent or tuple(who for who in cast if kinds[who] in own) or people or others * is_told
