"""Pages as HTML, and the web page that holds them all in one file."""

import base64
from pathlib import Path

import jinja2
from markupsafe import Markup

from panelwright.formats.exports.job import Job
from panelwright.formats.exports.resampling import screen_pictures
from panelwright.formats.layout.fonts import SHIPPED
from panelwright.formats.layout.model import Document, Face, Picture, Text


def _lines(text: Text) -> Markup:
    """A line's end is marked by what stood there, so that on a small screen the lines can flow together again."""
    html, end = Markup(), 0
    for number, line in enumerate(text.lines):
        start = text.words.index(line, end)
        between, end = text.words[end:start], start + len(line)
        joint = "<br/>" if "\n" in between or not line else "\n" if between else '<br class="soft"/>'
        html += Markup(joint if number else "") + line
    return html


TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True)
TEMPLATES.tests |= {"picture": lambda item: isinstance(item, Picture), "words": lambda item: isinstance(item, Text)}
TEMPLATES.globals["lines"] = _lines


def faces_in(document: Document) -> dict[Face, bytes]:
    """Only the shipped fonts travel, since their licences allow it. The reader's device supplies other scripts."""
    used = {item.style.face for page in document.pages for item in page.items if isinstance(item, Text)}
    return {face: Path(font.path).read_bytes() for face, font in SHIPPED.items() if face in used}


def _inline(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def write(job: Job, path: Path) -> None:
    document, layout = job.lay_out(), job.settings.layout
    pictures = screen_pictures(job.material, document.pictures)
    TEMPLATES.get_template("web.html").stream(
        material=job.material,
        document=document,
        layout=layout,
        # A book's page fits the window. The others have smaller type, and scroll.
        width=f"max(560px, {94 * document.width / document.height:.0f}vh)" if layout == "book" else "900px",
        faces={face: _inline("font/ttf", data) for face, data in faces_in(document).items()},
        length=lambda points: f"{100 * points / document.width:.3f}cqw",
        source=lambda file: _inline("image/jpeg", pictures[file]),
    ).dump(str(path), "utf-8")
