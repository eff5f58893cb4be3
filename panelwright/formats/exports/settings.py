"""The options of `panelwright export`."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from panelwright.errors import Mistake
from panelwright.values import Value

POINTS = {"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1}
PAPERS = {"a4": "210x297mm", "a5": "148x210mm", "letter": "8.5x11in"}
_NUMBER = r"\d{1,4}(?:\.\d+)?"
_STORY_STYLES = {"film": "film|movie|storyboard|screenplay|advert|commercial", "comic": "comic|manga|graphic novel"}


def _lengths(text: object, count: int, least: float, most: float, example: str) -> list[float]:
    said = re.fullmatch(rf"({_NUMBER}(?:x{_NUMBER})?)(in|cm|mm|pt)", str(text).lower().replace(" ", ""))
    lengths = [float(number) * POINTS[said[2]] for number in said[1].split("x")] if said else []
    if len(lengths) != count or not all(least <= length / POINTS["in"] <= most for length in lengths):
        raise ValueError(f"give {least} to {most} inches with a unit, such as {example}")
    return lengths


def page_size(text: object) -> tuple[float, float]:
    width, height = _lengths(PAPERS.get(str(text).lower(), text), 2, 4, 20, "8x10in, 210x210mm or a5")
    return width, height


def _bleed(text: object) -> float:
    return 0 if str(text) == "0" else _lengths(text, 1, 0, 1, "3mm or 0.125in")[0]


class Settings(Value):
    """Lengths are given with a unit, and held in points."""

    layout: str
    paper: Annotated[Literal["a4", "letter"], BeforeValidator(lambda name: str(name).lower())] = "a4"
    trim: Annotated[tuple[float, float] | None, BeforeValidator(page_size)] = None
    bleed: Annotated[float | None, BeforeValidator(_bleed)] = None
    author: str | None = Field(default=None, max_length=200)
    font: str | None = None
    story_id: int | None = Field(default=None, ge=0)


def read_settings(options: Mapping[str, Any], layouts: Sequence[str], story_style: str) -> Settings:
    told = (one for one in layouts if one in _STORY_STYLES and re.search(_STORY_STYLES[one], story_style, re.I))
    given = {"layout": next(told, layouts[0])} | {name: value for name, value in options.items() if value is not None}
    if given["layout"] not in layouts:
        raise Mistake(f'This format has no layout "{given["layout"]}". Choose {" or ".join(layouts)}.')
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        option, reason = str(fault["loc"][0]).replace("_", "-"), fault["msg"].removeprefix("Value error, ")
        raise Mistake(f'--{option} cannot be "{fault["input"]}": {reason}.') from None
