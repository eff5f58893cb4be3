"""The settings that guard the reader and the user's purse."""

from typing import Literal

from pydantic import Field

from panelwright.values import Value


class Screening(Value):
    enabled: bool
    model: str
    labels: tuple[str, ...] = Field(min_length=1)
    """The classes that count as sexual content."""
    threshold: float = Field(gt=0, le=1)
    tries: int = Field(ge=1, le=10)


class Reading(Value):
    age: int = Field(ge=5, le=17)
    """Of a children's story that names none."""
    rewrites: Literal["always", "for a named age", "never"]


class Prices(Value):
    """Dollars for a million tokens of each kind."""

    text_in: float = Field(gt=0, allow_inf_nan=False)
    image_in: float = Field(gt=0, allow_inf_nan=False)
    out: float = Field(gt=0, allow_inf_nan=False)
    most: float = Field(gt=0, allow_inf_nan=False)
    """Dollars: the most that one picture is expected to cost."""


class Hosted(Value):
    """The server of any stage whose `diffusion.family` is `openai`."""

    url: str
    quality: Literal["low", "medium", "high", "xhigh", "max"]
    timeout: float = Field(gt=0)
    patience: float = Field(ge=0)
    """Seconds for which one picture may be kept waiting by rate limits and server errors."""
    cap: float = Field(ge=0, allow_inf_nan=False)
    prices: Prices
