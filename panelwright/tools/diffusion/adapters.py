"""Puts LoRAs on the shared model for a while: one to be trained, or each batch row's own for one pass."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

import peft
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from panelwright.tools.diffusion.backbone import Backbone
from panelwright.tools.diffusion.concept_file import Concept, Lora


@contextmanager
def trainable(model: Backbone, layers: list[str], rank: int, seed: int) -> Iterator[dict[str, Lora]]:
    """Puts a fresh peft LoRA on these layers of the denoiser, yields its weights, and takes it off afterwards."""
    if not layers:
        yield {}
        return
    paths = {name: name.removeprefix("denoiser.") for name in layers}
    config = peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=list(paths.values()))
    adapted = peft.get_peft_model(model.denoiser, config).eval()
    try:
        generator, loras = torch.Generator().manual_seed(seed), {}
        for name, path in paths.items():
            down, up = (model.denoiser.get_parameter(f"{path}.lora_{part}.default.weight") for part in "AB")
            # peft's own start, but from our seed and not the process's.
            down.data.copy_((torch.rand(down.shape, generator=generator) * 2 - 1) / down.shape[1] ** 0.5)
            loras[name] = Lora(down, up)
        yield loras
    finally:
        adapted.unload()


def _change(layer: nn.Module, lora: Lora, inputs: Tensor) -> Tensor:
    inputs = inputs.to(lora.down.dtype)
    if isinstance(layer, nn.Conv2d):
        return F.conv2d(F.conv2d(inputs, lora.down, None, layer.stride, layer.padding, layer.dilation), lora.up)
    return F.linear(F.linear(inputs, lora.down), lora.up)


def _add(count: int, own: list[tuple[Lora, Tensor]], layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    for lora, rows in own:
        if len(rows) == count:
            output = output.add(_change(layer, lora, inputs[0]).to(output.dtype), alpha=lora.scale)
            continue
        if (windows := len(output) // count) > 1:  # a long text takes several rows of its encoder's batch
            rows = (rows[:, None] * windows + torch.arange(windows, device=rows.device)).flatten()
        output = output.index_add(0, rows, _change(layer, lora, inputs[0][rows]).to(output.dtype), alpha=lora.scale)
    return output


@contextmanager
def routed(model: Backbone, rows: Sequence[Sequence[Concept]]) -> Iterator[None]:
    """Sends row `i` of every batch through the LoRAs of all the concepts `rows[i]`.

    peft's mixed batches give a row one adapter, and a row may need a character's and a style's together.
    """
    by_layer = defaultdict(list)
    for concept in dict.fromkeys(concept for row in rows for concept in row):
        own = torch.tensor([index for index, row in enumerate(rows) if concept in row], device=model.device)
        for name, lora in concept.lora.items():
            by_layer[name].append((lora, own))
    with ExitStack() as hooks:
        for name, loras in by_layer.items():
            # First, so that whoever else watches a layer sees what it really gives.
            hooks.enter_context(model.layers[name].register_forward_hook(partial(_add, len(rows), loras), prepend=True))
        yield
