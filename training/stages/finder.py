"""The finder, which outlines and names every figure and prop."""

import json
from random import Random
from typing import Any

import torch
import torch.nn.functional as F
import transformers
from torch import Tensor

from training import weights, world
from training.collage import EVERY_STYLE, KINDS, collage
from training.feed import Lesson, Sample
from training.formats import PANEL_SIZES
from training.stages.perception import Perception
from training.world.pen import SIZE, SQUARE

WIDTH = 224


def sample(rng: Random) -> Sample:
    """A window on a panel of any shape, mirrored half the time."""
    width, height = rng.choice([SQUARE, SQUARE, *PANEL_SIZES])
    panel = collage(rng, EVERY_STYLE, world.WHOLE, (width, height))
    top, left, step = rng.randint(0, height - SIZE), rng.randint(0, width - WIDTH), rng.choice((-1, 1))
    window = slice(top, top + SIZE), slice(left, left + WIDTH)
    return {"picture": panel.picture[window][:, ::step], "truth": panel.kinds[window][:, ::step]}


class Finder(Perception):
    folder = "finder"

    def lessons(self) -> list[Lesson]:
        return [Lesson("panels", sample, 64, least=2)]  # one of its batch norms sees one value for each picture

    def new_model(self) -> Any:
        """HGNet rather than ResNet, whose stem cannot stop at half size, which outlines need."""
        widths = [48, 96, 192, 256]
        backbone = transformers.HGNetV2Config(
            stem_channels=[3, 16, 24],
            stem_strides=[2, 1, 1, 1, 1],
            embedding_size=24,
            hidden_sizes=widths,
            stage_in_channels=[24, *widths[:-1]],
            stage_mid_channels=[24, 48, 80, 96],
            stage_out_channels=widths,
            stage_num_blocks=[1, 2, 3, 1],
            stage_numb_of_layers=[2, 2, 2, 2],
            stage_downsample=[True] * 4,
            stage_light_block=[False] * 4,
            stage_kernel_size=[3] * 4,
            out_features=["stem", "stage1", "stage2", "stage3", "stage4"],
        )
        config = transformers.UperNetConfig(
            backbone_config=backbone,
            hidden_size=48,
            pool_scales=[1],
            use_auxiliary_head=False,
            id2label=dict(enumerate(KINDS)),
            alike=[list(world.WHOLE.people)],
        )
        return transformers.UperNetForSemanticSegmentation(config)

    def inherit(self, earlier: dict[str, Tensor]) -> dict[str, Tensor]:
        """Classes are matched by name, so that it keeps what it knew when the world grows.

        A new class starts as the mean of the things, since random weights would find it all over the scenery.
        """
        names = json.loads((self.checkpoint / self.folder / "config.json").read_text())["id2label"]
        kept = {KINDS.index(name): int(row) for row, name in names.items() if name in KINDS}
        for name, fresh in self.model.decode_head.classifier.state_dict(prefix="decode_head.classifier.").items():
            fresh[:] = earlier[name][1:].mean(0)
            fresh[list(kept)] = earlier[name][list(kept.values())]
            earlier[name] = fresh
        return earlier

    def error(self, pixels: Tensor, truth: Tensor) -> Tensor:
        """Learns the outline at full size, because cut-outs show every stray pixel, and the names on a coarse grid."""
        logits = self.model.decode_head(self.model.backbone(pixels).feature_maps).permute(0, 2, 3, 1)
        scenery, things = logits.split([1, len(KINDS) - 1], 3)
        odds = things.float().logsumexp(3) - scenery[..., 0]
        odds = F.interpolate(odds[:, None], scale_factor=2, mode="bilinear")[:, 0]
        outline = F.binary_cross_entropy_with_logits(odds.float(), (truth > 0).float())
        coarse = truth[:, ::4, ::4].flatten(1).long()
        areas = (
            coarse.new_zeros(len(coarse), len(KINDS)).scatter_add(1, coarse, torch.ones_like(coarse)).gather(1, coarse)
        )
        shares = ((coarse > 0) * (areas + 4) ** -0.7).flatten()  # or small props would hardly count
        names = F.cross_entropy(
            things[:, ::2, ::2].flatten(0, 2).float(), (coarse.flatten() - 1).relu(), reduction="none"
        )
        return (names * shares).sum() / (shares.sum() + 1e-6) + 10 * outline

    def save(self) -> None:
        super().save()
        processor = transformers.SegformerImageProcessor(do_resize=False, do_normalize=False)
        weights.save(processor, self.checkpoint / self.folder)
