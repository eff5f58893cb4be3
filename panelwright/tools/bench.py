"""All that a tool can reach during one call: its input files, the models, and a way to be stopped."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from PIL import Image

from panelwright.configs.profile import Profile
from panelwright.tools.models import Models
from panelwright.values import File, file_name


@dataclass
class Bench:
    profile: Profile
    models: Models
    files: dict[File, bytes] = field(default_factory=dict)
    check: Callable[[], None] = lambda: None
    """Raises `Cancelled` once the run has been told to stop. Long loops call it at every step."""
    glimpse: Callable[[Callable[[], Image.Image]], None] = lambda picture: None
    """Is offered the picture so far at every denoising step. Decoding it costs time, so it is only made if called."""
    cost: float | None = 0
    """Dollars that the call has run up. None from when a paid request is sent until its reply says what it cost."""

    def picture(self, name: File) -> Image.Image:
        return Image.open(io.BytesIO(self.files[name])).convert("RGB")

    def keep(self, data: bytes, suffix: Literal["png", "safetensors"]) -> File:
        name = file_name(data, suffix)
        self.files[name] = data
        return name

    def keep_picture(self, picture: Image.Image) -> File:
        return self.keep(png(picture), "png")


def png(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()
