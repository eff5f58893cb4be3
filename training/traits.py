"""The traits that a model can be asked to read from a figure, and the crop that the benchmarks' judge reads."""

from collections.abc import Mapping

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from training import world
from training.world.cast import GARMENTS
from training.world.casting import COVERINGS
from training.world.roles import ROLES

CROP = 128
Table = dict[str, list[str]]


def trait_table(repertoire: world.Repertoire) -> Table:
    colours = ["none", *world.COLOURS]
    costumes = [ROLES[role].costume for role in repertoire.roles]
    coverings = COVERINGS.values() if repertoire.covering else ()
    table = {
        "kind": ["none", *repertoire.people, *repertoire.animals, *repertoire.creatures],
        "coat": [*colours, *world.SKIN],
        "hair": ["none", *world.HAIR],
        "hairstyle": [
            "none",
            "pigtails",
            "long",
            "ponytail",
            "curly",
            "bun",
            "short",
            "spiky",
            "bald",
            *["tuft"] * ("baby" in repertoire.people),
        ],
        "garment": [
            "none",
            *GARMENTS,
            *repertoire.garments,
            *(one["garment"] for one in costumes),
        ],
        "top": colours,
        "hat": ["none", *repertoire.hats, *coverings, *(one.get("hat", "none") for one in costumes)],
        "hat_colour": colours,
        "cape": colours,
        "scarf": colours,
        "glasses": ["none", "glasses"],
        "pose": ["none", *repertoire.poses],
    }
    return {name: list(dict.fromkeys(values)) for name, values in table.items()}


TRAITS = trait_table(world.CORE)


def trait_numbers(traits: Mapping[str, str], table: Table) -> NDArray[np.uint8]:
    return np.array([values.index(traits.get(name, "none")) for name, values in table.items()], np.uint8)


def trait_loss(logits: Tensor, numbers: Tensor, table: Table) -> Tensor:
    heads = torch.split(logits.float(), [len(values) for values in table.values()], 1)
    return torch.stack([F.cross_entropy(head, numbers[:, i].long()) for i, head in enumerate(heads)]).mean()


def traits_of(who: world.Character, pose: str) -> dict[str, str]:
    values = {
        "kind": who.kind,
        "coat": who.coat,
        "hair": who.hair,
        "hairstyle": who.hairstyle,
        "garment": who.garment,
        "top": who.top if who.garment else None,
        "hat": who.hat,
        "hat_colour": who.hat_colour if who.hat not in (None, "crown") else None,
        "cape": who.cape,
        "scarf": who.scarf,
        "glasses": "glasses" if who.glasses else None,
        "pose": None if who.kind in world.CREATURES else pose,
    }
    return {name: value or "none" for name, value in values.items()}


def crop(picture: Image.Image, box: tuple[float, float, float, float]) -> Image.Image:
    """The box with a small margin, centred on a grey square so that neighbours stay out of sight."""
    left, top, right, bottom = box
    margin = 0.06 * max(right - left, bottom - top)
    part = picture.crop((round(left - margin), round(top - margin), round(right + margin), round(bottom + margin)))
    side = max(part.size)
    square = Image.new("RGB", (side, side), "gray")
    square.paste(part, ((side - part.width) // 2, (side - part.height) // 2))
    return square.resize((CROP, CROP), Image.Resampling.BILINEAR)
