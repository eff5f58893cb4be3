"""Draws a fixed set of prompts from several sets of weights, side by side and from the same noise."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import diffusers
import torch
from PIL import Image

from training.formats import FORMATS
from training.sheets import card, contact_sheet

GUIDANCE = 3


class Prompt(NamedTuple):
    text: str
    format: str


def read_prompts(path: Path) -> dict[str, list[Prompt]]:
    """Each group makes one picture. In the file, a group lists its prompts under the names of their formats."""
    groups = tomllib.loads(path.read_text("utf-8"))
    return {
        group: [Prompt(text, shape) for shape, texts in formats.items() for text in texts]
        for group, formats in groups.items()
    }


class Drawer:
    def __init__(self, folder: Path, seeds: int, steps: int) -> None:
        device, dtype = ("cuda", torch.bfloat16) if torch.cuda.is_available() else ("cpu", torch.float32)
        self._pipeline = diffusers.StableDiffusionPipeline.from_pretrained(folder / "model", dtype=dtype).to(device)
        self._pipeline.set_progress_bar_config(disable=True)
        self._seeds, self._steps = seeds, steps

    def draw(self, prompt: Prompt) -> list[Image.Image]:
        (width, height), side = FORMATS[prompt.format]
        pictures: list[Image.Image] = self._pipeline(
            prompt.text,
            width=width * side,
            height=height * side,
            num_inference_steps=self._steps,
            guidance_scale=GUIDANCE,
            num_images_per_prompt=self._seeds,
            generator=[torch.Generator().manual_seed(seed) for seed in range(self._seeds)],
        ).images
        return pictures


def compare(drawers: Sequence[Drawer], prompts: Sequence[Prompt]) -> Image.Image:
    """Under each prompt, a row for each set of weights and a column for each seed."""
    return contact_sheet([card(prompt.text, [drawer.draw(prompt) for drawer in drawers]) for prompt in prompts])
