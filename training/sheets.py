"""Contact sheets of captioned pictures."""

import textwrap
from collections.abc import Sequence

from PIL import Image, ImageDraw

GAP = 8
HEADING = 72


def card(text: str, rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    """Rows of pictures of one size, under their caption."""
    width, height = rows[0][0].size
    image = Image.new("RGB", (width * len(rows[0]), HEADING + height * len(rows)), "white")
    ImageDraw.Draw(image).text((2, 0), textwrap.fill(text, image.width // 6), "black", font_size=12, spacing=1)
    for down, row in enumerate(rows):
        for across, picture in enumerate(row):
            image.paste(picture, (across * width, HEADING + down * height))
    return image


def contact_sheet(cards: Sequence[Image.Image], width: int = 1600) -> Image.Image:
    """Sets cards in lines, like words."""
    width = max(width, *(one.width for one in cards))
    corners, x, y, bottom = [], 0, 0, 0
    for one in cards:
        if x + one.width > width:
            x, y = 0, bottom + GAP
        corners.append((x, y))
        x, bottom = x + one.width + GAP, max(bottom, y + one.height)
    sheet = Image.new("RGB", (width, bottom), "white")
    for one, corner in zip(cards, corners, strict=True):
        sheet.paste(one, corner)
    return sheet
