"""Pages as PowerPoint slides, whose text stays editable."""

import io
from pathlib import Path
from typing import Any

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Emu, Pt

from panelwright.formats.exports.job import Job
from panelwright.formats.exports.resampling import screen_pictures
from panelwright.formats.layout.model import Picture, Rect, Text

TITLE_ONLY = 5
SHRINK = 0.94
"""Arial is on every machine, and a little wider than the font that the text was measured in."""


def _place(rect: Rect) -> list[Emu]:
    return [Emu(round(Pt(1) * points)) for points in (rect.x, rect.y, rect.width, rect.height)]


def _fill(thing: Any, colour: str) -> None:
    thing.fill.solid()
    thing.fill.fore_color.rgb = RGBColor.from_string(colour[1:])


def _words(slide: Any, text: Text, language: str) -> None:
    style = text.style
    box = slide.shapes.title if style.heading else slide.shapes.add_textbox(*_place(text.rect))
    box.left, box.top, box.width, box.height = _place(text.rect)
    frame = box.text_frame
    frame.text, frame.word_wrap, frame.auto_size, frame.vertical_anchor = (
        text.words,
        True,
        MSO_AUTO_SIZE.NONE,
        MSO_ANCHOR.MIDDLE,
    )
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for paragraph in frame.paragraphs:
        side = PP_ALIGN.RIGHT if text.right_to_left else PP_ALIGN.LEFT
        paragraph.alignment = PP_ALIGN.CENTER if style.align == "center" else side
        paragraph.line_spacing = Pt(style.size * style.leading)
        # The library has no words for direction or for an arbitrary language.
        paragraph._p.get_or_add_pPr().set("rtl", str(int(text.right_to_left)))
        for run in paragraph.runs:
            font = run.font
            font.name, font.size, font.bold = (
                "Arial",
                Pt(max(1, SHRINK * style.size)),
                style.face in ("bold", "display"),
            )
            font.color.rgb = RGBColor.from_string(style.colour[1:])
            run._r.get_or_add_rPr().set("lang", language)


def write(job: Job, path: Path) -> None:
    material, document, deck = job.material, job.lay_out(), pptx.Presentation()
    pictures = screen_pictures(material, document.pictures)
    deck.slide_width, deck.slide_height = Pt(document.width), Pt(document.height)
    about = deck.core_properties
    about.title, about.author, about.last_modified_by, about.comments = (
        material.title[:255],
        material.author[:255],
        "",
        "",
    )
    for page in document.pages:
        slide = deck.slides.add_slide(deck.slide_layouts[TITLE_ONLY])
        _fill(slide.background, page.paper)
        for item in page.items:
            if isinstance(item, Picture):
                picture = slide.shapes.add_picture(io.BytesIO(pictures[item.file]), *_place(item.rect))
                picture._element.nvPicPr.cNvPr.set("descr", item.alt)
            elif isinstance(item, Text):
                _words(slide, item, material.language)
            elif item.fill:
                _fill(slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *_place(item.rect)), item.fill)
        if page.notes:
            slide.notes_slide.notes_text_frame.text = page.notes
    deck.save(str(path))
