"""Reads a story in plain text."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.formats.readers.paging import Passage, Turn, paginate
from panelwright.formats.readers.source import Plan, Source, one_line
from panelwright.memory.panels import Panel
from panelwright.tools.language.sentences import sentences

_RULE = re.compile(r"(?:[-*_=~#] ?){3,}|\f")
_ILLUSTRATION = re.compile(r"(?is)\[illustration[.:]?\s*(.*?)\]")
_CHAPTER = re.compile(r"(?i)(?:chapter|part) \w+\b.{0,60}")
_BYLINE = re.compile(r"(?:[Bb]y|BY) ([^\sa-z].{0,60}[^.!?,])")
_ENDED = regex.compile(r"[\p{Term}\u2026\u2014-][\p{Pe}\p{Quotation_Mark}]*$")
_UNSPACED = regex.compile(r"[\p{lb=ID}\p{lb=CJ}\u3001\u3002\uff0c]")


def unwrap(lines: Sequence[str]) -> str:
    """Joins lines that an editor wrapped. Short ones, as in verse, were broken on purpose."""
    lines = [one_line(line) for line in lines]
    text, width = lines[0], max(50, min(70, max(map(len, lines))))
    for line, following in pairwise(lines):
        full = len(line) + len(following.partition(" ")[0]) >= width - 8 and len(line) <= 100
        if _UNSPACED.match(line[-1:]):
            text += "\n" * bool(_ENDED.search(line)) + following
        else:
            text += (" " if full or (following[:1].islower() and not _ENDED.search(line)) else "\n") + following
    return text


def passages(blocks: Iterable[tuple[str, bool]]) -> list[Passage]:
    """From paragraphs, each with whether it is a heading. Rules and marks for illustrations only say where to turn."""
    found, turn = [], Turn.PARAGRAPH
    for text, heading in blocks:
        if _RULE.fullmatch(text):
            turn, text = Turn.ASKED, ""
        elif mark := _ILLUSTRATION.fullmatch(text):
            turn, text = turn if turn is Turn.AFTER_HEADING else min(turn, Turn.HINTED), mark[1]
        if text.strip():
            found.append(Passage(text.strip(), min(turn, Turn.HINTED) if heading else turn))
            turn = Turn.AFTER_HEADING if heading else Turn.PARAGRAPH
    return found


def prose_plan(source: Source, title: str, author: str, blocks: list[tuple[str, bool]], *notes: str) -> Plan:
    if title and blocks and not author and (byline := _BYLINE.fullmatch(blocks[0][0])):
        author, blocks = byline[1], blocks[1:]
    pages = paginate(passages(blocks), source.pages, source.path)
    panels = [Panel(id=f"p{n}", text=page, picture=one_line(page), location="") for n, page in enumerate(pages, 1)]
    return Plan(title, (), tuple(panels), notes, author, to_adapt=("cast", "depict"))


def _paragraphs(text: str) -> list[str]:
    blocks = [block.strip().split("\n") for block in re.split(r"\n\s*\n", text.replace("\f", "\n\n***\n\n").strip())]
    lines = [line.strip() for block in blocks for line in block]
    # A word processor saves each paragraph as one line, with no empty line between.
    if len(blocks) <= 2 and 2 * sum(bool(_ENDED.search(line)) for line in lines) > len(lines):
        return [line for block in blocks for line in _whole_sentences(block)]
    return [unwrap(block) for block in blocks]


def _whole_sentences(lines: Sequence[str]) -> list[str]:
    found: list[str] = []
    for line in map(one_line, lines):
        found.append(f"{found.pop()} {line}" if found and line[:1].islower() and not _ENDED.search(found[-1]) else line)
    return found


def prose_of(source: Source) -> str:
    if len(text := source.text()) > limits.PROSE:
        raise Mistake(f"{source.path} has {len(text)} characters, and the limit is {limits.PROSE}. Divide the story.")
    return text


def _is_title(line: str, below: str) -> bool:
    """One short phrase that stands alone, or over the author's name."""
    phrase = len(line) <= 80 and len(sentences(line)) == 1 and not _ENDED.search(line) and "[" not in line
    return phrase and not _CHAPTER.fullmatch(line) and (not below or bool(_BYLINE.fullmatch(below)))


def read_text(source: Source) -> Plan:
    first, *rest = paragraphs = _paragraphs(prose_of(source))
    title, _, below = first.partition("\n")
    if rest and _is_title(title, below):
        paragraphs = [below] * bool(below) + rest
    else:
        title = ""
    marks = any(map(_ILLUSTRATION.fullmatch, paragraphs))
    notes = ["took its [Illustration] marks as places to turn the page"] * marks
    return prose_plan(source, title, "", [(text, bool(_CHAPTER.fullmatch(text))) for text in paragraphs], *notes)
