"""Puts LoRAs on the shared model for one pass: each batch row's own, or the one that is being trained."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import groupby

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from panelwright.tools.diffusion.backbone import Backbone
from panelwright.tools.diffusion.concept_file import Concept, Lora


class TrainableLora:
    """All its matrices lie in one tensor, so that casting, clipping and the optimiser are each one operation."""

    def __init__(self, model: Backbone, layers: list[str], rank: int, seed: int) -> None:
        generator, parts = torch.Generator().manual_seed(seed), [torch.zeros(0)]
        self._layers, self._shapes = layers, list[torch.Size]()
        for name in layers:
            outputs, inputs = model.layers[name].get_parameter("weight").shape
            # The start that peft gives, but from our seed and not the process's.
            down, up = (torch.rand(rank, inputs, generator=generator) * 2 - 1) / inputs**0.5, torch.zeros(outputs, rank)
            parts += down.flatten(), up.flatten()
            self._shapes += down.shape, up.shape
        self.weights = torch.cat(parts).to(model.device)

    def of(self, weights: Tensor) -> dict[str, Lora]:
        """The matrices, as views of `weights` or of a copy of them."""
        parts = weights.split([shape.numel() for shape in self._shapes]) if self._layers else []
        matrices = (part.view(shape) for part, shape in zip(parts, self._shapes, strict=True))
        return {name: Lora(next(matrices), next(matrices)) for name in self._layers}


def _added(layer: nn.Module, lora: Lora, inputs: Tensor, output: Tensor) -> Tensor:
    """In place, unless a gradient is wanted."""
    if isinstance(layer, nn.Conv2d):
        narrow = F.conv2d(inputs, lora.down, None, layer.stride, layer.padding, layer.dilation)
        return output.add_(F.conv2d(narrow, lora.up), alpha=lora.scale)
    flat, narrow = output.view(-1, output.shape[-1]), F.linear(inputs.to(output.dtype).flatten(0, -2), lora.down)
    add = flat.addmm if torch.is_grad_enabled() else flat.addmm_
    return add(narrow, lora.up.T, alpha=lora.scale).view(output.shape)


def _add(count: int, own: list[tuple[Lora, range]], layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    windows = len(output) // count  # a long text takes several rows of its encoder's batch
    for lora, rows in own:
        if len(rows) == count:
            output = _added(layer, lora, inputs[0], output)
        else:
            some = slice(rows.start * windows, rows.stop * windows)
            _added(layer, lora, inputs[0][some], output[some])
    return output


def _runs(flags: list[bool]) -> Iterator[range]:
    for flag, run in groupby(range(len(flags)), flags.__getitem__):
        if flag and (rows := list(run)):
            yield range(rows[0], rows[-1] + 1)


@contextmanager
def routed(model: Backbone, rows: Sequence[Sequence[Concept]]) -> Iterator[None]:
    """Sends row `i` of every batch through the LoRAs of all the concepts `rows[i]`. Neighbours share the work.

    peft's mixed batches give a row one adapter, and a row may need a character's and a style's together.
    """
    by_layer = defaultdict(list)
    for concept in dict.fromkeys(concept for row in rows for concept in row):
        for run in _runs([concept in row for row in rows]):
            for name, lora in concept.lora.items():
                by_layer[name].append((lora, run))
    with ExitStack() as hooks:
        for name, loras in by_layer.items():
            # First, so that whoever else watches a layer sees what it really gives.
            hooks.enter_context(model.layers[name].register_forward_hook(partial(_add, len(rows), loras), prepend=True))
        yield
