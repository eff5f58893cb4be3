"""Guided denoising of a batch in which every row has its own prompt and concept."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import torch
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt, Token
from panelwright.tools.diffusion import image_prompt, reference, schedule
from panelwright.tools.diffusion.adapters import routed
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.concept_file import Concept
from panelwright.tools.diffusion.schedule import Level

Parts = list[str | list[Tensor]]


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


class Painter:
    def __init__(self, bench: Bench, prompts: Iterable[Prompt]) -> None:
        self.backbone, self._settings, self._bench = backbone(bench), bench.profile.diffusion, bench
        self.levels = self.backbone.levels(self._settings.steps)
        self._unguided = self.levels[round(self._settings.guided_share * self._settings.steps)]
        prompts = list(prompts)
        self.concepts = {
            file: Concept.from_bytes(bench.files[file], self.backbone.device, self.backbone.dtype)
            for file in {token.file for prompt in prompts for token in _tokens(prompt)}
        }
        known = dict.fromkeys([Prompt(text=self._settings.negative), *prompts, *map(self._negative, prompts)])
        self._rows = {prompt: row for row, prompt in enumerate(known)}
        with routed(self.backbone, [self._concepts(prompt) for prompt in known]):
            self._text = self.backbone.encode_text([self.parts(prompt) for prompt in known])
        self._seen = {
            file: self._features(c, c.reference) for file, c in self.concepts.items() if c.reference is not None
        }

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

    def _predict(
        self, latents: Tensor, level: Level, prompts: list[Prompt], guided: bool, depth: Tensor | None, scale: float
    ) -> Tensor:
        """If `guided`, the batch holds every row twice: under its prompt, and then under the negative one."""
        wanted = prompts + [self._negative(prompt) for prompt in prompts] * guided
        text = {name: value[[self._rows[prompt] for prompt in wanted]] for name, value in self._text.items()}
        seen = [[self._seen[t.file] for t in _tokens(prompt) if t.file in self._seen] for prompt in wanted]
        shown = [
            image_prompt.Shown(side * len(prompts) + row, concept.image_prompt[side], concept.header.style)
            for side in range(1 + guided)
            for row, prompt in enumerate(prompts)
            for concept in self._concepts(prompt)
            if concept.image_prompt is not None
        ]
        with (
            routed(self.backbone, [self._concepts(prompt) for prompt in wanted]),
            reference.attending(self.backbone, seen),
            image_prompt.prompted(self._bench, self.backbone, shown),
        ):
            return self.backbone.predict(latents, [level] * len(wanted), text, depth, scale)

    def estimate(
        self, latents: Tensor, level: Level, prompts: Sequence[Prompt], depth: Tensor | None = None, scale: float = 1
    ) -> Tensor:
        """The clean latents that each row's prompt points to. Guidance pushes away from the bare model."""
        guided = self._settings.guidance > 1 and level.noise > self._unguided.noise
        estimates = []
        for start in range(0, len(latents), self._settings.batch):
            self._bench.check()
            rows = list(range(len(latents)))[start : start + self._settings.batch]
            wanted = [prompts[row] for row in rows]
            rows *= 1 + guided
            clean = self._predict(latents[rows], level, wanted, guided, None if depth is None else depth[rows], scale)
            if guided:
                towards, away = clean.chunk(2)
                clean = torch.lerp(away, towards, self._settings.guidance)
            estimates.append(clean)
        self._bench.glimpse(lambda: self.backbone.decode(estimates[0][:1])[0])
        return torch.cat(estimates)

    def denoise(
        self, latents: Tensor, levels: list[Level], prompts: Sequence[Prompt], depth: Tensor | None = None
    ) -> Tensor:
        for now, then in pairwise(levels):
            latents = schedule.step(latents, self.estimate(latents, now, prompts, depth), now, then)
        return latents

    def draw(self, prompts: Sequence[Prompt], seeds: list[int], size: tuple[int, int]) -> list[Image.Image]:
        shape = self.backbone.channels, size[1] // self.backbone.factor, size[0] // self.backbone.factor
        return self.backbone.decode(
            self.denoise(schedule.noise(shape, seeds, self.backbone.device), self.levels, prompts)
        )

    def redraw(
        self,
        pictures: list[Image.Image],
        prompts: Sequence[Prompt],
        seeds: list[int],
        strength: float,
        depth: Tensor | None = None,
    ) -> list[Image.Image]:
        """Noises the pictures to the last `strength` of the schedule, and denoises them."""
        clean, levels = self.backbone.encode(pictures), schedule.last(self.levels, strength)
        noisy = schedule.add_noise(clean, schedule.noise_like(clean, seeds), levels[0])
        return self.backbone.decode(self.denoise(noisy, levels, prompts, depth))


@contextmanager
def painting(bench: Bench, prompts: Iterable[Prompt]) -> Iterator[Painter]:
    """A painter that knows these prompts. Their concepts are on the model only during its passes."""
    with torch.no_grad():
        yield Painter(bench, prompts)
