"""Doubles a picture's size with a small network, in the layout of Real-ESRGAN's compact models."""

import torch.nn.functional as F
from torch import Tensor, nn


class Compact(nn.Module):
    def __init__(self, width: int, depth: int, factor: int) -> None:
        super().__init__()
        layers = [(nn.Conv2d(width if index else 3, width, 3, padding=1), nn.PReLU(width)) for index in range(depth)]
        self.body = nn.Sequential(
            *(part for pair in layers for part in pair), nn.Conv2d(width, 3 * factor**2, 3, padding=1)
        )
        self.factor = factor

    def forward(self, pixels: Tensor) -> Tensor:
        return F.pixel_shuffle(self.body(pixels), self.factor) + F.interpolate(pixels, scale_factor=self.factor)
