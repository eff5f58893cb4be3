"""One HTML file that shows each finding on its panel, beside the sheet that it was held to."""

import base64
import io
from collections.abc import Callable
from functools import cache
from importlib.resources import files

import jinja2
from PIL import Image

from panelwright.memory.panels import Panel
from panelwright.memory.story import Story
from panelwright.values import Fault, File

LONGEST = 640


def _held_to(story: Story, panel: Panel, finding: Fault) -> File | None:
    if finding.kind == "scene":
        return story.plate(panel).picture
    sheets = (story.sheets[one] for a in panel.appearances for one in (a.sheet, a.holding) if one)
    return next((sheet.picture for sheet in sheets if sheet.subject == finding.subject), None)


def audit_page(story: Story, read: Callable[[File], bytes]) -> str:
    @cache
    def embedded(file: File) -> str:
        picture, buffer = Image.open(io.BytesIO(read(file))).convert("RGB"), io.BytesIO()
        picture.thumbnail((LONGEST, LONGEST))
        picture.save(buffer, "JPEG", quality=90, subsampling=0)
        return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"

    source = files(__package__).joinpath("audit_page.html").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(source)
    return template.render(story=story, embedded=embedded, held_to=_held_to)
