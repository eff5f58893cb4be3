"""SAM or SAM 2: outlines what lies in a box, or under a point."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
import transformers
from accelerate.utils import send_to_device
from PIL import Image
from torch import Tensor

from panelwright.configs.profile import locate
from panelwright.tools.bench import Bench
from panelwright.tools.device import best_device
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.networks import load_network, load_processor

CPU_SIDE = 512
"""SAM 2 can work at half its usual side, in a fifth of the time."""
AT_ONCE = 16


class Sam:
    def __init__(self, name: str) -> None:
        table, _ = transformers.PreTrainedConfig.get_config_dict(locate(name))
        if table["model_type"] == "sam":
            self.model, self.processor = load_network(transformers.SamModel, name), load_processor(name)
        else:
            # The published checkpoints are for video, and hold the picture model within them.
            config = transformers.Sam2Config(
                **{part: table[part] for part in ("vision_config", "prompt_encoder_config", "mask_decoder_config")}
            )
            side = config.prompt_encoder_config.image_size
            side = min(side, CPU_SIDE) if best_device().type == "cpu" else side
            config.prompt_encoder_config.image_size = side
            config.vision_config.backbone_feature_sizes = [[side // stride] * 2 for stride in (4, 8, 16)]
            self.model = load_network(transformers.Sam2Model, name, config=config)
            self.processor = transformers.Sam2ImageProcessor(size={"height": side, "width": side})
        # The embedding is most of the work, and an audit, an edit and the next audit all ask about one picture.
        self._embedded = functools.lru_cache(12)(self._embed)

    def _embed(self, pixels: bytes, size: tuple[int, int]) -> tuple[Any, Tensor]:
        """Also the width and height that the picture takes up in the model's input, which SAM pads and SAM 2 fills."""
        inputs = self.processor(Image.frombytes("RGB", size, pixels), return_tensors="pt")
        [taken] = inputs.get("reshaped_input_sizes", torch.tensor([inputs.pixel_values.shape[2:]]))
        return self.model.get_image_embeddings(inputs.pixel_values.to(self.model.device)), taken.flip(0)

    def _ask(self, picture: Image.Image, kind: str, prompts: Tensor, several: bool) -> Tensor:
        """Coarse logits. Prompts are (x, y) pairs in fractions."""
        embedding, taken = self._embedded(picture.tobytes(), picture.size)
        prompts = (prompts * taken).float().to(self.model.device)
        embedding = send_to_device(embedding, self.model.device)  # the model may have left the GPU since
        outputs = [
            self.model(image_embeddings=embedding, multimask_output=several, **{kind: some[None]})
            for some in (prompts.flatten(1) if kind == "input_boxes" else prompts).split(AT_ONCE)
        ]
        logits = torch.cat([output.pred_masks[0].flatten(0, 1) for output in outputs]).cpu()
        width, height = (taken * logits.shape[-1] / self.model.config.prompt_encoder_config.image_size).round().int()
        return logits[:, :height, :width]

    def in_boxes(self, picture: Image.Image, boxes: Sequence[Sequence[float]]) -> Tensor:
        """Coarse logits for each box, whose edges are fractions of the picture."""
        return self._ask(picture, "input_boxes", torch.tensor(boxes).clamp(0, 1).view(-1, 2, 2), several=False)

    def under_points(self, picture: Image.Image, points: Tensor) -> Tensor:
        """Three guesses for each point, such as a sleeve, a jacket and its wearer."""
        return self._ask(picture, "input_points", points[:, None], several=True)


def enlarge(logits: Tensor, size: tuple[int, int]) -> Mask:
    return np.asarray(F.interpolate(logits[None, None], size[::-1], mode="bilinear")[0, 0] > 0)


def outliner(bench: Bench) -> Sam:
    name = bench.profile.vision.outliner
    return bench.models.get(name, Sam, name)
