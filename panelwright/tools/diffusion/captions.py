"""Finds words for a picture that came without any, by asking which words help the bare model most to denoise it."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from skimage.color import rgb2lab
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.fitting import Example, errors
from panelwright.tools.diffusion.painter import painting

STYLE_NOISE = (0.1, 0.25, 0.4, 0.55)
POSE_NOISE = (0.45, 0.55, 0.65, 0.75)
"""Shares of the schedule. A style shows under little noise, and a pose under more."""
SAMPLE = "a boy running, in a forest"
TONE_WEIGHT = 0.005
"""For each CIELAB unit."""


@torch.no_grad()
def misfits(bench: Bench, examples: Sequence[Example], noise: Sequence[float]) -> Tensor:
    """Each example's loss, where their mean is 1. All get the same noise, so that few passes tell them apart."""
    model, rows = backbone(bench), []
    known = model.training_levels()
    levels = [known[int(share * len(known))] for share in noise]
    for example in examples:
        bench.check()
        rows.append(errors(model, [example] * len(levels), levels, list(range(len(levels)))))
    table = torch.stack(rows).cpu()
    return (table / table.mean(0)).mean(1)


def _tones(picture: Image.Image) -> Tensor:
    """How strong its strongest colours are, and how dark its usual one, leaving out bare paper."""
    lab = rgb2lab(np.asarray(picture)).reshape(-1, 3)
    painted = 100 - lab[lab[:, 0] < 96, 0]
    return torch.tensor([np.quantile(np.hypot(lab[:, 1], lab[:, 2]), 0.98), np.median(painted) if len(painted) else 0])


def nearest_style(bench: Bench, picture: Image.Image, latents: Tensor) -> str:
    """Of a picture unlike any that the model knows, the loss says little, and then the tones decide."""
    styles, size = bench.profile.style.starts, bench.profile.diffusion.size
    prompts = [Prompt(text=f"{SAMPLE}, {style}") for style in styles]
    with painting(bench, prompts) as painter:
        samples = painter.draw(prompts, [0] * len(prompts), (size, size))
    apart = (torch.stack([_tones(sample) for sample in samples]) - _tones(picture)).abs().sum(1)
    losses = misfits(bench, [Example(latents, [style]) for style in styles], STYLE_NOISE)
    return styles[int((losses + TONE_WEIGHT * apart).argmin())]


def posed(bench: Bench, text: str, mark: str, latents: Tensor) -> str:
    """The text with the pose that the picture shows. Told that a runner stands, a concept forgets what standing is."""
    poses = bench.profile.concepts.poses
    if len(poses) < 2 or f" {poses[0]}" not in text:
        return text
    texts = [f" {pose}".join(text.rsplit(f" {poses[0]}", 1)) for pose in poses]
    return texts[int(misfits(bench, [Example(latents, [one.replace(mark, "")]) for one in texts], POSE_NOISE).argmin())]
