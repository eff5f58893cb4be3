"""The small interface of a model that draws and edits from an instruction and reference pictures."""

from collections.abc import Sequence
from typing import Protocol

from PIL import Image

from panelwright.tools.bench import Bench
from panelwright.tools.vision.masks import Mask


class Illustrator(Protocol):
    @property
    def weights_hash(self) -> str: ...

    def draw(self, prompt: str, references: Sequence[Image.Image], size: tuple[int, int], seed: int) -> Image.Image: ...

    def edit(
        self, picture: Image.Image, mask: Mask | None, prompt: str, references: Sequence[Image.Image], seed: int
    ) -> Image.Image:
        """With no mask, all over. The caller brings the picture to a working size, and pastes the rest back."""


def illustrator(bench: Bench) -> Illustrator:
    if bench.profile.paid:
        from panelwright.tools.referenced.hosted import HostedIllustrator

        return HostedIllustrator(bench)
    from panelwright.tools.diffusion.illustrating import LocalIllustrator

    return LocalIllustrator(bench)
