"""Who a sentence names."""

import difflib
import re
from collections.abc import Sequence
from typing import NamedTuple

from panelwright.tools.language import lexicon
from panelwright.tools.language.looks import is_person
from panelwright.tools.language.words import FUNCTION_WORDS, WORD, first, listed, stem
from panelwright.values import Value

_TITLES = set(listed("the of dr mr mrs ms miss sir captain uncle aunt grandpa grandma little old king queen professor"))
_SHARED = listed("the of mr mrs ms miss dr")
_OPENING_WORDS = re.compile(
    r"\w{3,}(?:ing|ed)|\w{4,}ly|\w*(?:light|body)|(?:Every|Some|Any)one"
    r"|Crowd|Family|Group|People|Team|Class|Water|Wind|Rain|Snow|Smoke|Fire|Music|Shadow|Sun|Moon|Light|Later|Next"
)
"""Ordinary words that have a capital only because a sentence starts with them."""
_BEFORE_A_PERSON = re.compile(
    r"\b(?:and|with|while|as|meets?|meeting|met|hugs?|hugging|helps?|helping|follows?|following|greets?|greeting|chas\w+|"
    r"sees?|finds?|beside|behind|named|called|(?:wav|talk|look|point|smil|listen|speak|laugh|next)\w* (?:at|to)) $"
)
_BEFORE_A_SUBJECT = re.compile(r"(?:&|\b(?:and|while|as|but|with|when|because|that|so|until|then|where|how|if)) $")


class Member(Value):
    id: str
    name: str
    category: str


class Mention(NamedTuple):
    start: int
    end: int
    id: str


def _aliases(member: Member, cast: Sequence[Member]) -> str:
    """The name in any case; any word of it that is nobody else's; and "the girl", where there is only one."""
    others = [other for other in cast if other != member]
    taken = {word for other in others for word in WORD.findall(other.name)}
    words = [word for word in WORD.findall(member.name) if word not in taken and word.lower() not in _SHARED]
    name = " ".join(member.name.split())
    names = [re.escape(spelling) for spelling in (name, name.upper(), name.title())]
    names += [re.escape(word) for word in words if word[0].isupper()]
    if all(other.category.lower() != member.category.lower() for other in others):
        names.append(rf"(?i:(?:the|her|his|their) (?:\w+ )?{re.escape(member.category)})")
    return "|".join(names)


def mentions(text: str, cast: Sequence[Member], *, any_case: bool = False) -> list[Mention]:
    found = [
        Mention(*match.span(), member.id)
        for member in cast
        for match in re.finditer(rf"(?<![A-Za-z])(?:{_aliases(member, cast)})(?![A-Za-z])", text, re.I * any_case)
    ]
    return sorted(found)


def on_stage(text: str, cast: Sequence[Member]) -> list[str]:
    """In order of mention. "Robin on Mira's window" shows no Mira, but "Mira's face" does."""

    def only_owns(mention: Mention) -> bool:
        owned = re.match(r"['\u2019]s((?: \w+){1,3})", text[mention.end :])
        return bool(owned and not first(owned[1], lexicon.BODY_PARTS))

    found = mentions(text, cast)
    return list(dict.fromkeys(mention.id for mention in [m for m in found if not only_owns(m)] or found))


def clause(text: str, who: str, cast: Sequence[Member]) -> str:
    """The words that follow a name, up to the next subject. In "A and B run", both run."""
    found = mentions(text, cast)
    places = [index for index, mention in enumerate(found) if mention.id == who]
    if not places:
        return text
    own = min(places, key=lambda index: text[found[index].end :].startswith(("'s", "\u2019s")))
    opens = own == 0 or text[: found[own].start].rstrip().endswith((",", ".", ";"))
    start = found[own].end
    if not opens and not _BEFORE_A_SUBJECT.search(text[: found[own].start]):
        # In "Mia hugged Tom and ran", Tom does not run.
        return _trimmed(re.split(r",| (?:and|but|while|as|how|that|if)\b", text[start:])[0])
    for following in found[own + 1 :]:
        between = text[start : following.start]
        if re.fullmatch(r"[ ,]*(and|&)? ?", between) and opens:
            start = following.end
        elif re.search(r"(,|\.|\b(and|while|as|but|with)) $", between):
            return _trimmed(between)
    return _trimmed(text[start:])


def _trimmed(words: str) -> str:
    return re.sub(r"^['\u2019]s\b|\b(and|while|as|but|with) *$", "", words).strip(" ,.")


def strangers(text: str, cast: Sequence[Member]) -> list[str]:
    """Capitalised words that are used as a person's name, or misspell one, and belong to nobody in the cast."""
    known = {word.lower() for member in cast for word in WORD.findall(f"{member.name} {member.category}")}
    starts = {mention.start for mention in mentions(text, cast)}
    found = []
    for match in WORD.finditer(text):
        word, before, after = match[0], text[: match.start()], text[match.end() :]
        if (
            not word.istitle()
            or word.lower() in known | FUNCTION_WORDS | _TITLES
            or is_person(word)
            or first(word, lexicon.ANIMALS)
        ):
            continue
        if not re.search(r"[^\s.!?] *$", before) and _OPENING_WORDS.fullmatch(word):
            continue
        following = re.match(r" (\w+)", after)
        acts = bool(following and stem(following[1]) in map(stem, lexicon.ANIMATE_VERBS)) and word[-1] != "s"
        paired = after.startswith(" and ") and match.end() + len(" and ") in starts
        introduced = _BEFORE_A_PERSON.search(
            re.sub(r"(?i)\b(?:" + "|".join(_TITLES - {"the", "of"}) + r")\.? $", "", before)
        )
        misspelt = any(len(name) > 3 for name in difflib.get_close_matches(word.lower(), known, cutoff=0.8))
        if acts or paired or introduced or (misspelt and stem(word) not in map(stem, known)):
            found.append(word)
    return found
