"""How long each shot is held: as its shot list says, or as long as its words take to read."""

import math
from dataclasses import dataclass

from panelwright.formats.layout.breaks import units
from panelwright.formats.shots import Shot
from panelwright.tools.language.sentences import reading_length, sentences

RATE = 24
LETTERS_A_SECOND = 15
SUBTITLE_LETTERS = 84
"""Two lines of 42."""
SHORTEST_CUE, SHORTEST_SHOT = 1.5, 2.5


@dataclass(frozen=True)
class Cue:
    text: str
    frames: int


def _pieces(sentence: str) -> list[str]:
    """Of about one length, so that no word is left to flash up alone."""
    share = reading_length(sentence) / math.ceil(reading_length(sentence) / SUBTITLE_LETTERS)
    pieces = [""]
    for unit in units(sentence, longest=SUBTITLE_LETTERS // 3):
        pieces += [""] * (reading_length(pieces[-1]) >= share)
        pieces[-1] += unit
    return pieces


def _subtitles(text: str) -> list[str]:
    found: list[str] = []
    for piece in (piece for sentence in sentences(text) for piece in _pieces(sentence)):
        if found and reading_length(found[-1] + piece) <= SUBTITLE_LETTERS:
            found[-1] += piece
        else:
            found.append(piece)
    return [text.strip() for text in found]


def cues(shot: Shot) -> list[Cue]:
    """There is at least one, and together they fill the shot."""
    said = (f"{one.name}: {one.words}" if one.name else one.words for one in shot.speech)
    texts = [text for words in said for text in _subtitles(words)] or [""]
    seconds = [max(SHORTEST_CUE, 0.5 + reading_length(text) / LETTERS_A_SECOND) for text in texts]
    total = (shot.panel.script and shot.panel.script.seconds) or max(SHORTEST_SHOT, sum(seconds))
    ends = [round(RATE * total * sum(seconds[:count]) / sum(seconds)) for count in range(len(texts) + 1)]
    return [Cue(text, max(1, end - start)) for text, start, end in zip(texts, ends, ends[1:], strict=False)]


def frames(shot: Shot) -> int:
    return sum(cue.frames for cue in cues(shot))
