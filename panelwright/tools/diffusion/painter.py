"""Guided denoising of a batch in which every row has its own prompt and concept."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import torch
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt, Token
from panelwright.tools.diffusion import image_prompt, reference, schedule
from panelwright.tools.diffusion.adapters import routed
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.concept_file import Concept
from panelwright.tools.diffusion.families.text import Parts
from panelwright.tools.diffusion.replay import Replays
from panelwright.tools.diffusion.schedule import Level
from panelwright.values import derive_seed


def with_concepts(text: str, concepts: dict[str, Concept]) -> Parts:
    """Puts each concept's token, or else its words, wherever its mark is."""
    for mark, concept in concepts.items():
        if not concept.vectors:
            text = text.replace(mark, concept.header.words)
    marks = "|".join(re.escape(mark) for mark, concept in concepts.items() if concept.vectors)
    parts = re.split(f"({marks})", text) if marks else [text]
    return [concepts[part].vectors if index % 2 else part for index, part in enumerate(parts)]


def _tokens(prompt: Prompt) -> list[Token]:
    return [token for token in (prompt.token, *prompt.others, prompt.style) if token]


class _Row(NamedTuple):
    """One picture under its prompt, or under the negative one that guidance pushes it `away` from."""

    away: bool
    picture: int
    prompt: Prompt


class Painter:
    def __init__(self, bench: Bench, prompts: Iterable[Prompt], references: Sequence[Image.Image] = ()) -> None:
        self.backbone, self._settings, self._bench = backbone(bench), bench.profile.diffusion, bench
        self.levels = self.schedule(self._settings.steps)
        self._unguided = self.levels[round(self._settings.guided_share * self._settings.steps)]
        self._replays = Replays(self.backbone.residence)
        # diffusers' notes on Apple's GPUs warn that batches of prompts fail there.
        pictures = 1 if self.backbone.device.type == "mps" else self._settings.batch
        self._room = pictures * (1 + (self._settings.guidance > 1)) * (self._settings.size // self.backbone.factor) ** 2
        """How many latent cells one pass may take."""
        prompts = list(prompts)
        self.concepts = {
            file: Concept.from_bytes(bench.files[file], self.backbone.device, self.backbone.dtype)
            for file in {token.file for prompt in prompts for token in _tokens(prompt)}
        }
        known = list(dict.fromkeys([*map(self._negative, prompts * (self._settings.guidance > 1)), *prompts]))
        self._rows = {prompt: row for row, prompt in enumerate(known)}
        with routed(self.backbone, [self._concepts(prompt) for prompt in known]):
            self._text = self.backbone.encode_text([self.parts(prompt) for prompt in known]) if known else {}
        for name, value in self.backbone.references(references).items() if references else ():
            self._text[name] = value.expand(len(known), *value.shape[1:])
        self._seen = {
            file: self._features(c, c.reference) for file, c in self.concepts.items() if c.reference is not None
        }

    def schedule(self, steps: int, size: tuple[int, int] | None = None) -> list[Level]:
        return self.backbone.levels(steps, size or (self._settings.size,) * 2)

    def parts(self, prompt: Prompt) -> Parts:
        """The prompt as the text encoders are given it. A token takes a place for each of its rows."""
        return with_concepts(prompt.text, {token.mark: self.concepts[token.file] for token in _tokens(prompt)})

    def _concepts(self, prompt: Prompt) -> list[Concept]:
        return [self.concepts[token.file] for token in _tokens(prompt)]

    def _negative(self, prompt: Prompt) -> Prompt:
        imported = tuple(token for token in _tokens(prompt) if self.concepts[token.file].header.imported)
        return Prompt(text=self._settings.negative, others=imported)

    def _features(self, concept: Concept, pictures: Tensor) -> reference.Features:
        """Seen once, under middling noise, and used at every step. At the first, none of the picture would be left."""
        profile, levels = self._bench.profile, self.backbone.training_levels()
        weight = profile.method(concept.header.method).reference_weight or profile.concepts.reference_weight
        level = levels[int(profile.concepts.reference_noise * len(levels))]
        text = self.backbone.encode_text([[concept.vectors or concept.header.words]])
        with routed(self.backbone, [[concept]] * len(pictures)):
            return reference.features(self.backbone, pictures, level, text, weight)

    def _pass(self, rows: list[_Row], latents: Tensor, level: Level, hint: Tensor | None, scale: float) -> Tensor:
        model, wanted = self.backbone, [self._negative(row.prompt) if row.away else row.prompt for row in rows]
        seen = [[self._seen[t.file] for t in _tokens(prompt) if t.file in self._seen] for prompt in wanted]
        shown = [
            image_prompt.Shown(index, concept.image_prompt[int(row.away)], concept.header.style)
            for index, row in enumerate(rows)
            for concept in self._concepts(row.prompt)
            if concept.image_prompt is not None
        ]

        def predict(latents: Tensor, levels: Tensor, *rest: Tensor) -> list[Tensor]:
            given, hint = dict(zip(self._text, rest, strict=False)), next(iter(rest[len(self._text) :]), None)
            with routed(model, [self._concepts(prompt) for prompt in wanted]), reference.attending(model, seen):
                return [model.predict(latents, levels, given, hint, scale)]

        inputs = [
            torch.stack([latents[row.picture] for row in rows]),
            schedule.table([level] * len(rows), model.device),
        ]
        inputs += [torch.stack([value[self._rows[prompt]] for prompt in wanted]) for value in self._text.values()]
        inputs += [] if hint is None else [torch.stack([hint[row.picture] for row in rows])]
        with model.residence.holding(*model.networks(hint)), image_prompt.prompted(self._bench, model, shown):
            if inputs[0][:, 0].numel() > model.replayed_cells:
                return predict(*inputs)[0]
            # What is recorded with a concept in it ends with this painter.
            under = tuple((row.away, *_tokens(row.prompt)) for row in rows)
            replays, key = (self._replays, under) if any(_tokens(row.prompt) for row in rows) else (model.replays, ())
            return replays.run((key, scale), predict, *inputs)[0]

    def _passes(self, rows: list[_Row], latents: Tensor, level: Level, hint: Tensor | None, scale: float) -> Tensor:
        size = math.ceil(len(rows) / math.ceil(len(rows) / max(1, self._room // latents[0, 0].numel())))
        done = []
        for start in range(0, len(rows), size):
            self._bench.check()
            done.append(self._pass(rows[start : start + size], latents, level, hint, scale))
        return torch.cat(done)

    def _shrink(self, latents: Tensor) -> bool:
        was, self._room = self._room, self._room // 2
        return was >= 2 * latents[0, 0].numel()

    def estimate(
        self, latents: Tensor, level: Level, prompts: Sequence[Prompt], hint: Tensor | None = None, scale: float = 1
    ) -> Tensor:
        """The clean latents that each row's prompt points to. Guidance pushes away from the bare model."""
        sides = [False, True][: 1 + (self._settings.guidance > 1 and level.noise > self._unguided.noise)]
        rows = [_Row(away, picture, prompt) for away in sides for picture, prompt in enumerate(prompts)]
        rows.sort(key=lambda row: (row.away, [token.file for token in _tokens(row.prompt)]))
        work = partial(self._passes, rows, latents, level, hint, scale)
        found = zip(rows, self.backbone.residence.retrying(work, partial(self._shrink, latents)), strict=True)
        clean = torch.stack([one for _, one in sorted(found, key=lambda pair: pair[0][:2])])
        if len(sides) == 2:
            towards, away = clean.chunk(2)
            clean = torch.lerp(away, towards, self._settings.guidance)
        self._bench.glimpse(lambda: self.backbone.decode(clean[:1])[0])
        return clean

    def step(self, latents: Tensor, clean: Tensor, now: Level, then: Level, seeds: list[int]) -> Tensor:
        if self._settings.sampler == "lcm":  # a consistency model is given fresh noise for each step
            fresh = schedule.noise_like(clean, [derive_seed(seed, then.timestep) for seed in seeds])
            return schedule.add_noise(clean, fresh, then)
        return schedule.step(latents, clean, now, then)

    def denoise(
        self,
        latents: Tensor,
        levels: list[Level],
        prompts: Sequence[Prompt],
        seeds: list[int],
        depth: Tensor | None = None,
        scale: float = 1,
    ) -> Tensor:
        hint = self.backbone.hint(depth)
        for now, then in pairwise(levels):
            latents = self.step(latents, self.estimate(latents, now, prompts, hint, scale), now, then, seeds)
        return latents

    def draw(self, prompts: Sequence[Prompt], seeds: list[int], size: tuple[int, int]) -> list[Image.Image]:
        shape = self.backbone.channels, size[1] // self.backbone.factor, size[0] // self.backbone.factor
        noise, levels = schedule.noise(shape, seeds, self.backbone.device), self.schedule(self._settings.steps, size)
        return self.backbone.decode(self.denoise(noise, levels, prompts, seeds))

    def redraw(
        self,
        pictures: list[Image.Image],
        prompts: Sequence[Prompt],
        seeds: list[int],
        strength: float,
        depth: Tensor | None = None,
        scale: float = 1,
    ) -> list[Image.Image]:
        """Noises the pictures to the last `strength` of the schedule, and denoises them."""
        clean, levels = self.backbone.encode(pictures), schedule.last(self.levels, strength)
        noisy = schedule.add_noise(clean, schedule.noise_like(clean, seeds), levels[0])
        return self.backbone.decode(self.denoise(noisy, levels, prompts, seeds, depth, scale))


@contextmanager
def painting(bench: Bench, prompts: Iterable[Prompt], references: Sequence[Image.Image] = ()) -> Iterator[Painter]:
    """A painter that knows these prompts. Their concepts are on the model only during its passes."""
    with torch.no_grad():
        yield Painter(bench, prompts, references)
