"""Enlarges a finished panel with a small network, in the layout of Real-ESRGAN's compact models."""

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor, nn

from panelwright.configs.profile import locate
from panelwright.tools.bench import Bench
from panelwright.tools.device import best_device
from panelwright.tools.requests import Enlarge, Picture
from panelwright.tools.vision import masks


class Compact(nn.Module):
    def __init__(self, width: int, depth: int, factor: int) -> None:
        super().__init__()
        layers = [(nn.Conv2d(width if index else 3, width, 3, padding=1), nn.PReLU(width)) for index in range(depth)]
        last = nn.Conv2d(width, 3 * factor**2, 3, padding=1)
        self.body, self.factor = nn.Sequential(*(part for pair in layers for part in pair), last), factor

    def forward(self, pixels: Tensor) -> Tensor:
        return F.pixel_shuffle(self.body(pixels), self.factor) + F.interpolate(pixels, scale_factor=self.factor)


class Upscaler:
    def __init__(self, file: str) -> None:
        weights = load_file(locate(file))
        depth = len(weights) // 3
        factor = round((len(weights[f"body.{2 * depth}.bias"]) / 3) ** 0.5)
        self.network = Compact(len(weights["body.0.bias"]), depth, factor).requires_grad_(False)
        self.network.load_state_dict(weights)

    def __call__(self, picture: Image.Image) -> Image.Image:
        pixels = torch.tensor(np.asarray(picture), device=best_device())[None].permute(0, 3, 1, 2) / 255
        return Image.fromarray(
            (255 * self.network(pixels)[0].permute(1, 2, 0)).round().clamp(0, 255).byte().cpu().numpy()
        )


def enlarge(bench: Bench, request: Enlarge) -> Picture:
    """Whatever an edit left alone in the small picture stays as it was in the large one."""
    name, picture = bench.profile.vision.upscaler or "", bench.picture(request.picture)
    large = bench.models.get(name, Upscaler, name)(picture)
    if request.earlier and (before := bench.picture(request.earlier.of)).size == picture.size:
        # Within a change, a pixel may happen to keep its colour.
        changed = masks.as_picture(masks.shrink(masks.grow((np.asarray(before) != np.asarray(picture)).any(2), 4), 4))
        large = Image.composite(
            large, bench.picture(request.earlier.file), changed.resize(large.size, Image.Resampling.NEAREST)
        )
    return Picture(file=bench.keep_picture(large))
