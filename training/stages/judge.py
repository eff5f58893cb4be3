"""The benchmarks' judge, which reads a figure's traits. Like them, it keeps to the core repertoire's looks."""

from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
import transformers
from PIL import Image
from torch import Tensor

from training import world
from training.collage import collage
from training.feed import Lesson, Sample
from training.stages.perception import Perception
from training.traits import TRAITS, crop, trait_loss, trait_numbers, traits_of
from training.world.pen import SQUARE

JUDGED = replace(world.CORE, to_scale=True, pet=0.3, turned=0.4, studio=0.3)
COLOURED = {"flat": 0.85, "comic": 0.08, "watercolor": 0.07}


def sample(rng: Random) -> Sample:
    """A figure's crop and its traits; now and then an empty spot, so that the judge can say "nobody"."""
    while True:
        panel = collage(rng, COLOURED, JUDGED, SQUARE)
        slot = rng.randint(1, max(1, len(panel.figures)))
        rows, columns = (panel.owners == slot).nonzero()
        if not panel.figures:
            box, traits = np.array([80.0, 90, 170, 240]) + rng.uniform(-70, 70) * np.array([1, 0, 1, 0]), {}
        elif len(rows) > 400:
            box = np.array([columns.min(), rows.min(), columns.max(), rows.max()], float)
            traits = traits_of(*panel.figures[slot - 1])
        else:
            continue
        left, top, right, bottom = (edge + rng.gauss(0, 0.025 * (box[3] - box[1])) for edge in box)
        picture = crop(Image.fromarray(panel.picture), (left, top, max(right, left + 8), max(bottom, top + 8)))
        return {"picture": np.asarray(picture), "truth": trait_numbers(traits, TRAITS)}


class Judge(Perception):
    folder = "judge"

    def lessons(self) -> list[Lesson]:
        return [Lesson("figures", sample, 256)]

    def new_model(self) -> Any:
        labels = [f"{name}={value}" for name, values in TRAITS.items() for value in values]
        config = transformers.ResNetConfig(
            embedding_size=32,
            hidden_sizes=[48, 96, 192],
            depths=[2, 2, 2],
            layer_type="basic",
            id2label=dict(enumerate(labels)),
        )
        return transformers.ResNetForImageClassification(config)

    def error(self, pixels: Tensor, truth: Tensor) -> Tensor:
        return trait_loss(self.model(pixel_values=pixels).logits, truth, TRAITS)
