"""The image-prompt adapter, in diffusers' IP-Adapter format, with a small image encoder that learns along with it.

A reference shows the same character, or the same place, in another shot, so the adapter carries the look and not the
pose. The encoder starts from nothing, and is also asked for the reference's traits, which are known exactly.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
import transformers
from PIL import Image, ImageOps
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers.utils.constants import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

from training import weights, world
from training.feed import Batch, Sample
from training.stages.stage import pixels_of
from training.traits import trait_loss, trait_numbers, trait_table, traits_of
from training.world.chance import weighted
from training.world.labels import subjects
from training.world.pages import random_script
from training.world.places import GROUNDS

FILE = "ip-adapter.safetensors"
SIDE = 96
WIDTH = 128
TOKENS = 4  # fixed by the format
TRAITS = trait_table(world.WHOLE) | {"place": ["none", *dict.fromkeys(world.WHOLE.places)]}
BEHIND = {"studio": 6, "plain": 2, "anywhere": 2}


def random_pair(rng: Random) -> tuple[world.Shot, world.Shot, Mapping[str, str]]:
    """A shot for the reference, one to draw, and the traits that they share."""
    while len((drawn := random_script(rng, 1, replace(world.WHOLE, studio=0.6)).shots[0]).cast) > 2:
        pass
    if not drawn.cast:
        return replace(drawn, framing="medium"), drawn, {} if drawn.place.bare else {"place": drawn.place.kind}
    who, behind = rng.choice(drawn.cast), weighted(rng, BEHIND)
    place = world.Place(behind, 0, "day") if behind in GROUNDS else world.random_place(rng, world.WHOLE)
    shown = world.Shot([who], ["standing"], place)
    if rng.random() < 0.35:
        shown = replace(world.random_shot(rng, [who], place, "flat", world.WHOLE), view="front")
    shown = replace(
        shown, prop=shown.prop if "holding" in shown.poses else None, style=rng.choice(["flat", drawn.style])
    )
    return shown, drawn, traits_of(who, "none")  # the pose is not shared


def sample(shown: world.Shot, traits: Mapping[str, str], rng: Random) -> Sample:
    """Mostly a square round the figure, as the product gives it, and otherwise the whole panel."""
    panel = world.render(shown, rng)
    picture, (rows, columns) = Image.fromarray(panel.picture), subjects(panel.labels).nonzero()
    if len(rows) and (shown.cast or shown.place.bare) and rng.random() < 0.8:
        margin = rng.choice((1, 2, rng.randint(2, 24)))
        box = columns.min() - margin, rows.min() - margin, columns.max() + margin, rows.max() + margin
        ground = tuple(panel.picture[0, 0].tolist()) if shown.place.bare else "white"
        picture = ImageOps.pad(picture.crop(tuple(np.clip(box, 0, picture.width))), (SIDE, SIDE), color=ground)
    return {"reference": np.asarray(picture.resize((SIDE, SIDE))), "traits": trait_numbers(traits, TRAITS)}


def cross_attention(unet: Any) -> list[Any]:
    return [module for name, module in unet.named_modules() if name.endswith("attn2")]


def _new_encoder() -> Any:
    config = transformers.CLIPVisionConfig(
        image_size=SIDE,
        patch_size=8,
        hidden_size=WIDTH,
        intermediate_size=2 * WIDTH,
        num_hidden_layers=4,
        num_attention_heads=4,
        projection_dim=WIDTH,
    )
    return transformers.CLIPVisionModelWithProjection(config)


def _pair(layer: Any) -> nn.ModuleDict:
    """Keys start as the text's. Values start small, so that the first steps do not spoil the picture."""
    keys, values = (nn.Linear(layer.to_k.in_features, layer.to_k.out_features, bias=False) for _ in range(2))
    keys.weight.data, values.weight.data = layer.to_k.weight.data.clone(), 0.1 * layer.to_v.weight.data
    return nn.ModuleDict({"to_k_ip": keys, "to_v_ip": values})


class Adapter(nn.Module):
    def __init__(self, folder: Path, unet: Any) -> None:
        super().__init__()
        self._folder, width = folder, unet.config.cross_attention_dim
        self.projection = nn.ModuleDict({"proj": nn.Linear(WIDTH, TOKENS * width), "norm": nn.LayerNorm(width)})
        # The file numbers all attention layers in the U-Net's order, and every second one is cross-attention.
        self.pairs = nn.ModuleDict({str(2 * i + 1): _pair(layer) for i, layer in enumerate(cross_attention(unet))})
        self.reader = nn.Linear(WIDTH, sum(map(len, TRAITS.values())))  # not saved
        self.colours = nn.Buffer(torch.tensor([OPENAI_CLIP_MEAN, OPENAI_CLIP_STD])[..., None, None])
        self.encoder = _new_encoder()
        if (folder / FILE).exists():
            self._filed().load_state_dict(load_file(folder / FILE))
            self.encoder = type(self.encoder).from_pretrained(folder / "image_encoder", dtype=torch.float32)

    def _filed(self) -> nn.Module:
        return nn.ModuleDict({"image_proj": self.projection, "ip_adapter": self.pairs})

    def save(self) -> None:
        weights.save(self.encoder, self._folder / "image_encoder")
        save_file(self._filed().state_dict(), self._folder / "partial")
        (self._folder / "partial").replace(self._folder / FILE)

    @contextmanager
    def showing(self, unet: Any, batch: Batch) -> Iterator[Tensor]:
        """The U-Net attends to the batch's references meanwhile. Gives the error in reading their traits."""
        pixels, (mean, spread), asked = pixels_of(batch["reference"]), self.colours, list[Tensor]()
        seen = self.encoder((pixels + 0.02 * torch.randn_like(pixels) - mean) / spread).image_embeds
        kept = torch.rand_like(seen[:, :1]) > 0.1  # guidance pushes away from an embedding of zeros
        tokens = self.projection["norm"](self.projection["proj"](seen * kept).unflatten(1, (TOKENS, -1)))

        def attend(heads: int, pair: Any, _: nn.Module, inputs: tuple[Tensor]) -> Tensor:
            parts = asked.pop(), pair.to_k_ip(tokens), pair.to_v_ip(tokens)
            query, key, value = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in parts)
            return inputs[0] + F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)

        with ExitStack() as hooks:
            for layer, pair in zip(cross_attention(unet), self.pairs.values(), strict=True):
                hooks.enter_context(layer.to_q.register_forward_hook(lambda _, __, query: asked.append(query)))
                hooks.enter_context(layer.to_out[0].register_forward_pre_hook(partial(attend, layer.heads, pair)))
            yield trait_loss(self.reader(seen), batch["traits"], TRAITS)
