"""The whole storyboard on one picture: title, captioned panels, takes to choose from, and sheets."""

import io
import math
from collections.abc import Callable

import font_roboto
from PIL import Image, ImageDraw, ImageFont, ImageOps

from panelwright.memory.graph import sheets_in_use
from panelwright.memory.story import Story
from panelwright.values import File

CELL, THUMB, GAP, LINE = 384, 120, 24, 23
PAPER, INK, FAINT, ALERT = "#fbf8f1", "#2b2733", "#7c7787", "#b3362b"


def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_roboto.font_files["Roboto"], size)


def _wrap(text: str, width: int, font: ImageFont.FreeTypeFont) -> list[str]:
    """Breaks at spaces, or anywhere in a word too long for the line."""
    lines = [""]
    for char in " ".join(text.split()):
        lines[-1] += char
        if font.getlength(lines[-1]) > width:
            head, space, tail = lines[-1].rpartition(" ")
            lines[-1:] = [head, tail] if space else [tail[:-1], tail[-1]]
    return lines


def contact_sheet(story: Story, read: Callable[[File], bytes]) -> Image.Image:
    heading, body, small = _font(34), _font(17), _font(14)
    count = max(1, len(story.panels))
    columns = 2 if count <= 2 or count == 4 else max(3, math.isqrt(count))
    width, height = GAP + columns * (CELL + GAP), round(CELL / story.brief.aspect)
    title = _wrap(story.title, width - 2 * GAP, heading)
    sheets = sorted((sheet for sheet in sheets_in_use(story) if sheet.picture), key=lambda sheet: sheet.kind)
    thumbs = [
        (f"panel {n}, take {k}", take.image) for n, p in enumerate(story.panels, 1) for k, take in enumerate(p.takes, 1)
    ]
    thumbs += [(story.name(sheet.subject), sheet.picture or "") for sheet in sheets]
    across = (width - GAP) // (THUMB + GAP // 2)
    captions = [
        [(line, INK) for line in _wrap(f"{number}. {panel.text}", CELL, body)]
        + [(line, ALERT) for finding in panel.findings for line in _wrap(f"Open: {finding.problem}", CELL, body)]
        for number, panel in enumerate(story.panels, 1)
    ]
    rows = [height + GAP + LINE * max(map(len, captions[i : i + columns])) for i in range(0, len(captions), columns)]
    panels_top = GAP + 46 * len(title) + GAP // 2
    sheets_top = panels_top + sum(rows) + GAP // 2
    page = Image.new("RGB", (width, sheets_top + math.ceil(len(thumbs) / across) * (THUMB + GAP + 8) + GAP // 2), PAPER)
    draw = ImageDraw.Draw(page)

    def place(name: File | None, x: int, y: int, size: tuple[int, int]) -> None:
        if name:
            page.paste(ImageOps.pad(Image.open(io.BytesIO(read(name))), size, Image.Resampling.LANCZOS, PAPER), (x, y))
        draw.rectangle((x - 1, y - 1, x + size[0], y + size[1]), outline="#d9d3c5")

    draw.multiline_text((GAP, GAP), "\n".join(title), INK, heading, spacing=12)
    for index, (panel, caption) in enumerate(zip(story.panels, captions, strict=True)):
        x, y = GAP + index % columns * (CELL + GAP), panels_top + sum(rows[: index // columns])
        place(panel.image, x, y, (CELL, height))
        for row, (line, colour) in enumerate(caption):
            draw.text((x, y + height + 8 + row * LINE), line, colour, body)
    for index, (label, picture) in enumerate(thumbs):
        x, y = GAP + index % across * (THUMB + GAP // 2), sheets_top + index // across * (THUMB + GAP + 8)
        place(picture, x, y, (THUMB, THUMB))
        draw.text((x, y + THUMB + 5), _wrap(label, THUMB, small)[0], FAINT, small)
    return page
