"""Which panels or scenes a sentence means."""

import re

from panelwright.tools.language.words import listed

_CARDINALS = listed("one two three four five six seven eight nine ten eleven twelve")
_ORDINALS = listed("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
_NUMBER = rf"(?:\d{{1,9}}|{'|'.join(_CARDINALS)})"
PANEL = "(?:panel|page|picture|frame|shot|image)"


def _value(word: str, count: int) -> int:
    named = {name: n for names in (_CARDINALS, _ORDINALS) for n, name in enumerate(names, 1)}
    return (named | {"last": count, "final": count, "opening": 1}).get(word.lower()) or int(re.sub(r"\D", "", word))


def numbered(text: str, noun: str, count: int) -> tuple[tuple[int, ...], str]:
    """The numbers meant, which may lie outside 1..count, and the text without the words that gave them."""
    ordinal = rf"(?:\d{{1,9}}(?:st|nd|rd|th)|last|final|opening|{'|'.join(_ORDINALS)})"
    pattern = re.compile(
        rf"\b(?:(?P<lead>in|on|for|of|from|after|until|before|starting (?:at|from|in|with)) )?"
        rf"(?:{noun}s? #?(?P<list>{_NUMBER}(?:(?: ?[-\u2013,&] ?|,? (?:and|to|through) )(?:{noun} )?{_NUMBER})*)"
        rf"|(?:the )?(?P<ordinal>{ordinal})(?: (?P<several>{_NUMBER}))? {noun}s?)\b"
        r"(?P<onward> on(?:wards?)?\b(?! the))?",
        re.IGNORECASE,
    )
    numbers: list[int] = []
    for match in pattern.finditer(text):
        if match["ordinal"]:
            start, several = _value(match["ordinal"], count), min(count + 1, _value(match["several"] or "1", count))
            own = list(range(start - several + 1, start + 1) if start == count else range(start, start + several))
        else:
            own = []
            for dash, word in re.findall(rf"(-|\u2013|to|through)? ?(?:{noun} )?\b({_NUMBER})\b", match["list"], re.I):
                end = min(_value(word, count), count + 1) if dash else _value(word, count)
                own += range(own[-1] + 1, end + 1) if dash and own else [end]
        lead = (match["lead"] or "").lower()
        if len(own) == 1 and own[0] <= count:
            if match["onward"] or lead.startswith(("from", "starting", "after")):
                own = list(range(own[0] + (lead == "after"), count + 1)) or [count + 1]
            elif lead in ("until", "before"):
                own = list(range(1, own[0] + (lead == "until"))) or [0]
        numbers += own
    return tuple(sorted(set(numbers))), pattern.sub(" ", text)
