"""Guided denoising, in batches that fit the device."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import pairwise

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.passes import Depths, Passes, Row
from panelwright.tools.diffusion.schedule import Level
from panelwright.values import derive_seed


def _narrowed(latents: Tensor, widths: Sequence[float]) -> Tensor:
    """Each row squeezed towards its middle, to that share of its width."""
    maps = latents.new_tensor([[[1 / width, 0, 0], [0, 1, 0]] for width in widths])
    places = F.affine_grid(maps, list(latents.shape), align_corners=False)
    return F.grid_sample(latents, places, padding_mode="border", align_corners=False)


class Painter:
    def __init__(self, bench: Bench, prompts: Iterable[Prompt], references: Sequence[Image.Image] = ()) -> None:
        self.passes, self._settings, self._bench = Passes(bench, prompts, references), bench.profile.diffusion, bench
        self.backbone = self.passes.backbone
        self.levels = self.schedule(self._settings.steps)
        self._unguided = self.levels[round(self._settings.guided_share * self._settings.steps)]
        # diffusers' notes on Apple's GPUs warn that batches of prompts fail there.
        pictures = 1 if self.backbone.device.type == "mps" else self._settings.batch
        self._room = pictures * (1 + (self._settings.guidance > 1)) * (self._settings.size // self.backbone.factor) ** 2
        """How many latent cells one pass may take."""

    @cached_property
    def edit_levels(self) -> list[Level]:
        return self.schedule(self._bench.profile.edit_steps)

    def schedule(self, steps: int, size: tuple[int, int] | None = None) -> list[Level]:
        return self.backbone.levels(steps, size or (self._settings.size,) * 2)

    def _shrink(self, latents: Tensor) -> bool:
        was, self._room = self._room, self._room // 2
        return was >= 2 * latents[0, 0].numel()

    def estimate(
        self,
        latents: Tensor,
        level: Level,
        prompts: Sequence[Prompt],
        hint: Tensor | None = None,
        scale: float = 1,
        depths: Depths | None = None,
    ) -> Tensor:
        """The clean latents that each row's prompt points to. Guidance pushes away from the bare model."""
        sides = [False, True][: 1 + (self._settings.guidance > 1 and level.noise > self._unguided.noise)]
        wanted = [Row(away, picture, prompt) for away in sides for picture, prompt in enumerate(prompts)]
        rows = sorted(wanted, key=Row.kind)

        def in_batches() -> dict[Row, Tensor]:
            batches = math.ceil(len(rows) / max(1, self._room // latents[0, 0].numel()))
            size, found = math.ceil(len(rows) / batches), dict[Row, Tensor]()
            for some in (rows[start : start + size] for start in range(0, len(rows), size)):
                self._bench.check()
                found |= dict(zip(some, self.passes.run(some, latents, level, hint, scale, depths), strict=True))
            return found

        found = self.backbone.residence.retrying(in_batches, partial(self._shrink, latents))
        clean = torch.stack([found[row] for row in wanted])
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
        widths: Sequence[float] = (),
    ) -> Tensor:
        hint, every, kept = self.backbone.hint(depth), self._settings.deep_every, dict[Row, Tensor]()
        for index, (now, then) in enumerate(pairwise(levels)):
            depths = Depths(kept, index % every > 0) if every > 1 and hint is None else None
            clean = self.estimate(latents, now, prompts, hint, scale, depths)
            if min(widths, default=1) < 1 and index < len(levels) // 4:
                clean = _narrowed(clean, widths)
            latents = self.step(latents, clean, now, then, seeds)
        return latents

    def draw(
        self, prompts: Sequence[Prompt], seeds: list[int], size: tuple[int, int], centred: Sequence[bool] = ()
    ) -> list[Image.Image]:
        """`centred` marks the pictures of one figure, which could stand anywhere."""
        shape = self.backbone.channels, size[1] // self.backbone.factor, size[0] // self.backbone.factor
        noise, levels = schedule.noise(shape, seeds, self.backbone.device), self.schedule(self._settings.steps, size)
        widths = [self._settings.centring if one else 1 for one in centred]
        return self.backbone.decode(self.denoise(noise, levels, prompts, seeds, widths=widths))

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
