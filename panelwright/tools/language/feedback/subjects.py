"""Marks the spans that name a character or a prop."""

import re

from panelwright.tools.language import lexicon
from panelwright.tools.language.feedback.english import table, words
from panelwright.tools.language.feedback.marking import Meaning, mark_phrases
from panelwright.tools.language.feedback.request import Understand
from panelwright.tools.language.feedback.tokens import Token, Tokens, backwards, find, merged, of_kind
from panelwright.tools.language.looks import is_person, person_kind
from panelwright.tools.language.words import FUNCTION_WORDS, content, listed, stem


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


def mark_kinds(tokens: Tokens, story: Understand) -> Tokens:
    """Marks "the girl" and "the brown dog". "A dog" is a new one, but remembers whom else it could mean."""
    kinds = {who: _kinds(who, story) for who in story.members}
    several = {noun: ("BEING", "") for own, loose in kinds.values() for noun in own | loose if " " in noun}
    tokens = mark_phrases(tokens, several)
    worn = {stem(word) for look in story.looks.values() for trait in look.traits for word in trait.item.split()}
    for index in range(len(tokens) - 1, -1, -1):
        token = tokens[index]
        forms = {token.word, token.word.removesuffix("s"), token.word.removesuffix("es"), stem(token.word)}
        ids = tuple(who for who in kinds if forms & kinds[who][0]) or tuple(
            who for who in kinds if forms & kinds[who][1]
        )
        after = tokens[index + 1 :]
        if token.word == "one" and find("^(with|in|wear) [<article>] [COLOUR] WEAR", after):
            ids = tuple(member.id for member in story.cast)
        if token.word == "one" and find("the COLOUR$", tokens[:index]) and not of_kind(tokens[:index], "WEAR"):
            ids = tuple(
                m.id
                for m in story.cast
                if (coat := story.look(m.id).trait("coat")) and coat.colour == tokens[index - 1].value
            )
        if token.word == "character" and find("^(sheet|design|model|look)", after):
            continue
        if not ids or token.kind not in ("", "BEING", "WEAR") or (token.kind == "WEAR" and stem(token.word) in worn):
            continue
        token.ids = ids
        lead = find(
            "(?P<article><article>|both|<owning>|PRON) (?P<how>{COLOUR|<size>|two|other} ((?!<not_a_sort>|<preposition> |<verb> )[a-z]+(?<=[a-z])(?<!ing) )?)X$",
            [*tokens[:index], Token("", "", "X")],
        )
        if lead and lead.groups["article"][0].word in ("a", "an", "some", "another"):
            continue
        if lead and lead.groups["article"][0].word == "my" and not any(forms & kinds[who][0] for who in ids):
            continue
        described = (
            lead.groups["how"] if lead and (lead.tokens[0].kind != "PRON" or of_kind(lead.tokens, "COLOUR")) else []
        )
        start = index - len(described)
        detail = find("^(with|in|wear) [<article>] [COLOUR] WEAR", after)
        fitting = _narrowed(ids, described + (detail.tokens if detail else []), story)
        end = index + 1 + (detail.end if detail and fitting and len(ids) > 1 else 0)
        who = merged(tokens[start:end], "WHO")
        who.ids = fitting or ids
        plural = token.word == "children" or (
            token.word != "one" and not any(token.word in own | loose for own, loose in kinds.values())
        )
        owns = plural and token.word.endswith("s") and bool(find("^[COLOUR] (WEAR|name)", after))
        if len(who.ids) > 1 and (
            not plural or (owns and not find("WEAR", [t for t in after[:2] if t.word.endswith("s")]))
        ):
            who.doubt = which(who.ids, story)
        elif of_kind(described, "COLOUR") and not fitting and story.look(ids[0]).trait("coat"):
            who.doubt = nobody(who.text, story)
        tokens[start:end] = [who, *[Token("", "", "'s")] * owns]
        if start < index:
            return mark_kinds(tokens, story)
    for found in backwards("(the|our) WHO|WHO the WHO", tokens):
        named = of_kind(found.tokens, "WHO")
        if len(named) == 1 or set(named[0].ids) <= set(named[1].ids):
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
    kinds = {who: person_kind(story.look(who).noun) or person_kind(story.members[who].category) for who in cast}
    recent = tuple(who for who in lately if who in cast and kinds[who] not in other)
    return recent or tuple(who for who in cast if kinds[who] in own) or (cast if len(cast) == 1 else ())
