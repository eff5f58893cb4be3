"""Make-A-Storyboard 4.2: each concept learns its own token and LoRA, apart from every other."""

import random
from statistics import fmean

import peft
import torch
from PIL import Image, ImageOps
from scipy import ndimage
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.adapters import Concept, adapted
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.painter import with_token
from panelwright.tools.requests import LearnConcept, Learned
from panelwright.tools.vision.finder import main_subject
from panelwright.tools.vision.masks import bounds, feather

ADAPTER = "learning"
LOSS_SCALE = 1024
"""Keeps float16 gradients from rounding to zero. Adam's steps do not depend on it."""


def _views(bench: Bench, request: LearnConcept) -> list[Image.Image]:
    """A figure is cut out and moved about, so that its look is learned and not its sheet.

    It is never enlarged or mirrored: a short run then draws it swollen, or facing both ways at once.
    """
    sheet, size = bench.picture(request.pictures[0]), bench.profile.diffusion.size
    if request.kind == "scene":
        return [ImageOps.fit(sheet, (size, size))]
    sheet = ImageOps.contain(sheet, (size, size), Image.Resampling.LANCZOS)
    mask = main_subject(bench, sheet, request.word)
    box = bounds(mask)
    sheet.putalpha(feather(ndimage.binary_fill_holes(mask), 2))
    figure = sheet.crop(box.pixels(sheet.size))
    figure.thumbnail((size * 3 // 4, size * 3 // 4), Image.Resampling.LANCZOS)
    views = []
    for across, down in ((0, 0), (0.08, 0.012), (-0.1, -0.008), (0.04, 0.02)):
        views.append(Image.new("RGB", (size, size), "#fcfaf6"))
        top = max(0, (min(box.bottom, 0.93) + down) * size - figure.height)
        views[-1].paste(figure, (round((0.5 + across) * size - figure.width / 2), round(top)), figure)
    return views


def learn_concept(bench: Bench, request: LearnConcept) -> Learned:
    """Learns a token and a LoRA from one sheet (eq. 4)."""
    model, settings, rng = backbone(bench), bench.profile.concepts, random.Random(request.seed)
    steps, batch = (settings.steps if request.described else settings.picture_steps), settings.batch
    if request.kind == "scene":
        steps, batch = settings.scene_steps, 1
    with torch.no_grad():
        views = model.encode(_views(bench, request))
    levels = model.training_levels()
    levels = levels[int(settings.lowest_noise * len(levels)) :]
    vectors = [vector.requires_grad_() for vector in model.word_vectors(request.word)]

    def loss() -> Tensor:
        clean = views[rng.choices(range(len(views)), k=batch)]
        # One level from each band of the schedule, which steadies so short a run.
        chosen = [levels[int((row + rng.random()) / batch * len(levels))] for row in range(batch)]
        epsilon = schedule.noise_like(clean, [rng.getrandbits(31) for _ in chosen])
        noisy = torch.stack([schedule.add_noise(*row) for row in zip(clean, epsilon, chosen, strict=True)])
        text = model.encode_text([with_token(request.text, request.mark, vectors)])
        text = {name: value.expand(batch, *value.shape[1:]) for name, value in text.items()}
        error = (model.predict(noisy, chosen, text, None, 0) - clean).square().mean((1, 2, 3))
        return (error * error.new_tensor([model.loss_weight(level) for level in chosen])).mean()

    losses = []
    with adapted(model, {ADAPTER: settings.rank}) as lora:
        weights = {name: weight for name, weight in lora.named_parameters() if weight.requires_grad}
        _initialise(weights, request.seed)
        learned = [*weights.values(), *vectors]
        optimiser = torch.optim.AdamW(learned, settings.rate, weight_decay=0, fused=True)
        for step in range(steps):
            bench.check()
            optimiser.param_groups[0]["lr"] = settings.rate * min(1, 3 * (1 - step / steps))
            optimiser.zero_grad()
            value = loss()
            torch.autograd.backward(value * LOSS_SCALE)
            if torch.nn.utils.clip_grad_norm_(learned, LOSS_SCALE, foreach=True).isfinite():
                optimiser.step()
            losses.append(value.item())
        state = peft.get_peft_model_state_dict(lora, adapter_name=ADAPTER, save_embedding_layers=False)
        file = bench.keep(Concept(vectors, state).to_bytes(), "safetensors")
    third = max(1, steps // 3)
    return Learned(file=file, first_loss=round(fmean(losses[:third]), 4), last_loss=round(fmean(losses[-third:]), 4))


@torch.no_grad()
def _initialise(weights: dict[str, Tensor], seed: int) -> None:
    """peft's own start, but from our seed and not the process's."""
    generator = torch.Generator().manual_seed(seed)
    for name, weight in weights.items():
        if "lora_A" in name:
            weight.copy_((torch.rand(weight.shape, generator=generator) * 2 - 1) / weight.shape[1] ** 0.5)
