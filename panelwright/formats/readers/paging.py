"""Divides prose into pages of about one length, at the best places to turn. No word is changed or lost."""

import bisect
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.formats.layout.breaks import units
from panelwright.tools.language.sentences import QUOTED, reading_length, sentences

LONG_SENTENCE = 500


class Turn(float, Enum):
    """What it costs to turn the page here, as a share of a page's length."""

    ASKED = -0.45
    """A rule."""
    HINTED = -0.25
    """A heading, or the place of an illustration."""
    PARAGRAPH = 0
    SENTENCE = 0.45
    IN_SPEECH = 0.8
    IN_SENTENCE = 1.2
    AFTER_HEADING = 4


@dataclass(frozen=True)
class Passage:
    text: str
    before: Turn = Turn.PARAGRAPH


def _sentences(paragraph: Passage) -> Iterator[Passage]:
    text, start = paragraph.text + "\n", 0
    quoted = {place for quote in QUOTED.finditer(text) for place in range(quote.start() + 1, quote.end())}
    for sentence in sentences(text):
        turn = Turn.IN_SPEECH if start in quoted else Turn.SENTENCE if start else paragraph.before
        for piece in units(sentence, LONG_SENTENCE) if len(sentence) > LONG_SENTENCE else [sentence]:
            yield Passage(piece, turn)
            turn = Turn.IN_SPEECH if re.search(r"[,;:\uff0c]\s*$", piece) else Turn.IN_SENTENCE
        start += len(sentence)


def _usual_count(pieces: Sequence[Passage]) -> int:
    """A page for each paragraph of a short story, and for every 50 to 70 words of a longer one."""
    length = sum(reading_length(piece.text) for piece in pieces)
    paragraphs = sum(piece.before <= Turn.PARAGRAPH for piece in pieces)
    fewest = max(length / 400, min(6, length / 60) if paragraphs < 3 else 1)
    return min(math.ceil(max(fewest, min(paragraphs, max(12, length / 300)))), len(pieces), limits.PANELS)


def _turns(pieces: Sequence[Passage], count: int) -> Iterator[int]:
    ends = list(itertools.accumulate((len(piece.text) for piece in pieces), initial=0))
    start = 0
    for left in range(count - 1, 0, -1):
        share = (ends[-1] - ends[start]) / (left + 1)
        last = min(len(pieces) - left, bisect.bisect_right(ends, ends[start] + limits.TEXT) - 1)
        first = min(last, max(start + 1, bisect.bisect_left(ends, ends[-1] - 0.8 * left * limits.TEXT)))
        costs = {n: pieces[n].before + abs((ends[n] - ends[start]) / share - 1) for n in range(first, last + 1)}
        yield (start := min(costs, key=costs.__getitem__))


def _cut(pieces: Sequence[Passage], turns: Sequence[int]) -> list[str]:
    spans = itertools.pairwise([0, *turns, len(pieces)])
    return ["".join(piece.text for piece in pieces[start:end]).strip() for start, end in spans]


def paginate(paragraphs: Sequence[Passage], count: int | None, name: object) -> list[str]:
    pieces = [piece for paragraph in paragraphs for piece in _sentences(paragraph)]
    if not pieces:
        return []
    # The author's own pages stand, unless they are chapters or another number was asked for.
    for kind in (Turn.ASKED, Turn.HINTED, Turn.PARAGRAPH):
        own = _cut(pieces, [place for place, piece in enumerate(pieces) if place and piece.before <= kind])
        plain = kind is Turn.ASKED and count is None and len(own) > 2 and max(map(len, own)) <= 800
        if (plain or len(own) == (count or _usual_count(pieces))) and max(map(len, own)) <= limits.TEXT:
            return own
    count = count or _usual_count(pieces)
    if count > len(pieces):
        raise Mistake(f"{name} has {len(pieces)} sentences, which cannot fill {count} pages. Ask for fewer.")
    if max(map(len, pages := _cut(pieces, list(_turns(pieces, count))))) > limits.TEXT:
        cure = "Ask for more with --panels" if count < limits.PANELS else "Divide the story"
        raise Mistake(f"{name} does not fit on {count} pages of at most {limits.TEXT} characters. {cure}.")
    return pages
