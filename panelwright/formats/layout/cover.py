"""The cover of a book or a comic: the picture that shows most of the cast, over the title on a colour taken from it."""

import colorsys

import numpy as np

from panelwright.formats.layout.material import Material
from panelwright.formats.layout.model import WHITE, Item, Page, Rect, Style
from panelwright.values import File


def _cloth(material: Material, file: File | None) -> str:
    """The picture's leading hue, dark enough for white letters."""
    hue = 0.62
    if file:
        hues, strengths, _ = np.asarray(material.open(file).resize((32, 32)).convert("HSV")).reshape(-1, 3).T
        hue = (np.bincount(hues // 16, strengths).argmax() + 0.5) / 16
    return "#" + bytes(round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.62, 0.36)).hex()


def cover(material: Material, width: float, height: float, bleed: float) -> Page:
    margin, items = 0.08 * min(width, height), list[Item]()
    best = max(material.shots, key=lambda s: (bool(s.panel.delivered), len(s.characters), -len(s.panel.findings)))
    across = (width + 2 * bleed) / material.aspect(best.panel.delivered)
    if across - bleed <= 0.81 * height:
        items.append(material.within(best, Rect(-bleed, -bleed, width + 2 * bleed, across)))
    else:
        items.append(material.within(best, Rect(margin, margin, width - 2 * margin, 0.74 * height - margin)))
    top = items[0].rect.bottom
    band = Rect(margin, top + margin / 3, width - 2 * margin, height - top - margin)
    share = 0.72 if material.author else 1
    style = Style("display", 0.085 * min(width, height), WHITE, "center", 1.15, heading=True)
    words = [material.type.fit(material.title, style, Rect(band.x, 0, band.width, band.height * share), 0)]
    if material.author:
        below = Rect(band.x, words[0].rect.bottom + 0.03 * band.height, band.width, 0.25 * band.height)
        words.append(material.type.fit(material.author, Style("serif", style.size * 0.38, WHITE, "center"), below, 0))
    items += [text.moved(0, band.y + (band.height - words[-1].rect.bottom) / 2) for text in words]
    return Page(tuple(items), _cloth(material, best.panel.delivered))
