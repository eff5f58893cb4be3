"""The depth ControlNet, which learns against the frozen denoiser."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import diffusers
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from training import weights, world
from training.feed import Batch, Sample
from training.stages.diffusion import Diffusion, as_grids, quickened

PLAN = {"square": (48, 4), "2x2": (12, 2), "16:9": (28, 1)}
FOLDER = "model/controlnet"


def new_controlnet(unet: Any) -> Any:
    """The U-Net's encoder without its attention, since it only has to carry shapes."""
    shared = ("in_channels", "block_out_channels", "layers_per_block", "cross_attention_dim", "norm_num_groups")
    controlnet = diffusers.ControlNetModel(
        down_block_types=("DownBlock2D",) * len(unet.down_blocks),
        mid_block_type="UNetMidBlock2D",
        conditioning_embedding_out_channels=(8, 16, 48, 96),
        **{name: unet.config[name] for name in shared},
    )
    controlnet.load_state_dict(unet.state_dict(), strict=False)
    return controlnet


def as_estimated(depth: Tensor) -> Tensor:
    """Exact depth at half size, made like an estimator's: often soft, and off in contrast and scale."""
    soft, contrast, scale = torch.rand(3, len(depth), 1, 1, 1, device=depth.device)
    depth = torch.where(soft < 0.6, F.avg_pool2d(depth, 5, 1, 2, count_include_pad=False), depth)
    depth = (depth ** (0.7 + 0.7 * contrast) * (0.85 + 0.3 * scale)).clamp(0, 1)
    depth = F.interpolate(depth, scale_factor=2, mode="bilinear")
    return depth.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)


class ControlNet(Diffusion):
    rate = 1.5e-3
    plan = PLAN

    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        super().__init__(checkpoint, device)
        begun = (checkpoint / FOLDER).is_dir()
        self.learner = self.load(diffusers.ControlNetModel, FOLDER) if begun else self.place(new_controlnet(self.unet))
        self._quick = quickened(self.learner)

    def pack(self, panels: Sequence[world.Panel], caption: str, rng: Random) -> Sample:
        depth = np.stack([panel.depth[None, ::2, ::2] for panel in panels])
        return super().pack(panels, caption, rng) | {"depth": depth}

    def predict(self, noisy: Tensor, times: Tensor, text: Tensor, batch: Batch) -> Tensor:
        down, middle = self._quick(noisy, times, text, as_estimated(as_grids(batch["depth"]) / 255), return_dict=False)
        velocity: Tensor = self.quick_unet(
            noisy, times, text, down_block_additional_residuals=down, mid_block_additional_residual=middle
        ).sample
        return velocity

    def save(self) -> None:
        weights.save(self.learner, self.checkpoint / FOLDER)
