"""Measures text and breaks it into lines, so that a layout knows how much room it takes and no writer clips it."""

import functools
import itertools
import unicodedata
from collections import defaultdict
from dataclasses import replace

from panelwright.formats.layout import fonts
from panelwright.formats.layout.breaks import letters, units
from panelwright.formats.layout.fonts import SHIPPED, Font
from panelwright.formats.layout.model import Face, Rect, Style, Text


def right_to_left(text: str) -> bool:
    """By most of its letters, since an Arabic caption may well open with a Latin name."""
    ways = [unicodedata.bidirectional(char) for char in text]
    return ways.count("R") + ways.count("AL") > ways.count("L")


class Typesetter:
    def __init__(self, sample: str, language: str, font: str | None = None) -> None:
        """`sample` is most of what will be set, for which one font is then preferred to a patchwork."""
        self._language = language
        self._own = [fonts.chosen(font)] if font else []
        self._spare = fonts.covering(fonts.uncovered(sample, self._base("sans")), language)
        self._searched = set(sample)
        self._covered: defaultdict[Face, set[str]] = defaultdict(set)
        self._ems = functools.cache(self._measure)
        self.missing: set[str] = set()
        """What has been set, and no font can draw."""

    def _base(self, face: Face) -> list[Font]:
        return [*self._own, SHIPPED[face], SHIPPED["bold" if face == "display" else "sans"]]

    def fonts(self, face: Face) -> list[Font]:
        """Each letter is drawn in the first that has it."""
        return list(dict.fromkeys(self._base(face) + self._spare))

    def _cover(self, words: str, face: Face) -> None:
        new, self._covered[face] = set(words) - self._covered[face], self._covered[face] | set(words)
        if unsought := fonts.uncovered(new, self.fonts(face)) - self._searched:
            self._spare += fonts.covering(unsought, self._language)
            self._searched |= unsought
        self.missing |= fonts.uncovered(new, self.fonts(face))

    def _measure(self, unit: str, face: Face) -> float:
        chain = self.fonts(face)
        runs = itertools.groupby(letters(unit), lambda one: next((f for f in chain if f.has(one[0])), None))
        # A device that has the missing font will most likely draw each letter an em wide.
        return sum(font.width("".join(run)) if font else len(list(run)) for font, run in runs)

    def _wrap(self, paragraph: str, face: Face, room: float) -> list[tuple[str, float]]:
        """Each line with its width, in ems."""
        lines, line, used, inked = [], "", 0.0, 0.0
        for whole in units(paragraph):
            for unit in letters(whole) if self._ems(whole.rstrip(), face) > room else [whole]:
                ink = self._ems(unit.rstrip(), face)
                if line and ink and used + ink > room:
                    lines.append((line.rstrip(), inked))
                    line, used = "", 0
                line, inked, used = line + unit, used + ink if ink else inked, used + self._ems(unit, face)
        return [*lines, (line.rstrip(), inked)]

    def _even(self, paragraph: str, face: Face, room: float) -> list[tuple[str, float]]:
        """As few lines, but of about one length, as centred text wants."""
        lines = self._wrap(paragraph, face, room)
        if not 1 < len(lines) < 9:
            return lines
        longest = max(self._ems(unit.rstrip(), face) for unit in units(paragraph))
        low, high = max(sum(width for _, width in lines) / len(lines), min(room, longest)), room
        for _ in range(5):
            trial = self._wrap(paragraph, face, middle := (low + high) / 2)
            lines, low, high = (trial, low, middle) if len(trial) <= len(lines) else (lines, middle, high)
        return lines

    def set(self, words: str, style: Style, x: float, y: float, width: float) -> Text:
        """As tall as it needs to be."""
        if style.face == "display" and fonts.uncovered(words, self._base("display")[:-1]):
            style = replace(style, face="bold")
        self._cover(words, style.face)
        backwards = right_to_left(words)
        style = replace(style, leading=max(style.leading, 1.5)) if backwards else style
        wrap = self._even if style.align == "center" else self._wrap
        lines = [line for part in words.split("\n") for line in wrap(part, style.face, width / style.size)]
        rect = Rect(x, y, width, len(lines) * style.size * style.leading)
        extent = max(ems for _, ems in lines) * style.size
        return Text(rect, words, tuple(line for line, _ in lines), style, backwards, extent)

    def fit(self, words: str, style: Style, rect: Rect, down: float = 0.5) -> Text:
        """In the style's size or, if it must be, smaller. `down` is the share of the spare room left above it."""
        while (text := self.set(words, style, rect.x, rect.y, rect.width)).rect.height > rect.height:
            style = replace(style, size=style.size * min(0.96, (rect.height / text.rect.height) ** 0.4))
        return text.moved(0, (rect.height - text.rect.height) * down)
