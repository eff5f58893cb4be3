"""Reads a figure's traits from a picture. It shares no weights and no method with the Auditor.

`python -m benchmarks.judge` measures its own error on rendered pairs, and needs the training world's sprites.
"""

import dataclasses
import functools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from training import world
from training.traits import TRAITS, crop

COMPARED = ("kind", "coat", "hair", "top", "hat", "hat_colour", "cape", "scarf")
STRICT = (*COMPARED, "hairstyle", "glasses")
Edges = tuple[float, float, float, float]


@functools.cache
def _model() -> Any:
    return transformers.AutoModelForImageClassification.from_pretrained(
        Path(__file__).parent / "judge_model", dtype=torch.float32
    )


@torch.no_grad()
def read(picture: Image.Image, box: Edges) -> dict[str, str]:
    pixels = torch.from_numpy(np.array(crop(picture, box))).permute(2, 0, 1)[None] / 255
    heads = _model()(pixels).logits[0].split([len(values) for values in TRAITS.values()])
    return {name: values[int(head.argmax())] for (name, values), head in zip(TRAITS.items(), heads, strict=True)}


def disagreements(sheet: dict[str, str], seen: dict[str, str], names: Sequence[str] = COMPARED) -> list[str]:
    """Empty if the figure is on model. All people are one kind, since they differ only in the length of their legs."""

    def value(traits: dict[str, str], name: str) -> str:
        return "person" if name == "kind" and traits[name] in world.PEOPLE else traits[name]

    return [f"{name}: {sheet[name]} > {seen[name]}" for name in names if value(sheet, name) != value(seen, name)]


def _read_rendered(who: world.Character, place: world.Place, rng: random.Random) -> dict[str, str]:
    picture, labels, _ = world.render(world.Shot([who], [rng.choice(list(world.POSES)[:-1])], place), rng)
    rows, columns = (labels // 16 == 1).nonzero()
    return read(Image.fromarray(picture), (columns.min(), rows.min(), columns.max(), rows.max()))


def _changed(who: world.Character, rng: random.Random) -> world.Character:
    options: dict[str, list[Any]] = {
        "coat": list(world.SKIN if who.kind in world.PEOPLE else world.COLOURS),
        "cape": [None, *world.COLOURS],
        "scarf": [None, *world.COLOURS],
        "hat": [None, *world.HATS],
    }
    options |= {"top": list(world.COLOURS)} if who.garment else {}
    options |= {"hair": list(world.HAIR)} if who.hair else {}
    name = rng.choice(list(options))
    return dataclasses.replace(who, **{name: rng.choice([v for v in options[name] if v != getattr(who, name)])})


def main(pairs: int = 400) -> None:
    rng, alarms, misses = random.Random("held out"), 0, 0
    for _ in range(pairs):
        while (who := world.random_character(rng)).kind in world.CREATURES:
            pass
        sheet = _read_rendered(who, world.Place("plain", 0, "day"), rng)
        alarms += bool(disagreements(sheet, _read_rendered(who, world.random_place(rng), rng)))
        misses += not disagreements(sheet, _read_rendered(_changed(who, rng), world.random_place(rng), rng))
    print(f"Fails {alarms} of {pairs} unchanged figures; passes {misses} of {pairs} with one trait changed.")


if __name__ == "__main__":
    main()
