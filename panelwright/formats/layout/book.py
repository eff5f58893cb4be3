"""A picture book: a cover, and a page for each panel with its words beneath."""

from dataclasses import replace

from panelwright.formats.layout.cover import cover
from panelwright.formats.layout.material import Material
from panelwright.formats.layout.model import FAINT, WHITE, Document, Page, Rect, Style
from panelwright.formats.shots import Shot

INCH = 72
SIZES = (22, 20, 18, 17, 16, 15)
"""Of the type, on a page eight inches wide."""
CENTRED_LETTERS = 180
SMALLEST_PICTURE = 0.36
"""As a share of the page's height. Past it, the type shrinks."""


def default_trim(aspect: float) -> tuple[float, float]:
    """A printer's standard size that leaves room for words under a picture as wide as the page."""
    width, height = (8, 10) if aspect < 1.25 else (8.5, 8.5) if aspect < 1.6 else (10, 8)
    return width * INCH, height * INCH


class _Book:
    def __init__(self, material: Material, width: float, height: float, bleed: float) -> None:
        self.material, self.width, self.height, self.bleed = material, width, height, bleed
        self.unit = min(width, height) / (8 * INCH)
        self.margin, self.gap, self.foot = 54 * self.unit, 16 * self.unit, self.height - max(30, 40 * self.unit)
        self.measure = width - 2 * self.margin

    def _across(self, shot: Shot) -> Rect:
        """Where its picture would lie if it ran off three edges."""
        width = self.width + 2 * self.bleed
        return Rect(-self.bleed, -self.bleed, width, width / self.material.aspect(shot.panel.delivered))

    def _need(self, shot: Shot, style: Style) -> float:
        return self.material.type.set(shot.text, style, 0, 0, self.measure).rect.height

    def bleeds(self, shot: Shot, style: Style) -> bool:
        return self._across(shot).bottom + self.gap + self._need(shot, style) <= self.foot

    def style(self) -> Style:
        """One size for the whole book: the largest at which nearly every picture can bleed."""
        shots = self.material.shots
        brief = all(len(shot.text) <= CENTRED_LETTERS for shot in shots)
        styles = [Style("serif", size * self.unit) for size in SIZES]
        roomy = (style for style in styles if sum(self.bleeds(shot, style) for shot in shots) >= 0.9 * len(shots))
        return next(roomy, styles[2 if brief else -1])

    def page(self, shot: Shot, style: Style) -> Page:
        style = replace(style, align="center") if len(shot.text) <= CENTRED_LETTERS else style
        if self.bleeds(shot, style):
            picture = self.material.within(shot, self._across(shot))
        else:
            room = self.foot - self.margin - 3 * self.gap - self._need(shot, style)
            tallest = self.measure / self.material.aspect(shot.panel.delivered)
            height = min(tallest, max(room, SMALLEST_PICTURE * self.height))
            picture = self.material.within(shot, Rect(self.margin, self.margin, self.measure, height))
        top = picture.rect.bottom + self.gap
        words = self.material.type.fit(shot.text, style, Rect(self.margin, top, self.measure, self.foot - top), 0.45)
        small = Style("serif", 10 * self.unit, FAINT, "center")
        folio = self.material.type.set(str(shot.place), small, self.margin, self.foot + 4 * self.unit, self.measure)
        return Page((picture, words, folio), WHITE)


def book(material: Material, trim: tuple[float, float] | None, bleed: float) -> Document:
    width, height = trim or default_trim(material.story.brief.aspect)
    layout = _Book(material, width, height, bleed)
    style = layout.style()
    pages = (cover(material, width, height, bleed), *(layout.page(shot, style) for shot in material.shots))
    return Document(width, height, pages, bleed)
