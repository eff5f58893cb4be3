"""A film storyboard: a row for each shot, under its scene's heading."""

from dataclasses import dataclass

from panelwright.formats import timing
from panelwright.formats.layout.material import Material
from panelwright.formats.layout.model import FAINT, INK, RULE, WHITE, Document, Item, Page, Rect, Shape, Style
from panelwright.formats.shots import Shot, plain

MARGIN, HEAD, FOOT, GAP = 36, 74, 44, 8
NUMBERS, FRAME = 50, (232, 148)


@dataclass(frozen=True)
class _Block:
    items: list[Item]
    height: float


def _scene(material: Material, shot: Shot, width: float) -> _Block:
    words = "   ".join(filter(None, [shot.scene and f"Scene {shot.scene}", shot.heading]))
    text = material.type.fit(words, Style("bold", 9.5, WHITE), Rect(MARGIN + 7, 4, width - 14, 40), 0)
    return _Block([Shape(Rect(MARGIN, 0, width, text.rect.height + 8), INK), text], text.rect.height + 8)


def _words(material: Material, shot: Shot, x: float, width: float, size: float) -> _Block:
    script, indent = shot.panel.script, 1.6 * size
    parts = [(shot.camera.upper(), Style("bold", 0.8 * size, FAINT), 0.0, 0.0)]
    for speech in shot.speech:
        if speech.name:
            parts.append((speech.cue, Style("bold", 0.88 * size), indent, 0.55 * size))
        inset, above = (indent, 0.0) if speech.name else (0.0, 0.45 * size)
        parts.append((speech.words, Style("serif", 1.1 * size), inset, above))
    if script and script.notes:
        parts.append((plain(script.notes), Style("sans", 0.85 * size, FAINT), 0, 0.55 * size))
    items, y = list[Item](), float(GAP)
    for words, style, inset, above in parts:
        items.append(material.type.set(words, style, x + inset, y + above, width - 2 * inset))
        y = items[-1].rect.bottom
    return _Block(items, y)


def _row(material: Material, shot: Shot, width: float, room: float) -> _Block:
    frame = Rect(0, 0, *FRAME).holding(material.story.brief.aspect)
    picture = material.within(shot, Rect(MARGIN + NUMBERS, GAP, frame.width, frame.height))
    x, size = MARGIN + NUMBERS + frame.width + 14, 9.5
    while (words := _words(material, shot, x, MARGIN + width - x, size)).height > room - GAP:
        size *= 0.92
    height = max(words.height, GAP + frame.height) + GAP
    seconds = f"{timing.frames(shot) / timing.RATE:.1f} s"
    items = [
        material.type.set("SHOT", Style("bold", 7, FAINT), MARGIN, GAP, NUMBERS - 6),
        material.type.fit(shot.number, Style("bold", 14), Rect(MARGIN, GAP + 9, NUMBERS - 6, 20), 0),
        material.type.set(seconds, Style("sans", 8, FAINT), MARGIN, GAP + 31, NUMBERS - 6),
        picture,
        Shape(picture.rect, stroke=INK),
        *words.items,
        Shape(Rect(MARGIN, height - 0.5, width, 0.5), RULE),
    ]
    return _Block(items, height)


def _furniture(material: Material, number: int, count: int, width: float, height: float) -> list[Item]:
    title = Style("bold", 17, heading=number == 1)
    return [
        material.type.fit(material.title, title, Rect(MARGIN, MARGIN - 6, width, HEAD - MARGIN)),
        material.type.fit(material.author, Style("sans", 8, FAINT), Rect(MARGIN, height - FOOT + 10, width - 60, 12)),
        material.type.set(f"{number} / {count}", Style("sans", 8, FAINT, "end"), MARGIN, height - FOOT + 10, width),
    ]


def film(material: Material, paper: tuple[float, float]) -> Document:
    width, foot = paper[0] - 2 * MARGIN, paper[1] - FOOT
    pages, y, scene = list[list[Item]](), foot, None
    for shot in material.shots:
        heading = _scene(material, shot, width)
        row = _row(material, shot, width, foot - HEAD - heading.height)
        blocks = [row] if scene == (shot.scene, shot.heading) else [heading, row]
        if y + sum(block.height for block in blocks) > foot:
            pages.append([])
            blocks, y = [heading, row], HEAD
        for block in blocks:
            pages[-1] += [item.moved(0, y) for item in block.items]
            y += block.height
        scene = shot.scene, shot.heading
    dressed = []
    for number, items in enumerate(pages, 1):
        title, *footer = _furniture(material, number, len(pages), width, paper[1])
        dressed.append(Page((title, *items, *footer)))
    return Document(*paper, tuple(dressed))
