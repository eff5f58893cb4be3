"""Make-A-Storyboard 4.2: each concept learns its own token and LoRA, apart from every other."""

import random
from statistics import fmean

import peft
import torch
from PIL import Image, ImageOps
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.adapters import Concept, adapted
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.painter import with_token
from panelwright.tools.requests import LearnConcept, Learned
from panelwright.tools.vision.finder import main_subject
from panelwright.tools.vision.masks import cut_out

ADAPTER = "learning"
LOSS_SCALE = 1024
"""Keeps float16 gradients from rounding to zero. Adam's steps do not depend on it."""


def _views(bench: Bench, request: LearnConcept) -> list[Image.Image]:
    """A figure is cut out at a few sizes and mirrored, so that its look is learned and not its sheet."""
    sheet, size = bench.picture(request.sheet), bench.profile.diffusion.size
    if request.label is None:
        return [ImageOps.fit(sheet, (size, size))]
    mask = main_subject(bench, sheet, request.label)
    views = [cut_out(sheet, mask, size * 3 // 32 * 8, fill, "#fcfaf6")[0] for fill in (0.72, 0.8, 0.88, 0.94)]
    return views + [ImageOps.mirror(view) for view in views]


def learn_concept(bench: Bench, request: LearnConcept) -> Learned:
    """Learns a token and a LoRA from one sheet (eq. 4)."""
    model, settings, rng = backbone(bench), bench.profile.concepts, random.Random(request.seed)
    steps, batch = (settings.steps, settings.batch) if request.label else (settings.scene_steps, 1)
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
