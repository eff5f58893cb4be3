"""The depth estimator."""

from random import Random
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image
from torch import Tensor

from training import weights, world
from training.collage import EVERY_STYLE, collage
from training.feed import Lesson, Sample
from training.formats import PANEL_SIZES
from training.stages.perception import Perception
from training.world.pen import SIZE, SQUARE


def sample(rng: Random) -> Sample:
    """A panel of any shape, squeezed into a square as the processor does, and mirrored half the time."""
    panel = collage(rng, EVERY_STYLE, world.WHOLE, rng.choice([SQUARE, *PANEL_SIZES]))
    step = rng.choice((-1, 1))
    picture = Image.fromarray(panel.picture).resize(SQUARE)
    depth = Image.fromarray(panel.depth).resize(SQUARE, Image.Resampling.NEAREST)
    return {"picture": np.asarray(picture)[:, ::step], "truth": np.asarray(depth)[:, ::step]}


class Depth(Perception):
    folder = "depth"

    def lessons(self) -> list[Lesson]:
        return [Lesson("panels", sample, 48)]

    def new_model(self) -> Any:
        """A hybrid DPT: a ResNet's fine features for the edges, under a small transformer for the layout."""
        backbone = transformers.ResNetConfig(
            embedding_size=24,
            hidden_sizes=[32, 48, 64],
            depths=[1, 2, 2],
            layer_type="basic",
            out_features=["stage1", "stage2", "stage3"],
        )
        config = transformers.DPTConfig(
            is_hybrid=True,
            backbone_config=backbone,
            backbone_featmap_shape=[1, 64, SIZE // 16, SIZE // 16],
            image_size=SIZE,
            hidden_size=64,
            intermediate_size=128,
            num_hidden_layers=2,
            num_attention_heads=2,
            backbone_out_indices=[0, 0, 0, 1],
            neck_hidden_sizes=[32, 48, 64, 64],
            reassemble_factors=[1, 1, 1, 0.5],
            fusion_hidden_size=32,
            use_batch_norm_in_fusion_residual=True,
        )
        model: Any = transformers.DPTForDepthEstimation(config)
        torch.nn.init.constant_(model.head.head[-2].bias, 0.4)  # keeps the last ReLU alive
        return model

    def error(self, pixels: Tensor, truth: Tensor) -> Tensor:
        """The error, and its slopes, which keep edges sharp."""
        error: Tensor = self.model(pixel_values=pixels).predicted_depth.float() - truth / 255
        return error.abs().mean() + error.diff(dim=1).abs().mean() + error.diff(dim=2).abs().mean()

    def save(self) -> None:
        super().save()
        processor = transformers.DPTImageProcessor(size={"height": SIZE, "width": SIZE}, do_normalize=False)
        weights.save(processor, self.checkpoint / self.folder)
