"""Pages as a fixed-layout EPUB 3."""

import uuid
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from panelwright.formats.exports.job import Job
from panelwright.formats.exports.raster import pixels
from panelwright.formats.exports.resampling import jpeg, screen_pictures
from panelwright.formats.exports.web import TEMPLATES, faces_in
from panelwright.values import File

SCALE = 2
"""Pixels to a point."""


def _name(file: File) -> str:
    return file.removesuffix(".png") + ".jpg"


def write(job: Job, path: Path) -> None:
    material, document = job.material, job.lay_out()
    pictures, fonts = screen_pictures(material, document.pictures), faces_in(document)
    context = {
        "material": material,
        "document": document,
        "width": round(SCALE * document.width),
        "height": round(SCALE * document.height),
        "faces": {face: f"{face}.ttf" for face in fonts},
        "pictures": list(map(_name, pictures)),
        "identifier": uuid.uuid5(uuid.NAMESPACE_OID, f"{material.title}{list(pictures)}").urn,
        "modified": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "length": lambda points: f"{SCALE * points:.1f}px",
        "source": _name,
    }
    [cover] = pixels(job, replace(document, pages=document.pages[:1]), SCALE)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as epub:
        epub.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        epub.writestr("META-INF/container.xml", TEMPLATES.get_template("container.xml").render())
        for name in ("package.opf", "nav.xhtml", "pages.css"):
            epub.writestr(f"book/{name}", TEMPLATES.get_template(name).render(context))
        for number, page in enumerate(document.pages):
            epub.writestr(f"book/page-{number}.xhtml", TEMPLATES.get_template("page.xhtml").render(context, page=page))
        for face, data in fonts.items():
            epub.writestr(f"book/{face}.ttf", data)
        epub.writestr("book/cover.jpg", jpeg(cover), zipfile.ZIP_STORED)
        for file, data in pictures.items():
            epub.writestr(f"book/{_name(file)}", data, zipfile.ZIP_STORED)
