"""DINO features: one vector for a whole picture, and one for each patch of it."""

import functools
from typing import NamedTuple

import torch.nn.functional as F
import transformers
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.vision.finder import load_network, load_processor


class Features(NamedTuple):
    """Every vector has unit length."""

    whole: Tensor
    patches: Tensor


class Dino:
    def __init__(self, name: str) -> None:
        self.model = load_network(transformers.AutoModel, name)
        self.processor = load_processor(name)
        # A story's sheets are looked at again for every panel.
        self.look = functools.lru_cache(64)(self._look)

    def _look(self, pixels: bytes, size: tuple[int, int]) -> Features:
        picture = Image.frombytes("RGB", size, pixels)
        inputs = self.processor(picture, do_resize=False, do_center_crop=False, return_tensors="pt")
        states = F.normalize(self.model(**inputs.to(self.model.device)).last_hidden_state[0], dim=1).cpu()
        count = (size[0] // self.model.config.patch_size) * (size[1] // self.model.config.patch_size)
        return Features(states[0], states[-count:])


def dino(bench: Bench) -> Dino:
    name = bench.profile.vision.features
    return bench.models.get(name, Dino, name)


def features(bench: Bench, picture: Image.Image) -> Features:
    return dino(bench).look(picture.tobytes(), picture.size)
