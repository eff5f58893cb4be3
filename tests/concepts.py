"""Ways for tests to learn or import a concept, and to see what it does."""

import re
from pathlib import Path
from typing import get_args
from unittest import mock

import diffusers
import numpy as np
import pytest
import safetensors.torch
import torch
from PIL import Image

from panelwright.configs.profile import read_setup
from panelwright.formats.lora import read_lora
from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Token
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.backbone import backbone, family
from panelwright.tools.diffusion.concepts import learn_concept
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.models import Models
from panelwright.tools.requests import LearnConcept
from panelwright.values import Method
from training import world

PROFILES = ["sd15", "sdxl"]
METHODS = get_args(Method)
FIRST_FILES = sorted((Path(__file__).parent / "projects/format-1/concepts").iterdir())
GIRL = world.Character("girl", "dark", "pink", "pigtails", "dress", "green")


def in_float32():
    return mock.patch("panelwright.tools.diffusion.families.base.half_precision", lambda *_: torch.float32)


@pytest.fixture(scope="module")
def benches(tiny_profiles):
    """In float32, in which two ways to one result can be told from two results."""
    models = Models()
    benches = {name: Bench(read_setup(path).profile(), models) for name, path in tiny_profiles.items()}
    with in_float32():
        for bench in benches.values():
            backbone(bench)
    return benches


def speckles(seed):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 255, (8, 8, 3), np.uint8)).resize((64, 64))


def request(bench, pictures, method="lora", kind="scene", text="a <it> fox", word="fox"):
    files = tuple(map(bench.keep_picture, pictures))
    return LearnConcept(
        pictures=files, kind=kind, method=method, text=text, mark="<it>", word=word, described=False, seed=0
    )


def learn(bench, pictures, *arguments, **keywords):
    return Token(mark="<it>", file=learn_concept(bench, request(bench, pictures, *arguments, **keywords)).file)


def estimate(bench, prompts):
    with painting(bench, prompts) as painter:
        noise = schedule.noise((painter.backbone.channels, 8, 8), [1] * len(prompts), painter.backbone.device)
        return painter.estimate(noise, painter.levels[1], prompts)


def gap(one, other):
    return float((one - other).norm() / one.norm())


def stock(bench, **parts):
    settings = bench.profile.diffusion
    pipeline = diffusers.AutoPipelineForText2Image.from_pretrained(settings.model, variant=settings.variant, **parts)
    return pipeline.to(backbone(bench).device)


def gap_to_stock(bench, prompt, pipeline, text, **extra):
    settings, noise = bench.profile.diffusion, schedule.noise((4, 8, 8), [1], backbone(bench).device)
    with painting(bench, [prompt]) as painter:
        ours = painter.denoise(noise, painter.levels, [prompt], [1])
    theirs = pipeline(
        text,
        negative_prompt=settings.negative,
        latents=noise,
        num_inference_steps=settings.steps,
        guidance_scale=settings.guidance,
        output_type="latent",
        **extra,
    )
    return gap(ours, theirs.images)


def random_loras(bench, pattern):
    """For each layer that matches, its two halves, of a rank that varies."""
    generator, loras = torch.Generator().manual_seed(0), {}
    for index, (name, layer) in enumerate(family(bench.profile.diffusion).skeleton(bench.profile.diffusion)[1].items()):
        if re.search(pattern, name):
            (outputs, *inputs), rank = layer.weight.shape, 2 + index % 3
            shapes = (rank, *inputs), (outputs, rank, *[1] * (len(inputs) - 1))
            loras[name] = [(torch.randn(shape, generator=generator) / 8).half().float() for shape in shapes]
    return loras


def kohya(bench, pattern=r"attentions|resnets.*conv|self_attn|mlp"):
    first = "lora_te1" if bench.profile.diffusion.family == "sdxl" else "lora_te"
    prefixes = {"denoiser": "lora_unet", "text_encoder": f"{first}_text_model", "text_encoder_2": "lora_te2_text_model"}
    tensors = {}
    for name, (down, up) in random_loras(bench, pattern).items():
        network, *path = name.split(".")
        key = "_".join([prefixes[network], *path])
        tensors |= {f"{key}.lora_down.weight": down, f"{key}.lora_up.weight": up, f"{key}.alpha": torch.tensor(1.5)}
    return tensors


def saved(folder, tensors, metadata=None):
    safetensors.torch.save_file(tensors, folder / "lora.safetensors", metadata)
    return folder / "lora.safetensors"


def imported(bench, path, trigger=""):
    return Token(mark="<it>", file=bench.keep(read_lora(path, bench.profile, trigger), "safetensors"))
