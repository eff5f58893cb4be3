"""In ViCo's role: self-attention also looks at the reference picture's own features, inside the figure's mask.

ViCo trains new attention blocks for this. The model's own need no weights, so any backbone will do.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.backbone import Backbone
from panelwright.tools.diffusion.schedule import Level


class Features(NamedTuple):
    places: dict[str, Tensor]
    """For each self-attention layer, a row for each place on the figure."""
    weight: float
    """How many times each counts, beside a place in the picture being drawn."""


def features(model: Backbone, reference: Tensor, level: Level, text: dict[str, Tensor], weight: float) -> Features:
    """What self-attention is given when the model looks at the reference pictures, noised to `level`."""
    clean, mask = reference[:, :-1].float(), reference[:, -1:].float()
    seen: dict[str, Tensor] = {}

    def keep(name: str, layer: nn.Module, inputs: tuple[Tensor]) -> None:
        side = math.isqrt(inputs[0].shape[1])  # references are square
        seen[name] = inputs[0][F.adaptive_max_pool2d(mask, side).flatten(1) > 0.5]

    noisy = schedule.add_noise(clean, schedule.noise_like(clean, list(range(len(clean)))), level)
    text = {name: value.expand(len(clean), *value.shape[1:]) for name, value in text.items()}
    with ExitStack() as hooks:
        for name, layer in model.self_attention.items():
            hooks.enter_context(layer.register_forward_pre_hook(partial(keep, name)))
        model.predict(noisy, schedule.table([level] * len(clean), model.device), text)
    return Features(seen, weight)


@contextmanager
def attending(model: Backbone, rows: Sequence[Sequence[Features]]) -> Iterator[None]:
    """Row `i` attends to all of `rows[i]` beside itself. Those without are masked, and so left as they were."""

    def widen(name: str, layer: nn.Module, inputs: tuple[Tensor], keywords: dict[str, Any]) -> tuple[Any, Any]:
        [own] = inputs
        extra = [torch.cat([own[0, :0], *(one.places[name] for one in row)]) for row in rows]
        biases = [
            torch.cat([own[0, 0, :0], *(own.new_full(one.places[name].shape[:1], math.log(one.weight)) for one in row)])
            for row in rows
        ]
        bias = pad_sequence(biases, True, -math.inf)
        return inputs, keywords | {
            "encoder_hidden_states": torch.cat([own, pad_sequence(extra, True)], 1),
            "attention_mask": F.pad(bias, (own.shape[1], 0))[:, None],
        }

    with ExitStack() as hooks:
        for name, layer in model.self_attention.items() if any(rows) else ():
            hooks.enter_context(layer.register_forward_pre_hook(partial(widen, name), with_kwargs=True))
        yield
