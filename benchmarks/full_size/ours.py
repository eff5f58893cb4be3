"""The same work through Panelwright's own tools.

A detector with random weights finds nothing, so a stand-in finds one figure in the middle of every picture.
"""

import functools
import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any
from unittest import mock

import numpy as np
from PIL import Image

from benchmarks.full_size.work import CHARACTERS, PANELS, PLACES, REPAIRS, TEXT, Timed, picture
from panelwright.agents.turns import CELLS_AT_ONCE, PANELS_AT_ONCE
from panelwright.configs.profile import Profile
from panelwright.tools import catalogue, requests
from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Behind, Figure, Prompt, Staging, Target, Token, View
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.models import Models
from panelwright.tools.vision import finder, masks
from panelwright.tools.vision.scale import resized
from panelwright.values import File

GIRL = Target(id="girl", name="Girl", label="girl", sheet=None)
FIGURE = np.asarray(picture(512).convert("L")) < 255
_models = functools.cache(Models)


class Middle:
    def __init__(self, *names: str) -> None: ...

    def knows(self, picture: Image.Image) -> bool:
        return True

    def outline(self, picture: Image.Image, label: str) -> masks.Mask:
        return resized(FIGURE, picture.size)

    def find(self, picture: Image.Image, labels: Sequence[str]) -> list[finder.Found]:
        return [finder.Found(self.outline(picture, ""), dict.fromkeys(labels, 1))]


class Studio:
    def __init__(self, profile: Profile) -> None:
        mock.patch.object(finder, "GroundedFinder", Middle).start()
        self.bench, self.side, self.spent = (
            Bench(profile, _models()),
            profile.diffusion.size,
            defaultdict[str, float](float),
        )

    def under(self, changes: dict[str, dict[str, Any]]) -> "Studio":
        other = Studio(
            self.bench.profile.but(**{k: getattr(self.bench.profile, k).but(**v) for k, v in changes.items()})
        )
        other.bench.files = self.bench.files
        return other

    def run(self, tool: catalogue.Tool[Any, Any], request: Any) -> Any:
        began, result = time.perf_counter(), tool.run(self.bench, request)
        self.spent[tool.name] += time.perf_counter() - began
        return result

    def panel(self) -> None:
        with painting(self.bench, [Prompt(text=TEXT)]) as painter:
            [drawn] = painter.draw([Prompt(text=TEXT)], [0], (self.side, self.side))
        assert np.ptp(np.asarray(drawn)), "the model overflowed"

    def concept(self, seed: int, person: bool) -> tuple[File, Prompt]:
        request = requests.DrawSheet(
            prompt=Prompt(text=TEXT), label="girl" * person or None, size=(self.side,) * 2, seed=seed
        )
        sheet, text = self.run(catalogue.DRAW_SHEET, request).file, f"<it> {TEXT}"
        learning = requests.LearnConcept(
            pictures=(sheet,), kind="character" if person else "scene", method="lora", text=text, mark="<it>",
            word="girl", described=True, seed=seed,
        )  # fmt: skip
        return sheet, Prompt(text=text, token=Token(mark="<it>", file=self.run(catalogue.LEARN_CONCEPT, learning).file))

    def edit(self, panels: Sequence[File], prompt: Prompt, strength: float, pinned: File | None = None) -> list[File]:
        frames = tuple(requests.Frame(picture=one, cast=(GIRL,), subject=GIRL.id, behind=Behind()) for one in panels)
        request = requests.GridEdit(
            frames=frames, prompt=prompt, label="girl", strength=strength, control_scale=0.4, pinned=pinned, seed=0
        )
        return [patch.file for patch in self.run(catalogue.EDIT_IN_GRIDS, request).panels]

    def _staging(self, number: int, cast: list[Prompt], plate: File, place: Prompt) -> Staging:
        figures = tuple(
            Figure(target=GIRL.but(id=str(who)), alone=own, in_scene=own, height=1, seed=10 * number + who)
            for who, own in enumerate(cast)
        )
        view, at = View(plate=plate, shot="medium", seed=number), self.bench.profile.merge.at
        return Staging(view=view, scene=place, whole=place, relight=False, figures=figures, merge_at=at)

    def story(self, length: int = PANELS) -> None:
        profile, panels = self.bench.profile, list[File]()
        cast = [self.concept(seed, person=True) for seed in range(CHARACTERS)]
        places = [self.concept(100 + seed, person=False) for seed in range(PLACES)]
        staged = [self._staging(n, [prompt for _, prompt in cast], *places[n % PLACES]) for n in range(length)]
        for start in range(0, length, PANELS_AT_ONCE):
            request = requests.MergePanels(panels=tuple(staged[start : start + PANELS_AT_ONCE]), size=(self.side,) * 2)
            panels += [one.file for one in self.run(catalogue.MERGE_PANELS, request).panels]
        for (sheet, prompt), start in product(cast, range(0, length, CELLS_AT_ONCE)):
            some = slice(start, start + CELLS_AT_ONCE)
            panels[some] = self.edit(panels[some], prompt, profile.grid.strength, sheet)
        for number in range(REPAIRS):
            self.edit([panels[number]], cast[0][1], profile.loop.strength)
        print({name: round(seconds, 1) for name, seconds in self.spent.items()}, flush=True)


SHORTCUTS: dict[str, dict[str, Any]] = {
    "diffusion": {"guided_share": 0.4, "deep_every": 2},
    "concepts": {"scale": 0.5},
    "grid": {"scale": 0.5},
}


def panel(profile: Profile) -> Timed:
    studio = Studio(profile)
    shortened = {"panel, with shortcuts": studio.under(SHORTCUTS).panel} if profile.diffusion.guidance > 1 else {}
    return {"panel": studio.panel, **shortened}


def edit(profile: Profile) -> Timed:
    studio = Studio(profile)
    panels, nine = [studio.bench.keep_picture(picture(studio.side, seed)) for seed in range(PANELS)], {"side": 3}

    def timed(own: Studio) -> None:
        own.edit(panels, Prompt(text=TEXT), profile.grid.edit_strength)

    return {
        "edit of nine": lambda: timed(studio.under({"grid": nine})),
        "edit of nine, in grids of four": lambda: timed(studio),
        "edit of nine, with shortcuts": lambda: timed(studio.under({"grid": nine}).under(SHORTCUTS)),
    }


def _story(name: str, studio: Studio) -> Timed:
    """A short one comes first, and bears the cost of loading the models and building the kernels."""
    studio.under({"diffusion": {"steps": 5}, "concepts": {"steps": 2, "scene_steps": 1}}).story(PANELS_AT_ONCE)
    return {name: studio.story}


def story(profile: Profile) -> Timed:
    return _story("story", Studio(profile))


def story_with_shortcuts(profile: Profile) -> Timed:
    return _story("story, with shortcuts", Studio(profile).under(SHORTCUTS))
