"""Where sentences and quotations begin and end, in any script."""

import unicodedata
from itertools import pairwise

import regex

QUOTED = regex.compile(
    r"\"[^\"\n]{1,600}\"|\u201c[^\u201c\u201d\n]{1,600}\u201d|\u201e[^\u201c\n]{1,600}\u201c|\u00ab[^\u00bb\n]{1,600}\u00bb"
    r"|\u300c[^\u300d\n]{1,600}\u300d"
    # A single mark is an apostrophe unless it stands clear of a word at both ends.
    r"|(?<!\w)['\u2018](?=\w)(?:(?! ['\u2018]\w).){1,600}?\p{P}['\u2019](?!\w)"
)
_CLOSERS = r"[\"'\u201c\u201d\u2019\u00bb\u300d\u300f)\]]*"
_END = regex.compile(
    rf"(?<!\b(?:Mrs?|Ms|Dr|St|Mme|Mlle|Sra?|Prof|Capt|\p{{Lu}}))[\p{{STerm}}\u2026]{{1,9}}+{_CLOSERS}\s++(?!\p{{Ll}}|\u00bb)"
    rf"|[\u3002\uff01\uff1f]++{_CLOSERS}\s*|\n\s*"
)


def sentences(text: str) -> list[str]:
    """Each keeps the space after it, so that together they are the text."""
    ends = [0, *(end.end() for end in _END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(ends) if start < end]


def passages(text: str, longest: int) -> list[str]:
    """Whole sentences, as many at a time as fit."""
    found = [""]
    for sentence in sentences(text):
        found += [""] * bool(found[-1] and len(found[-1] + sentence) > longest)
        found[-1] += sentence
    return [passage.strip() for passage in found]


def reading_length(text: str) -> float:
    """In letters, of which an ideograph is worth two and a half."""
    return len(text) if text.isascii() else sum(2.5 if unicodedata.east_asian_width(c) == "W" else 1 for c in text)
