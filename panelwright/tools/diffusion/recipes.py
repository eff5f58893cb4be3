"""What differs between the ways of learning a concept. One loop in `concepts.py` runs them all."""

from dataclasses import dataclass
from typing import Literal

from panelwright.tools.diffusion.backbone import Backbone
from panelwright.values import Method


@dataclass(frozen=True)
class Recipe:
    places: int = 0
    """How many places in the text its token takes. With none, `words` stand for the mark."""
    words: str = ""
    lora: Literal["attention", "keys and values", "style block"] | None = None
    prior: bool = False
    """It also rehearses the bare model's own pictures of the class, so that the class stays as it was."""
    shows: Literal["reference", "image prompt"] | None = None
    """How the picture itself reaches the denoiser."""

    def layers(self, model: Backbone) -> list[str]:
        if self.lora == "keys and values":
            return [f"{name}.{part}" for name in model.cross_attention for part in model.text_targets]
        attention = {*model.self_attention, *model.cross_attention} if self.lora else set()
        wanted = {f"{name}.{part}" for name in attention for part in model.lora_targets}
        start = model.style_block if self.lora == "style block" else ""
        return [name for name in model.layers if name in wanted and name.startswith(start)]


RECIPES: dict[Method, Recipe] = {
    "lora": Recipe(places=1, lora="attention"),
    "textual-inversion": Recipe(places=8),
    "dreambooth": Recipe(words="sks", lora="attention", prior=True),
    # The paper trains these layers whole and then compresses the change. A low rank from the start is as small.
    "custom-diffusion": Recipe(places=1, lora="keys and values"),
    "reference": Recipe(places=4, shows="reference"),
    "ip-adapter": Recipe(shows="image prompt"),
}
