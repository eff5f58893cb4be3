"""Which words of a character's clause say what that character does."""

import re
from collections.abc import Iterable

from panelwright.tools.language.words import FUNCTION_WORDS, WORD, Hit, hits, listed

DETERMINERS = listed("a an the his her its their")
_BEFORE_A_VERB = re.compile(r"|and|then|to|is|are|was|were|they|she|he|\w+ly")
_A_VERB = re.compile(r"\w*[aeiou]\w*(?:ed|ing)")
_ANOTHER_SUBJECT = re.compile(
    rf"(?:,|\b(?:as|when|while|because|that|until|where|but|and)) (?:{'|'.join(DETERMINERS)}|it|everyone)\b"
)
_DONE_AS_A_NOUN = re.compile(r"\b(?:takes?|took|taking|has|had|having|for) an? (?:\w+ )?$")


def as_verbs(words: str, verbs: Iterable[str]) -> list[Hit]:
    """Those that are surely done. "The water" waters nothing, and "her hand" hands nothing over."""
    told = ["", *WORD.findall(words.lower())]
    return [
        hit
        for hit in hits(words, verbs)
        if _BEFORE_A_VERB.fullmatch(told[hit.start])
        or (_A_VERB.fullmatch(told[hit.start + 1]) and told[hit.start] not in DETERMINERS)
    ]


def object_of(words: str, verb: Hit) -> str:
    """The noun phrase that follows it directly, or nothing."""
    after = WORD.findall(words.lower())[verb.start + len(verb.phrase.split()) :]
    if not after or after[0] not in DETERMINERS:
        return ""
    return " ".join(after[: next((at for at, word in enumerate(after) if at and word in FUNCTION_WORDS), len(after))])


def own_part(words: str) -> str:
    """Up to where something else takes over: whoever gasps as a kite flies off is not flying."""
    return _ANOTHER_SUBJECT.split(words, maxsplit=1)[0]


def doings(words: str) -> str:
    """The own part with its things left out, so that nobody runs for a racing heart or heads off for a shaken head."""

    def left_out(thing: re.Match[str]) -> str:
        return thing[0] if _DONE_AS_A_NOUN.search(f"{thing.string[: thing.start()]}{thing[1]} ") else thing[1]

    noun = rf" (?!(?:{'|'.join(FUNCTION_WORDS)})\b)[\w-]+"
    return re.sub(rf"\b({'|'.join(DETERMINERS)})(?:{noun}){{1,2}}", left_out, own_part(words))
