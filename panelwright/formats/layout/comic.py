"""Comic pages: tiers of lettered panels, in whichever arrangement fills each page best."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from panelwright.formats.layout.cover import cover
from panelwright.formats.layout.lettering import Lettering
from panelwright.formats.layout.material import Material
from panelwright.formats.layout.model import FAINT, INK, Document, Item, Page, Rect, Shape, Style

TRIM = (477, 738)
"""An American comic book, 6.625 by 10.25 inches."""
MARGIN, GUTTER, TYPE = 30, 8, 8.5
GRIDS = (
    (2, 2, 2), (1, 2), (2, 1), (1, 2, 1), (2, 1, 2), (1, 2, 2), (2, 2, 1), (1, 1, 1), (1, 1), (3, 3, 3), (3, 3), (2, 3),
    (3, 2), (2, 2), (3,), (2,), (1,),
)  # fmt: skip
"""How many panels stand in each tier."""
NARROWEST = 0.85
"""A page that is a little too long is set narrower, down to this."""


@dataclass(frozen=True)
class _Tier:
    items: list[Item]
    height: float


class _Comic:
    def __init__(self, material: Material, width: float, height: float) -> None:
        self.material, self.page_width = material, width
        self.width, self.height = width - 2 * MARGIN, height - 2 * MARGIN - 8
        self.tier = functools.cache(self._tier)

    def _tier(self, start: int, count: int, scale: float, size: float = TYPE) -> _Tier:
        """Its pictures have one height, and together the page's width."""
        shots, width = self.material.shots[start : start + count], self.width * scale
        aspects = [self.material.aspect(shot.panel.delivered) for shot in shots]
        height = min((width - GUTTER * (count - 1)) / sum(aspects), 0.86 * self.height * scale)
        x, items, headroom = (self.page_width - height * sum(aspects) - GUTTER * (count - 1)) / 2, list[Item](), 0.0
        for shot, aspect in zip(shots, aspects, strict=True):
            frame = Rect(0, 0, height * aspect, height)
            above, words = Lettering(
                self.material, shot, frame, frame.width, size * (1.15 if count == 1 else 1)
            ).letter()
            left = self.page_width - x - frame.width if self.material.right_to_left else x
            cell = self.material.within(shot, frame), Shape(frame, stroke=INK, weight=1.4), *words
            items += [item.moved(left, 0) for item in cell]
            x, headroom = x + frame.width + GUTTER, max(headroom, above)
        return _Tier([item.moved(0, headroom) for item in items], headroom + height)

    def _choices(self, start: int, last: tuple[int, ...]) -> Iterator[tuple[float, tuple[int, ...], list[_Tier]]]:
        shots, aspect = self.material.shots, self.material.story.brief.aspect
        for grid in GRIDS:
            left = len(shots) - start - sum(grid)
            bare = sum(self.width / count / aspect for count in grid)
            if left < 0 or (3 in grid and aspect > 0.7) or (bare * NARROWEST > self.height and grid != (1,)):
                continue
            firsts = [start + sum(grid[:tier]) for tier in range(len(grid))]
            for scale in (1, 0.93, NARROWEST):
                tiers = [self.tier(first, count, scale) for first, count in zip(firsts, grid, strict=True)]
                if (fill := (sum(t.height + GUTTER for t in tiers) - GUTTER) / self.height) <= 1:
                    wide = sum(
                        shots[n].panel.shot == "wide" for n, count in zip(firsts, grid, strict=True) if count == 1
                    )
                    yield fill * scale + 0.1 * wide - 0.06 * (grid == last) - 0.3 * (left == 1), grid, tiers
                    break

    def _crowded(self, start: int) -> _Tier:
        """One panel with more words than a page holds at the usual size."""
        scale, size = NARROWEST, TYPE
        while (tier := self.tier(start, 1, scale, size)).height > self.height:
            size *= 0.85
        return tier

    def pages(self) -> Iterator[list[Item]]:
        start, grid = 0, tuple[int, ...]()
        while start < len(self.material.shots):
            best = max(self._choices(start, grid), key=lambda choice: choice[0], default=None)
            grid, tiers = best[1:] if best else ((1,), [self._crowded(start)])
            spare = self.height - sum(tier.height + GUTTER for tier in tiers) + GUTTER
            y, items = MARGIN + spare / 2, list[Item]()
            for tier in tiers:
                items += [item.moved(0, y) for item in tier.items]
                y += tier.height + GUTTER
            yield items
            start += sum(grid)


def comic(material: Material, trim: tuple[float, float] | None, bleed: float) -> Document:
    width, height = trim or TRIM
    pages = [cover(material, width, height, bleed)]
    for number, items in enumerate(_Comic(material, width, height).pages(), 1):
        folio = material.type.set(str(number), Style("sans", 7.5, FAINT, "center"), 0, height - MARGIN, width)
        pages.append(Page((*items, folio)))
    return Document(width, height, tuple(pages), bleed)
