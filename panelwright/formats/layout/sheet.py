"""The whole storyboard on one page: title, captioned panels, takes to choose from, and sheets. A point is a pixel."""

import math

from panelwright.formats.layout.material import Material
from panelwright.formats.layout.model import FAINT, PAPER, RULE, Document, Item, Page, Picture, Rect, Shape, Style
from panelwright.formats.shots import Shot, plain
from panelwright.memory.graph import sheets_in_use
from panelwright.memory.story import Story
from panelwright.values import File

CELL, THUMB, GAP = 384, 120, 24
ALERT = "#b3362b"


def _thumbnails(story: Story) -> list[tuple[str, File]]:
    panels = enumerate(story.panels, 1)
    takes = [(f"panel {n}, take {k}", take.image) for n, panel in panels for k, take in enumerate(panel.takes, 1)]
    sheets = sorted(sheets_in_use(story), key=lambda sheet: sheet.kind)
    return takes + [(plain(story.name(sheet.subject)), sheet.picture) for sheet in sheets if sheet.picture]


def _cell(material: Material, shot: Shot, frame: Rect) -> list[Item]:
    items = [material.within(shot, frame), Shape(frame, stroke=RULE, weight=1)]
    y = frame.bottom + 8
    findings = [(f"Open: {plain(finding.problem)}", Style("sans", 17, ALERT)) for finding in shot.panel.findings]
    for words, style in [(f"{shot.place}. {shot.text}", Style("sans", 17)), *findings]:
        items.append(material.type.set(words, style, frame.x, y, CELL))
        y = items[-1].rect.bottom
    return items


def sheet(material: Material) -> Document:
    count, aspect = max(1, len(material.shots)), material.story.brief.aspect
    columns = 2 if count <= 2 or count == 4 else max(3, math.isqrt(round(count / min(1, aspect))))
    width = GAP + columns * (CELL + GAP)
    items: list[Item] = [material.type.set(material.title, Style("display", 34), GAP, GAP, width - 2 * GAP)]
    y = items[0].rect.bottom + GAP / 2
    for start in range(0, len(material.shots), columns):
        for column, shot in enumerate(material.shots[start : start + columns]):
            items += _cell(material, shot, Rect(GAP + column * (CELL + GAP), round(y), CELL, round(CELL / aspect)))
        y = max(item.rect.bottom for item in items) + GAP
    across = (width - GAP) // (THUMB + GAP // 2)
    for index, (label, file) in enumerate(_thumbnails(material.story)):
        row, column = divmod(index, across)
        frame = Rect(GAP + column * (THUMB + GAP // 2), round(y) + row * (THUMB + GAP + 8), THUMB, THUMB)
        name = material.type.fit(label, Style("sans", 14, FAINT), Rect(frame.x, frame.bottom + 4, THUMB, 24), 0)
        items += [Picture(frame.holding(material.aspect(file)), file, label), Shape(frame, stroke=RULE, weight=1), name]
    return Document(width, round(max(item.rect.bottom for item in items)) + GAP, (Page(tuple(items), PAPER),))
