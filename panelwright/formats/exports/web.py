"""Pages as HTML, and the web page that holds them all in one file."""

import base64
from collections.abc import Iterator
from pathlib import Path

import jinja2

from panelwright.formats.exports.job import Job
from panelwright.formats.exports.resampling import screen_pictures
from panelwright.formats.layout.fonts import SHIPPED
from panelwright.formats.layout.model import Document, Face, Picture, Text


def _lines(text: Text) -> Iterator[tuple[str, str]]:
    """Each line with what stood after it, so that the lines can flow together again: a space, a newline or nothing."""
    end = 0
    for line in text.lines:
        start = end = text.words.index(line, end) + len(line)
        while text.words[end : end + 1].isspace() and "\n" not in text.words[start:end]:
            end += 1
        yield line, "\n" if "\n" in text.words[start:end] else " " * (end > start)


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
