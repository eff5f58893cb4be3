"""Pages as a PDF. Typst shapes the text and embeds its fonts, and the pictures go in afterwards.

Typst would hold every picture decoded, 20 MB a page at print size. So it gets a tiny proxy for each, as in prepress.
"""

import io
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO, get_args

import pikepdf
import typst
from PIL import Image

from panelwright.formats.exports.job import Job
from panelwright.formats.exports.resampling import Size, at_dpi, jpegs
from panelwright.formats.layout.fonts import only
from panelwright.formats.layout.material import Material
from panelwright.formats.layout.model import Document, Face, Item, Picture, Text
from panelwright.values import File

PRINT_DPI = 300
BLEED = 9
"""An eighth of an inch."""


def _proxy(number: int) -> bytes:
    Image.new("RGB", (1, 1)).save(buffer := io.BytesIO(), "JPEG", comment=str(number), optimize=True)
    return buffer.getvalue()


def _drawn(item: Item, proxies: dict[tuple[File, Size], int], dpi: float) -> dict[str, Any]:
    if isinstance(item, Picture):
        return asdict(item.rect) | {"kind": "picture", "alt": item.alt, "proxy": proxies[item.file, at_dpi(item, dpi)]}
    if isinstance(item, Text):
        sides = ("end", "center", "start") if item.right_to_left else ("start", "center", "end")
        words = {"kind": "words", "lines": item.lines, "backwards": item.right_to_left}
        return asdict(item.rect) | asdict(item.style) | words | {"side": sides.index(item.style.align)}
    return {"kind": "shape", "points": item.points, "fill": item.fill, "stroke": item.stroke, "weight": item.weight}


def _typeset(material: Material, document: Document, proxies: dict[tuple[File, Size], int], dpi: float) -> bytes:
    bleed, faces = document.bleed, {face: material.type.fonts(face) for face in get_args(Face)}
    book = {
        "title": material.title,
        "authors": [material.author] * bool(material.author),
        "language": material.language.partition("-")[0],
        "width": document.width + 2 * bleed,
        "height": document.height + 2 * bleed,
        "faces": {
            face: {"families": [font.family for font in fonts], "weight": 400 if face in ("serif", "sans") else 500}
            for face, fonts in faces.items()
        },
        "proxies": [list(_proxy(number)) for number in proxies.values()],
        "pages": [
            {"paper": page.paper, "items": [_drawn(item.moved(bleed, bleed), proxies, dpi) for item in page.items]}
            for page in document.pages
        ],
    }
    source = Path(__file__).with_name("pages.typ").read_bytes()
    with only(font.path for fonts in faces.values() for font in fonts) as held:
        typeset = typst.Compiler(source, font_paths=held, sys_inputs={"book": json.dumps(book)}).compile(format="pdf")
    assert isinstance(typeset, bytes)
    return typeset


def render(job: Job, document: Document, dpi: float, target: BinaryIO) -> None:
    job.check_fonts()
    wanted = list(dict.fromkeys((picture.file, at_dpi(picture, dpi)) for picture in document.pictures))
    typeset = _typeset(job.material, document, {one: number for number, one in enumerate(wanted)}, dpi)
    with pikepdf.open(io.BytesIO(typeset)) as pdf:
        images = [one for one in pdf.objects if isinstance(one, pikepdf.Stream) and one.get("/Subtype") == "/Image"]
        slots = {image.read_raw_bytes(): image for image in images}
        for number, data in enumerate(jpegs(job.material, wanted)):
            slot = slots[_proxy(number)]
            slot.write(data, filter=pikepdf.Name.DCTDecode)
            slot.Width, slot.Height = wanted[number][1]
        bleed = document.bleed
        for page in pdf.pages:
            page.obj.BleedBox = pikepdf.Array([0, 0, document.width + 2 * bleed, document.height + 2 * bleed])
            page.obj.TrimBox = pikepdf.Array([bleed, bleed, document.width + bleed, document.height + bleed])
        if job.material.right_to_left:
            pdf.Root.ViewerPreferences = pikepdf.Dictionary(Direction=pikepdf.Name.R2L)
        pdf.save(target, fix_metadata_version=False)


def _shortfall(material: Material, document: Document) -> list[str]:
    def dpi(picture: Picture) -> float:
        return 72 * material.size(picture.file)[0] / picture.rect.width

    if not (soft := [picture for picture in document.pictures if round(dpi(picture)) < PRINT_DPI]):
        return []
    worst, count = min(soft, key=dpi), len({picture.file for picture in soft})
    return [
        f"{count} of the pictures fall short of {PRINT_DPI} dpi at this size, down to {dpi(worst):.0f} dpi. They were "
        f"enlarged, but will look soft in print, where that one needs {at_dpi(worst, PRINT_DPI)[0]} pixels across."
    ]


def write(job: Job, path: Path) -> None:
    bleed = job.settings.bleed
    document = job.lay_out(BLEED * (job.settings.layout == "book") if bleed is None else bleed)
    with path.open("wb") as file:
        render(job, document, PRINT_DPI, file)
    job.notes += _shortfall(job.material, document)
