"""Guided denoising of a batch in which every row has its own prompt and concept."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import peft
import torch
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.adapters import NO_ADAPTER, Concept, adapted, routed
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.schedule import Level


def with_token(text: str, mark: str, vectors: list[Tensor]) -> list[str | list[Tensor]]:
    before, found, after = text.partition(mark)
    return [before, vectors, after] if found else [text]


class Painter:
    def __init__(self, bench: Bench, prompts: Iterable[Prompt]) -> None:
        self.backbone, self._settings, self._check = backbone(bench), bench.profile.diffusion, bench.check
        self.levels = self.backbone.levels(self._settings.steps)
        self._unguided = self.levels[round(self._settings.guided_share * self._settings.steps)]
        self._negative = Prompt(text=self._settings.negative)
        self._rows = {prompt: row for row, prompt in enumerate(dict.fromkeys([self._negative, *prompts]))}
        self.concepts = {_adapter(p): Concept.from_bytes(bench.files[p.token.file]) for p in self._rows if p.token}
        self._text = self.backbone.encode_text(
            [
                with_token(p.text, p.token.mark, self.concepts[_adapter(p)].vectors) if p.token else [p.text]
                for p in self._rows
            ]
        )

    def estimate(
        self, latents: Tensor, level: Level, prompts: Sequence[Prompt], depth: Tensor | None = None, scale: float = 1
    ) -> Tensor:
        """The clean latents that each row's prompt points to. Guidance pushes away from the bare model."""
        guided = self._settings.guidance > 1 and level.noise > self._unguided.noise
        estimates = []
        for start in range(0, len(latents), self._settings.batch):
            self._check()
            rows = list(range(len(latents)))[start : start + self._settings.batch]
            wanted = [prompts[row] for row in rows] + [self._negative] * len(rows) * guided
            rows *= 1 + guided
            text = {name: value[[self._rows[prompt] for prompt in wanted]] for name, value in self._text.items()}
            with routed(self.backbone, [_adapter(prompt) for prompt in wanted]):
                hint = None if depth is None else depth[rows]
                clean = self.backbone.predict(latents[rows], [level] * len(rows), text, hint, scale)
            if guided:
                towards, away = clean.chunk(2)
                clean = torch.lerp(away, towards, self._settings.guidance)
            estimates.append(clean)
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


def _adapter(prompt: Prompt) -> str:
    return prompt.token.file.replace("/", "_").replace(".", "_") if prompt.token else NO_ADAPTER


@contextmanager
def painting(bench: Bench, prompts: Iterable[Prompt]) -> Iterator[Painter]:
    """A painter that knows these prompts. Their concepts leave the model when the block ends."""
    with torch.no_grad():
        painter = Painter(bench, prompts)
        with adapted(painter.backbone, {name: concept.rank for name, concept in painter.concepts.items()}) as model:
            for name, concept in painter.concepts.items():
                peft.set_peft_model_state_dict(model, concept.lora, name)
            yield painter
