"""Layouts for a screen: slides, and the frames of an animatic."""

from panelwright.formats import timing
from panelwright.formats.layout.cover import cover
from panelwright.formats.layout.material import Material
from panelwright.formats.layout.model import FAINT, PAPER, WHITE, Document, Page, Rect, Style
from panelwright.formats.shots import Shot, plain

WIDTH, HEIGHT = 960, 540
SHORT = 200
"""Letters that fit under a wide picture."""


def _label(shot: Shot) -> str:
    return f"Scene {shot.scene} \u00b7 Shot {shot.number}" if shot.scene else f"Shot {shot.number}"


def _slide(material: Material, shot: Shot) -> Page:
    aspect, label = material.aspect(shot.panel.delivered), Style("bold", 14, FAINT, heading=True)
    if aspect > 1.4 and len(shot.text) <= SHORT:
        picture = material.within(shot, Rect(40, 48, WIDTH - 80, 390))
        column = Rect(picture.rect.x, 0, picture.rect.width, 0)
        heading, body = Rect(column.x, 18, column.width, 26), Rect(column.x, 446, column.width, 80)
    else:
        picture = material.within(shot, Rect(0, 0, min(HEIGHT * aspect, 560), HEIGHT))
        left = picture.rect.right + 40
        heading, body = Rect(left, 36, WIDTH - left - 40, 42), Rect(left, 90, WIDTH - left - 40, HEIGHT - 180)
    words = (
        material.type.fit(f"{_label(shot)} \u00b7 {shot.camera}", label, heading, 0),
        material.type.fit(shot.text, Style("sans", 24), body),
    )
    notes = [shot.heading, shot.camera, shot.text, plain(shot.panel.script.notes) if shot.panel.script else ""]
    return Page((picture, *words), PAPER, "\n".join(filter(None, notes)))


def slides(material: Material) -> Document:
    pages = cover(material, WIDTH, HEIGHT, 0), *(_slide(material, shot) for shot in material.shots)
    return Document(WIDTH, HEIGHT, pages)


def animatic(material: Material) -> Document:
    """A page for each subtitle. The words go under the picture, so that they hide none of it."""
    width, height = (HEIGHT, WIDTH) if material.story.brief.aspect < 0.8 else (WIDTH, HEIGHT)
    band, small, pages = 72 if width > height else 110, Style("sans", 11, "#a5a1ad"), []
    for shot in material.shots:
        frame = (
            material.within(shot, Rect(0, 26, width, height - 26 - band)),
            material.type.fit(material.title, small, Rect(14, 4, width / 2 - 20, 18)),
            material.type.fit(
                _label(shot), Style("sans", 11, small.colour, "end"), Rect(width / 2, 4, width / 2 - 14, 18)
            ),
        )
        under = Rect(30, height - band + 4, width - 60, band - 10)
        for cue in timing.cues(shot):
            words = material.type.fit(cue.text, Style("sans", 23, WHITE, "center", 1.25), under)
            pages.append(Page((*frame, words), "#000000"))
    return Document(width, height, tuple(pages))
