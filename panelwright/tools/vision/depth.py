"""Depth maps for ControlNet: one channel from 0 to 1, near is bright."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
import transformers
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.vision.networks import load_network, load_processor


class DepthEstimator:
    def __init__(self, name: str) -> None:
        self.model = load_network(transformers.AutoModelForDepthEstimation, name)
        self.processor = load_processor(name)

    def __call__(self, picture: Image.Image) -> Tensor:
        depth = self.model(**self.processor(picture, return_tensors="pt").to(self.model.device)).predicted_depth
        depth = F.interpolate(depth[None], picture.size[::-1], mode="bilinear")[0]
        return (depth - depth.min()) / (depth.max() - depth.min() + 1e-6)


def estimator(bench: Bench) -> DepthEstimator:
    name = bench.profile.vision.depth
    return bench.models.get(name, DepthEstimator, name)


def depth_maps(bench: Bench, pictures: Sequence[Image.Image]) -> Tensor:
    return torch.stack([estimator(bench)(picture) for picture in pictures])
