"""DINO features: one vector for a whole picture, and one for each patch of it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch.nn.functional as F
import transformers
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.vision.networks import load_network, load_processor


class Features(NamedTuple):
    """Every vector has unit length."""

    whole: Tensor
    patches: Tensor


class Dino:
    def __init__(self, name: str) -> None:
        self.model = load_network(transformers.AutoModel, name, half=True)
        self.processor = load_processor(name)

    def _run(self, pictures: Sequence[Image.Image], **options: bool) -> Any:
        inputs = self.processor(pictures, do_resize=False, do_center_crop=False, return_tensors="pt")
        return self.model(**inputs.to(self.model.device, self.model.dtype), **options)

    def _grid(self, picture: Image.Image) -> tuple[int, int]:
        return picture.height // self.model.config.patch_size, picture.width // self.model.config.patch_size

    def look(self, pictures: Sequence[Image.Image]) -> list[Features]:
        """The pictures must be of one size."""
        rows, columns = self._grid(pictures[0])
        states = F.normalize(self._run(pictures).last_hidden_state.float(), dim=2).cpu()
        return [Features(one[0], one[-rows * columns :]) for one in states]

    def attention(self, picture: Image.Image) -> Tensor:
        """How much the last layer attends to each patch. It dwells on figures, and most on their faces."""
        rows, columns = self._grid(picture)
        self.model.set_attn_implementation("eager")  # the fused kernel keeps no weights
        try:
            weights: Tensor = self._run([picture], output_attentions=True).attentions[-1]
        finally:
            self.model.set_attn_implementation("sdpa")
        return weights[0, :, 0, -rows * columns :].float().mean(0).view(rows, columns).cpu()


def dino(bench: Bench) -> Dino:
    name = bench.profile.vision.features
    return bench.models.get(name, Dino, name)


def features(bench: Bench, picture: Image.Image) -> Features:
    return dino(bench).look([picture])[0]
