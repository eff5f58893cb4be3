"""Trains one small model on the world's exact labels: `python -m training.auxiliary finder|depth|judge OUT`."""

import argparse
import functools
import math
import mmap
import multiprocessing
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
import torch.nn.functional as F
import transformers
from diffusers import AutoencoderTiny
from PIL import Image
from torch import Tensor

from training import world
from training.collage import KINDS, SIZE, Bytes, collage
from training.traits import TRAITS, crop, traits_of

VAE = Path(__file__).parents[1] / "panelwright/pocket/model/vae"
COLOURED = {"flat": 0.85, "comic": 0.08, "watercolor": 0.07}
EVERY_STYLE = {"flat": 0.64, "comic": 0.08, "watercolor": 0.07, "sketch": 0.11, "sepia": 0.05, "noir": 0.05}
CROP = 224


@dataclass(frozen=True)
class Task:
    sample: Callable[[random.Random], tuple[Bytes, Bytes]]
    model: Callable[[], Any]
    loss: Callable[[Any, Tensor, Tensor], Tensor]
    batch: int
    processor: Callable[[], Any] | None = None
    columns: Callable[[torch.device], Tensor] | None = None
    """Draws the columns that a batch is cut to. Rows stay put, since height in the panel tells depth."""


def finder_sample(rng: random.Random) -> tuple[Bytes, Bytes]:
    panel = collage(rng, EVERY_STYLE)
    return panel.picture, panel.kinds


def finder_columns(device: torch.device) -> Tensor:
    return torch.arange(CROP, device=device) + random.randint(0, SIZE - CROP)


def finder_model() -> Any:
    """HGNet rather than ResNet, whose stem cannot stop at half size, which outlines need."""
    widths = [48, 96, 192, 256]
    backbone = transformers.HGNetV2Config(
        stem_channels=[3, 16, 24],
        stem_strides=[2, 1, 1, 1, 1],
        embedding_size=24,
        hidden_sizes=widths,
        stage_in_channels=[24, *widths[:-1]],
        stage_mid_channels=[24, 48, 80, 96],
        stage_out_channels=widths,
        stage_num_blocks=[1, 2, 3, 1],
        stage_numb_of_layers=[2, 2, 2, 2],
        stage_downsample=[True] * 4,
        stage_light_block=[False] * 4,
        stage_kernel_size=[3] * 4,
        out_features=["stem", "stage1", "stage2", "stage3", "stage4"],
    )
    config = transformers.UperNetConfig(
        backbone_config=backbone,
        hidden_size=48,
        pool_scales=[1],
        use_auxiliary_head=False,
        id2label=dict(enumerate(KINDS)),
        alike=[list(world.PEOPLE)],
    )
    return transformers.UperNetForSemanticSegmentation(config)


def finder_loss(model: Any, pixels: Tensor, kinds: Tensor) -> Tensor:
    """Learns the outline at full size, because cut-outs show every stray pixel, and the names on a coarse grid."""
    logits = model.decode_head(model.backbone(pixels).feature_maps).permute(0, 2, 3, 1)
    scenery, things = logits.split([1, len(KINDS) - 1], 3)
    odds = things.float().logsumexp(3) - scenery[..., 0]
    odds = F.interpolate(odds[:, None], scale_factor=2, mode="bilinear")[:, 0]
    outline = F.binary_cross_entropy_with_logits(odds.float(), (kinds > 0).float())
    coarse = kinds[:, ::4, ::4].flatten(1).long()
    areas = F.one_hot(coarse, len(KINDS)).sum(1).gather(1, coarse)
    weights = ((coarse > 0) * (areas + 4) ** -0.7).flatten()  # or small props would hardly count
    names = F.cross_entropy(things[:, ::2, ::2].flatten(0, 2).float(), (coarse.flatten() - 1).relu(), reduction="none")
    return (names * weights).sum() / (weights.sum() + 1e-6) + 10 * outline


def depth_sample(rng: random.Random) -> tuple[Bytes, Bytes]:
    panel = collage(rng, EVERY_STYLE)
    return panel.picture, panel.depth


def depth_columns(device: torch.device) -> Tensor:
    """Often squeezed or widened, as the processor makes every picture square; mirrored past the edge."""
    step = random.choice([1, 2 ** random.uniform(-0.7, 1)])
    columns = (torch.arange(SIZE, device=device) * step).long() + random.randint(0, 32)
    return ((columns + SIZE) % (2 * SIZE) - SIZE).abs().clamp(max=SIZE - 1)


def depth_model() -> Any:
    """A hybrid DPT: a ResNet's fine features for the edges, under a small transformer for the layout."""
    backbone = transformers.ResNetConfig(
        embedding_size=24,
        hidden_sizes=[32, 48, 64],
        depths=[1, 2, 2],
        layer_type="basic",
        out_features=["stage1", "stage2", "stage3"],
    )
    config = transformers.DPTConfig(
        is_hybrid=True,
        backbone_config=backbone,
        backbone_featmap_shape=[1, 64, SIZE // 16, SIZE // 16],
        image_size=SIZE,
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        backbone_out_indices=[0, 0, 0, 1],
        neck_hidden_sizes=[32, 48, 64, 64],
        reassemble_factors=[1, 1, 1, 0.5],
        fusion_hidden_size=32,
        use_batch_norm_in_fusion_residual=True,
    )
    model: Any = transformers.DPTForDepthEstimation(config)
    torch.nn.init.constant_(model.head.head[-2].bias, 0.4)  # keeps the last ReLU alive
    return model


def depth_loss(model: Any, pixels: Tensor, depth: Tensor) -> Tensor:
    """The error, and its slopes, which keep edges sharp."""
    error: Tensor = model(pixel_values=pixels).predicted_depth.float() - depth / 255
    return error.abs().mean() + error.diff(dim=1).abs().mean() + error.diff(dim=2).abs().mean()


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


def judge_loss(model: Any, pixels: Tensor, labels: Tensor) -> Tensor:
    heads = model(pixel_values=pixels).logits.float().split([len(values) for values in TRAITS.values()], 1)
    return torch.stack([F.cross_entropy(head, labels[:, i].long()) for i, head in enumerate(heads)]).mean()


TASKS = {
    "finder": Task(
        finder_sample,
        finder_model,
        finder_loss,
        64,
        lambda: transformers.SegformerImageProcessor(do_resize=False, do_normalize=False),
        finder_columns,
    ),
    "depth": Task(
        depth_sample,
        depth_model,
        depth_loss,
        48,
        lambda: transformers.DPTImageProcessor(size={"height": SIZE, "width": SIZE}, do_normalize=False),
        depth_columns,
    ),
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
    for batch in torch.split(pictures[::2], 64):
        pixels = F.interpolate(batch.permute(0, 3, 1, 2).bfloat16(), size=SIZE, mode="bilinear")
        latents = vae.encoder(pixels / 127.5 - 1)
        latents += torch.randn_like(latents) * torch.rand_like(latents[:, :1, :1, :1]) * 0.2 * latents.std()
        pixels = F.interpolate(vae.decoder(latents), size=batch.shape[1], mode="bilinear", antialias=False)
        batch.copy_(((pixels.float() + 1) * 127.5).clamp(0, 255).round().permute(0, 2, 3, 1))


@functools.cache
def stretcher(old: int, new: int, corners: bool, device: torch.device) -> Tensor:
    weights: Tensor = torch.ops.aten.upsample_linear1d(torch.eye(old)[None], [new], corners)[0]
    return weights.T.contiguous().to(device, torch.bfloat16)


def stretch(
    maps: Tensor, size: Any = None, scale_factor: float = 1, mode: str = "", align_corners: bool = False, **_: Any
) -> Tensor:
    """Bilinear `F.interpolate` as two matrix products, whose gradients need no atomic additions on a GPU."""
    count, channels, height, width = maps.shape
    rows, columns = size or (round(height * scale_factor), round(width * scale_factor))
    across = stretcher(width, columns, align_corners, maps.device).expand(count * height, -1, -1)
    down = stretcher(height, rows, align_corners, maps.device).expand(count, -1, -1)
    maps = across.bmm(maps.permute(0, 2, 3, 1).reshape(-1, width, channels))
    return down.bmm(maps.view(count, height, -1)).view(count, rows, columns, channels).permute(0, 3, 1, 2)


def train(task: Task, pictures: Tensor, labels: Tensor, seconds: float) -> Any:
    model = task.model().to(pictures.device, memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.02, betas=(0.9, 0.97), fused=True)
    began, step = time.monotonic(), 0
    while (done := (time.monotonic() - began) / seconds) < 1:
        step += 1
        optimiser.param_groups[0]["lr"] = 3e-3 * min(step / 150, 1, (1 - done) / 0.6)
        pick = torch.randint(len(pictures), (task.batch,), device=pictures.device)
        pixels, truth = pictures[pick], labels[pick]
        if task.columns:
            columns = task.columns(pictures.device)
            columns = columns.flip(0) if step % 2 else columns
            pixels, truth = pixels[:, :, columns], truth[:, :, columns]
        pixels = pixels.permute(0, 3, 1, 2) / 255
        pixels = pixels * (1 + 0.025 * torch.randn_like(pixels[..., :1, :1])) + 0.01 * torch.randn_like(pixels)
        with torch.autocast(pictures.device.type, torch.bfloat16), mock.patch.object(F, "interpolate", stretch):
            loss = task.loss(model, pixels, truth)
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
    parser.add_argument("--limit", type=float, default=math.inf, help="most seconds in all, rendering included")
    options = parser.parse_args()
    task = TASKS[options.task]
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    began = time.monotonic()
    data = dataset(task, options.samples, options.workers)
    print(f"rendered after {time.monotonic() - began:.0f} s", flush=True)
    pictures, labels = (a.to("cuda" if torch.cuda.is_available() else "cpu") for a in data)
    roughen(pictures)
    spent = time.monotonic() - began
    print(f"roughened after {spent:.0f} s", flush=True)
    model = train(task, pictures, labels, min(options.seconds, options.limit - spent))
    model.to("cpu", torch.float16, memory_format=torch.contiguous_format).save_pretrained(options.out)
    if task.processor:
        task.processor().save_pretrained(options.out)


if __name__ == "__main__":
    main()
