"""The denoising loss (Make-A-Storyboard, eq. 4), and the one loop that lowers it."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor

from panelwright.errors import RunFailed
from panelwright.tools.bench import Bench
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.adapters import TrainableLora, routed
from panelwright.tools.diffusion.backbone import Backbone, backbone
from panelwright.tools.diffusion.concept_file import Concept
from panelwright.tools.diffusion.families.base import Conditions
from panelwright.tools.diffusion.families.text import Parts
from panelwright.tools.diffusion.replay import Replays
from panelwright.tools.diffusion.schedule import Level

LOSS_SCALE = 1024
"""Keeps float16 gradients from rounding to zero. Adam's steps do not depend on it."""


class Example(NamedTuple):
    latents: Tensor
    text: Parts
    weight: float = 1


class Trained(NamedTuple):
    token: list[Tensor]
    token_rate: float
    lora: TrainableLora | None = None
    lora_rate: float = 0

    def groups(self) -> list[tuple[list[Tensor], float]]:
        matrices = [self.lora.weights] if self.lora and len(self.lora.weights) else []
        return [(self.token, self.token_rate), (matrices, self.lora_rate)]


def _posed(model: Backbone, batch: Sequence[Example], levels: list[Level], seeds: list[int]) -> list[Tensor]:
    """The clean latents, the noisy ones, their levels, and how much each one's error counts."""
    clean = torch.stack([example.latents for example in batch])
    epsilon = schedule.noise_like(clean, seeds)
    noisy = torch.stack([schedule.add_noise(*row) for row in zip(clean, epsilon, levels, strict=True)])
    counts = [model.loss_weight(level) * one.weight for level, one in zip(levels, batch, strict=True)]
    return [clean, noisy, schedule.table(levels, model.device), clean.new_tensor(counts)]


def _errors(model: Backbone, text: Conditions, clean: Tensor, noisy: Tensor, levels: Tensor, counts: Tensor) -> Tensor:
    return (model.predict(noisy, levels, text) - clean).square().mean((1, 2, 3)) * counts


def errors(model: Backbone, batch: Sequence[Example], levels: list[Level], seeds: list[int]) -> Tensor:
    text = model.encode_text([example.text for example in batch])
    return _errors(model, text, *_posed(model, batch, levels, seeds))


class _Slopes:
    """The loss of a batch, and its gradient for each of the weights."""

    def __init__(
        self, model: Backbone, examples: list[Example], weights: list[Tensor], lora: TrainableLora | None
    ) -> None:
        self._model, self._weights, self._lora = model, weights, lora
        self._replays, self._texts = Replays(model.residence), dict[str, Conditions]()
        learning = {id(weight) for weight in weights}
        for one in examples:  # words that nothing here changes are encoded once
            tokens = [vectors for part in one.text if not isinstance(part, str) for vectors in part]
            if (words := self._words(one)) not in self._texts and learning.isdisjoint(map(id, tokens)):
                with torch.no_grad():
                    self._texts[words] = model.encode_text([one.text])
        self.reads = any(self._words(one) not in self._texts for one in examples)

    @staticmethod
    def _words(example: Example) -> str:
        return repr([part if isinstance(part, str) else id(part) for part in example.text])

    def _work(self, batch: Sequence[Example], *posed: Tensor) -> Sequence[Tensor]:
        model, known = self._model, [self._texts.get(self._words(one), {}) for one in batch]
        if all(known) and len({one["words"].shape for one in known}) == 1:
            text = {name: torch.cat([one[name] for one in known]) for name in known[0]}
        else:
            text = model.encode_text([one.text for one in batch])
        concept = Concept(lora=self._lora.of(self._lora.weights.to(model.dtype)) if self._lora else {})
        with routed(model, [[concept]] * len(batch)), model.learning():
            error = _errors(model, text, *posed).mean()
            return error.detach(), *torch.autograd.grad(error * LOSS_SCALE, self._weights, materialize_grads=True)

    def _recompute(self) -> bool:
        was = self._model.denoiser.is_gradient_checkpointing
        self._model.denoiser.enable_gradient_checkpointing()
        return not was

    def __call__(self, batch: Sequence[Example], levels: list[Level], seeds: list[int]) -> Sequence[Tensor]:
        posed, work = _posed(self._model, batch, levels, seeds), partial(self._work, batch)
        if posed[0][:, 0].numel() <= self._model.replayed_cells:
            work = partial(self._replays.run, tuple(map(self._words, batch)), work)
        return self._model.residence.retrying(lambda: work(*posed), self._recompute)


def _deck(examples: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """Shuffled again and again, so that even a short run sees every picture."""
    while True:
        yield from rng.sample(examples, len(examples))


def fit(
    bench: Bench, sets: Sequence[Sequence[Example]], trained: Trained, steps: int, batch: int, seed: int
) -> list[float]:
    """Each step takes `batch` examples from every set. Returns each step's loss."""
    model, rng = backbone(bench), random.Random(seed)
    levels = model.training_levels()
    levels = levels[int(bench.profile.concepts.lowest_noise * len(levels)) :]
    weights = [weight.requires_grad_() for own, _ in trained.groups() for weight in own]
    optimiser = torch.optim.AdamW([{"params": own} for own, _ in trained.groups()], weight_decay=0, fused=True)
    slopes = _Slopes(model, [example for examples in sets for example in examples], weights, trained.lora)
    decks, losses = [_deck(examples, rng) for examples in sets], []
    with model.residence.holding(model.denoiser, *[model.encoders] * slopes.reads):
        for step in range(steps):
            for group, (_, rate) in zip(optimiser.param_groups, trained.groups(), strict=True):
                group["lr"] = rate * min(1, 3 * (1 - step / steps))
            found = []
            for deck in decks:  # one at a time, so that a second set takes no more memory
                bench.check()
                drawn = list(islice(deck, batch))
                # One level from each band of the schedule, which steadies so short a run.
                chosen = [levels[int((row + rng.random()) / batch * len(levels))] for row in range(batch)]
                found.append(slopes(drawn, chosen, [rng.getrandbits(31) for _ in chosen]))
            loss, *gradients = (sum(rest, first) for first, *rest in zip(*found, strict=True))
            for weight, gradient in zip(weights, gradients, strict=True):
                weight.grad = gradient.contiguous()
            if torch.nn.utils.clip_grad_norm_(weights, LOSS_SCALE).isfinite():
                optimiser.step()
                losses.append(loss.item())
    if not losses:
        raise RunFailed("Every step of learning a concept overflowed. Check the model's weights and its VAE.")
    return losses
