"""Pages as pixels, by way of their PDF: the contact sheet, a comic reader's pages and the animatic's frames."""

import io
import math
import threading
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import pypdfium2
from PIL import Image

from panelwright.formats.exports import pdf
from panelwright.formats.exports.job import Job
from panelwright.formats.exports.resampling import jpeg
from panelwright.formats.layout.model import Document

COMIC_PIXELS = 2400
"""A page's height."""
SHEET_PIXELS = 25_000_000
_PDFIUM = threading.RLock()
"""PDFium must never run in two threads at once."""


def pixels(job: Job, document: Document, scale: float) -> Iterator[Image.Image]:
    """Each page, with `scale` pixels to a point."""
    pdf.render(job, document, 72 * scale, buffer := io.BytesIO())
    with _PDFIUM:
        pages = pypdfium2.PdfDocument(buffer)
    try:
        for number in range(len(document.pages)):
            with _PDFIUM:
                page = pages[number]
                # PDFium rounds a size up, so a hair too much would add a row.
                bitmap = page.render(scale * document.height / page.get_height() * (1 - 1e-6))
                image = bitmap.to_pil().copy()
                bitmap.close()
                page.close()
            yield image
    finally:
        with _PDFIUM:
            pages.close()


def write_png(job: Job, path: Path) -> None:
    document = job.lay_out()
    [image] = pixels(job, document, min(1, math.sqrt(SHEET_PIXELS / document.width / document.height)))
    image.save(path, "PNG", compress_level=2)


def _comic_info(job: Job, pages: int) -> bytes:
    material, info = job.material, ElementTree.Element("ComicInfo")
    fields = {"Title": material.title, "Writer": material.author, "PageCount": str(pages)}
    fields |= {"LanguageISO": material.language, "Manga": "YesAndRightToLeft" * material.right_to_left}
    for name, value in fields.items():
        if value:
            ElementTree.SubElement(info, name).text = value
    return bytes(ElementTree.tostring(info, "utf-8", xml_declaration=True))


def write_cbz(job: Job, path: Path) -> None:
    document = job.lay_out()
    with zipfile.ZipFile(path, "w") as archive:
        for number, page in enumerate(pixels(job, document, COMIC_PIXELS / document.height)):
            archive.writestr(f"{number:03}.jpg", jpeg(page))
        archive.writestr("ComicInfo.xml", _comic_info(job, len(document.pages)))
