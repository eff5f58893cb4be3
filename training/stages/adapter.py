"""The image-prompt adapter, in diffusers' IP-Adapter format, with a small image encoder that learns along with it.

A reference shows the same character, or the same place, in another shot, so the adapter carries the look and not the
pose. The encoder starts from nothing, and is also asked for the reference's traits, which are known exactly.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image, ImageOps
from safetensors.torch import save_file
from torch import Tensor, nn
from transformers.utils.constants import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

from training import weights, world
from training.feed import Batch, Sample
from training.formats import Format
from training.stages.diffusion import Diffusion
from training.stages.stage import pixels_of
from training.traits import trait_loss, trait_numbers, trait_table, traits_of
from training.world.chance import weighted
from training.world.labels import subjects
from training.world.pages import STYLE_WEIGHTS

PLAN = {"square": (96, 5), "16:9": (54, 1)}
FILE = "ip-adapter.safetensors"
SIDE = 96
WIDTH = 128
TOKENS = 4  # fixed by the format
TRAITS = trait_table(world.WHOLE) | {"place": ["none", *dict.fromkeys(world.WHOLE.places)]}


def write(folder: Path, projection: Sequence[nn.Module], keys_and_values: Sequence[tuple[Tensor, Tensor]]) -> None:
    """The file numbers all attention layers in the U-Net's order, and every second one is cross-attention."""
    tensors = nn.ModuleDict(dict(zip(("proj", "norm"), projection, strict=True))).state_dict(prefix="image_proj.")
    for index, (key, value) in enumerate(keys_and_values):
        tensors[f"ip_adapter.{2 * index + 1}.to_k_ip.weight"] = key.detach()
        tensors[f"ip_adapter.{2 * index + 1}.to_v_ip.weight"] = value.detach()
    save_file(tensors, folder / "partial")
    (folder / "partial").replace(folder / FILE)


def cross_attention(unet: Any) -> list[Any]:
    return [module for name, module in unet.named_modules() if name.endswith("attn2")]


def create(folder: Path, unet: Any) -> None:
    """Keys start as the text's. Values start small, so that the first steps do not spoil the picture."""
    config = transformers.CLIPVisionConfig(
        image_size=SIDE,
        patch_size=8,
        hidden_size=WIDTH,
        intermediate_size=2 * WIDTH,
        num_hidden_layers=4,
        num_attention_heads=4,
        projection_dim=WIDTH,
    )
    weights.save(transformers.CLIPVisionModelWithProjection(config), folder / "image_encoder")
    width = unet.config.cross_attention_dim
    projection = nn.Linear(WIDTH, TOKENS * width), nn.LayerNorm(width)
    write(folder, projection, [(layer.to_k.weight, 0.1 * layer.to_v.weight) for layer in cross_attention(unet)])


def reference(panel: world.Panel, rng: Random) -> Image.Image:
    """The whole panel or, as often, a square round its figure."""
    picture, (rows, columns) = Image.fromarray(panel.picture), subjects(panel.labels).nonzero()
    if len(rows) and rng.random() < 0.5:
        margin = rng.randint(2, 24)
        box = columns.min() - margin, rows.min() - margin, columns.max() + margin, rows.max() + margin
        figure = picture.crop(tuple(np.clip(box, 0, picture.width)))
        return ImageOps.pad(figure, (SIDE, SIDE), color="white")
    return picture.resize((SIDE, SIDE))


def random_pair(rng: Random) -> tuple[world.Shot, world.Shot, Mapping[str, str]]:
    """A shot for the reference, one to draw, and the traits that they share."""
    style, place = weighted(rng, STYLE_WEIGHTS), world.random_place(rng, world.WHOLE)
    who, plain = world.random_character(rng, world.WHOLE), world.Place("plain", 0, "day")
    if place.kind != "plain" and rng.random() < 0.15:
        drawn = world.random_shot(rng, rng.choice([[], [who]]), place, style, world.WHOLE)
        return world.Shot([], [], place, style=style), drawn, {"place": place.kind}
    behind = plain if rng.random() < 0.6 else world.random_place(rng, world.WHOLE)
    pose = rng.choice(["standing", "standing", "walking", "sitting"])
    shown = world.Shot([who], [pose], behind, style=rng.choice(["flat", style]))
    drawn = world.random_shot(rng, [who], plain if rng.random() < 0.3 else place, style, world.WHOLE)
    return shown, drawn, traits_of(who, "none")  # the pose is not shared


class Adapter(Diffusion):
    rate = 2e-3
    plan = PLAN

    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        super().__init__(checkpoint, device)
        self.folder = checkpoint / "adapter"
        if not (self.folder / FILE).exists():
            create(self.folder, self.unet)
        self.pipeline.load_ip_adapter(str(checkpoint), "adapter", FILE)
        self.encoder = self.pipeline.image_encoder
        self.layers = [layer.processor for layer in cross_attention(self.unet)]
        self.reader = nn.Linear(WIDTH, sum(map(len, TRAITS.values())), device=device)  # not saved
        parts = [self.encoder, self.unet.encoder_hid_proj, *self.layers, self.reader]
        self.learner = nn.ModuleList(parts).requires_grad_()
        self._mean, self._spread = torch.tensor([OPENAI_CLIP_MEAN, OPENAI_CLIP_STD], device=device)[..., None, None]

    def sample(self, shape: Format, rng: Random) -> Sample:
        """Captions mostly leave the look unsaid, so that it has to come from the picture."""
        shown, drawn, traits = random_pair(rng)
        caption = world.caption(drawn, rng, detail=rng.choice((0, 0, 0.3, 1)))
        return self.pack([world.render(drawn, rng, shape.size)], caption, rng) | {
            "reference": np.asarray(reference(world.render(shown, rng), rng)),
            "traits": trait_numbers(traits, TRAITS),
        }

    def loss(self, batch: Batch) -> Tensor:
        pixels = pixels_of(batch["reference"])
        seen = self.encoder((pixels + 0.02 * torch.randn_like(pixels) - self._mean) / self._spread).image_embeds
        kept = torch.rand_like(seen[:, :1]) > 0.1  # guidance pushes away from an embedding of zeros
        reading = trait_loss(self.reader(seen), batch["traits"], TRAITS)
        return super().loss(batch | {"seen": seen * kept}) + 0.1 * reading

    def predict(self, noisy: Tensor, times: Tensor, text: Tensor, batch: Batch) -> Tensor:
        prompt = {"image_embeds": [batch["seen"][:, None]]}
        velocity: Tensor = self.unet(noisy, times, text, added_cond_kwargs=prompt).sample
        return velocity

    def save(self) -> None:
        [projection] = self.unet.encoder_hid_proj.image_projection_layers
        pairs = [(layer.to_k_ip[0].weight, layer.to_v_ip[0].weight) for layer in self.layers]
        write(self.folder, (projection.image_embeds, projection.norm), pairs)
        weights.save(self.encoder, self.folder / "image_encoder")
