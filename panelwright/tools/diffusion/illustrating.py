"""Drawing and editing from reference pictures, on a local model that was trained for it."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.erase import inpaint
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.vision.masks import Mask


class LocalIllustrator:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    @property
    def weights_hash(self) -> str:
        return backbone(self._bench).weights_hash

    def draw(self, prompt: str, references: Sequence[Image.Image], size: tuple[int, int], seed: int) -> Image.Image:
        with painting(self._bench, [Prompt(text=prompt)], references) as painter:
            return painter.draw([Prompt(text=prompt)], [seed], size)[0]

    def edit(
        self, picture: Image.Image, mask: Mask | None, prompt: str, references: Sequence[Image.Image], seed: int
    ) -> Image.Image:
        """The picture is the first reference. Outside the mask it is also blended in at every step."""
        free = np.ones(picture.size[::-1], bool) if mask is None else mask
        with painting(self._bench, [Prompt(text=prompt)], [picture, *references]) as painter:
            return inpaint(painter, picture, free, Prompt(text=prompt), 1, seed)
