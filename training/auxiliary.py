"""Trains one small model on the world's exact labels: `python -m training.auxiliary finder|depth|judge OUT`."""

import argparse
import math
import mmap
import multiprocessing
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
import transformers
from diffusers import AutoencoderTiny
from PIL import Image
from torch import Tensor

from training.collage import KINDS, SIZE, Bytes, collage
from training.traits import TRAITS, crop, traits_of

VAE = Path(__file__).parents[1] / "panelwright/pocket/model/vae"
COLOURED = {"flat": 0.85, "comic": 0.08, "watercolor": 0.07}
EVERY_STYLE = {"flat": 0.64, "comic": 0.08, "watercolor": 0.07, "sketch": 0.11, "sepia": 0.05, "noir": 0.05}
ENCODER = {"patch_sizes": [5, 3, 3, 3], "sr_ratios": [8, 4, 2, 1], "drop_path_rate": 0.0, "mlp_ratios": [3] * 4}


@dataclass(frozen=True)
class Task:
    sample: Callable[[random.Random], tuple[Bytes, Bytes]]
    model: Callable[[], Any]
    loss: Callable[[Any, Tensor], Tensor]
    batch: int
    processor: Callable[[], Any] | None = None


def finder_sample(rng: random.Random) -> tuple[Bytes, Bytes]:
    panel = collage(rng, EVERY_STYLE)
    return panel.picture, panel.kinds


def finder_model() -> Any:
    config = transformers.SegformerConfig(
        hidden_sizes=[24, 48, 96, 160],
        depths=[1, 2, 3, 3],
        num_attention_heads=[1, 2, 3, 5],
        strides=[2, 2, 2, 2],
        decoder_hidden_size=64,
        classifier_dropout_prob=0.0,
        id2label=dict(enumerate(KINDS)),
        **ENCODER,
    )
    return transformers.SegformerForSemanticSegmentation(config)


def finder_loss(output: Any, kinds: Tensor) -> Tensor:
    """Names each pixel, and learns the outline at full size, because cut-outs show every stray pixel."""
    scores = output.logits.float().log_softmax(1)
    scenery = F.interpolate(scores[:, :1].exp(), scale_factor=2, mode="bilinear")[:, 0].clamp(1e-5, 1 - 1e-5)
    outline = -torch.where(kinds == 0, scenery, 1 - scenery).log().mean()
    return F.nll_loss(scores, kinds[:, ::2, ::2].long()) + 3 * outline


def depth_sample(rng: random.Random) -> tuple[Bytes, Bytes]:
    panel = collage(rng, EVERY_STYLE)
    return panel.picture, panel.depth


def depth_model() -> Any:
    config = transformers.GLPNConfig(
        hidden_sizes=[16, 32, 48, 64],
        depths=[1, 1, 2, 2],
        num_attention_heads=[1, 1, 2, 2],
        decoder_hidden_size=16,
        max_depth=1,
        **ENCODER,
    )
    return transformers.GLPNForDepthEstimation(config)


def depth_loss(output: Any, depth: Tensor) -> Tensor:
    return F.smooth_l1_loss(output.predicted_depth.float(), depth / 255, beta=0.05)


def judge_sample(rng: random.Random) -> tuple[Bytes, Bytes]:
    """A figure's crop and its traits; now and then an empty spot, so that the judge can say "nobody"."""
    while True:
        panel = collage(rng, COLOURED)
        slot = rng.randint(1, max(1, len(panel.figures)))
        rows, columns = (panel.owners == slot).nonzero()
        if not panel.figures:
            box, traits = np.array([80.0, 90, 170, 240]) + rng.uniform(-70, 70) * np.array([1, 0, 1, 0]), {}
        elif len(rows) > 400:
            box = np.array([columns.min(), rows.min(), columns.max(), rows.max()], float)
            traits = traits_of(*panel.figures[slot - 1])
        else:
            continue
        left, top, right, bottom = (edge + rng.gauss(0, 0.025 * (box[3] - box[1])) for edge in box)
        picture = crop(Image.fromarray(panel.picture), (left, top, max(right, left + 8), max(bottom, top + 8)))
        labels = [values.index(traits.get(name, "none")) for name, values in TRAITS.items()]
        return np.asarray(picture), np.array(labels, np.uint8)


def judge_model() -> Any:
    labels = [f"{name}={value}" for name, values in TRAITS.items() for value in values]
    config = transformers.ResNetConfig(
        embedding_size=32,
        hidden_sizes=[48, 96, 192],
        depths=[2, 2, 2],
        layer_type="basic",
        id2label=dict(enumerate(labels)),
    )
    return transformers.ResNetForImageClassification(config)


def judge_loss(output: Any, labels: Tensor) -> Tensor:
    heads = output.logits.float().split([len(values) for values in TRAITS.values()], 1)
    return torch.stack([F.cross_entropy(head, labels[:, i].long()) for i, head in enumerate(heads)]).mean()


TASKS = {
    "finder": Task(
        finder_sample,
        finder_model,
        finder_loss,
        48,
        lambda: transformers.SegformerImageProcessor(do_resize=False, do_normalize=False),
    ),
    "depth": Task(depth_sample, depth_model, depth_loss, 24, transformers.GLPNImageProcessor),
    "judge": Task(judge_sample, judge_model, judge_loss, 256),
}


def dataset(task: Task, count: int, workers: int) -> list[Tensor]:
    """Renders into shared memory, since pipes cannot keep up with the workers."""
    arrays = [
        np.frombuffer(mmap.mmap(-1, count * a.size), np.uint8).reshape(count, *a.shape)
        for a in task.sample(random.Random(0))
    ]

    def fill(first: int) -> None:
        for index in range(first, count, workers):
            arrays[0][index], arrays[1][index] = task.sample(random.Random(index))

    processes = [multiprocessing.get_context("fork").Process(target=fill, args=(i,)) for i in range(workers)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
        if process.exitcode:
            raise RuntimeError("a rendering worker failed")
    return [torch.from_numpy(a) for a in arrays]


@torch.no_grad()
def roughen(pictures: Tensor) -> None:
    """Passes every other picture through the autoencoder with noise, to look as the diffusion model's do."""
    vae = AutoencoderTiny.from_pretrained(VAE, dtype=torch.bfloat16).to(pictures.device)
    for batch in pictures[::2].split(64):
        pixels = F.interpolate(batch.permute(0, 3, 1, 2).bfloat16(), size=SIZE, mode="bilinear")
        latents = vae.encoder(pixels / 127.5 - 1)
        latents += torch.randn_like(latents) * torch.rand_like(latents[:, :1, :1, :1]) * 0.2 * latents.std()
        pixels = F.interpolate(vae.decoder(latents), size=batch.shape[1], mode="bilinear", antialias=False)
        batch.copy_(((pixels.float() + 1) * 127.5).clamp(0, 255).round().permute(0, 2, 3, 1))


def train(task: Task, pictures: Tensor, labels: Tensor, seconds: float) -> Any:
    model = task.model().to(pictures.device, memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.02, betas=(0.9, 0.97), fused=True)
    began, step = time.monotonic(), 0
    while (done := (time.monotonic() - began) / seconds) < 1:
        step += 1
        optimiser.param_groups[0]["lr"] = 3e-3 * min(step / 150, 1, (1 - done) / 0.6)
        pick = torch.randint(len(pictures), (task.batch,), device=pictures.device)
        pixels = pictures[pick].permute(0, 3, 1, 2) / 255
        pixels = pixels * (1 + 0.025 * torch.randn_like(pixels[..., :1, :1])) + 0.01 * torch.randn_like(pixels)
        with torch.autocast(pictures.device.type, torch.bfloat16):
            output = model(pixel_values=pixels)
        loss = task.loss(output, labels[pick])
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        if math.log2(step).is_integer() or step % 1000 == 0:
            print(f"step {step} at {done:.0%}: loss {loss.item():.4f}", flush=True)
    print(f"{step} steps, last loss {loss.item():.4f}")
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("out", type=Path)
    parser.add_argument("--samples", type=int, default=60_000)
    parser.add_argument("--workers", type=int, default=multiprocessing.cpu_count())
    parser.add_argument("--seconds", type=float, default=180)
    options = parser.parse_args()
    task = TASKS[options.task]
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    data = dataset(task, options.samples, options.workers)
    pictures, labels = (a.to("cuda" if torch.cuda.is_available() else "cpu") for a in data)
    roughen(pictures)
    model = train(task, pictures, labels, options.seconds)
    model.to("cpu", torch.float16, memory_format=torch.contiguous_format).save_pretrained(options.out)
    if task.processor:
        task.processor().save_pretrained(options.out)


if __name__ == "__main__":
    main()
