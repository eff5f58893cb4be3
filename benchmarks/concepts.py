"""Scores each method on characters given as one picture: `python -m benchmarks.concepts OUT --seeds 1000 1060`.

Each character is rendered once by the training world, which needs its sprites, in any pose and framed as a user might.
Prompts give only its category. It is then drawn alone in six poses, and with `--merge-at` also merged into a scene.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
from PIL import Image

from benchmarks import judge
from panelwright.configs.profile import read_setup
from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Figure, Prompt, Staging, Target, Token, View
from panelwright.tools.diffusion.concepts import learn_concept
from panelwright.tools.diffusion.merge import merge_panels
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.models import Models
from panelwright.tools.requests import LearnConcept, MergePanels
from panelwright.tools.vision.finder import main_subject
from panelwright.tools.vision.masks import bounds
from panelwright.values import Method, derive_seed
from training import world
from training.traits import traits_of

FRAMINGS = ("plain", "scene", "far off", "tight", "margin", "close-up")
POSES = ("standing", "walking", "running", "waving", "jumping", "sitting")
MARK = "<own>"
Scores = dict[str, list[bool]]


class Case(NamedTuple):
    seed: int
    who: world.Character
    framing: str
    picture: Image.Image
    read: dict[str, str]
    """What the judge makes of the character in that picture."""


def _render(shot: world.Shot, rng: random.Random) -> tuple[Image.Image, tuple[int, int, int, int]]:
    pixels, labels, _ = world.render(shot, rng)
    return Image.fromarray(pixels), bounds(labels // 16 == 1).pixels((256, 256))


def case(seed: int, who: world.Character | None = None) -> Case:
    rng, framing = random.Random(f"one picture {seed}"), FRAMINGS[seed % len(FRAMINGS)]
    while who is None or who.kind in world.CREATURES:
        who = world.random_character(rng)
    plain = framing in ("plain", "margin") or (framing in ("tight", "close-up") and rng.random() < 0.5)
    place = world.Place("plain", 0, "day") if plain else world.random_place(rng)
    pose = rng.choice(["standing", "waving", "pointing"] if framing == "close-up" else list(world.POSES)[:-1])
    camera = {"far off": "wide", "close-up": "close"}.get(framing, "medium")
    picture, (left, top, right, bottom) = _render(world.Shot([who], [pose], place, framing=camera), rng)
    read = judge.read(picture, (left, top, right, bottom))
    if framing == "tight":
        picture = picture.crop((max(0, left - 3), max(0, top - 3), min(256, right + 3), min(256, bottom + 3)))
    if framing == "margin":
        page = Image.new("RGB", (rng.randint(400, 700), rng.randint(300, 600)), picture.getpixel((0, 0)))
        page.paste(picture, (rng.randint(0, page.width - 256), rng.randint(0, page.height - 256)))
        picture = page
    zoom = rng.uniform(0.8, 3)
    picture = picture.resize((round(picture.width * zoom), round(picture.height * zoom)), Image.Resampling.LANCZOS)
    return Case(seed, who, framing, picture, read)


def words(bench: Bench, one: Case, pose: str, place: str = "") -> str:
    settings = bench.profile.diffusion
    return f"a {MARK} {one.who.kind} {pose}, {place or settings.backdrop}, {settings.style}"


def request_for(bench: Bench, one: Case, method: Method) -> LearnConcept:
    return LearnConcept(
        pictures=(bench.keep_picture(one.picture),),
        kind="character",
        method=method,
        text=words(bench, one, "standing"),
        mark=MARK,
        word=one.who.kind,
        described=False,
        seed=one.seed,
    )


def _note(scores: Scores, name: str, one: Case, pose: str, seen: dict[str, str]) -> None:
    scores[f"{name}: on model"].append(not judge.disagreements(one.read, seen))
    scores[f"{name}: true even in what the picture hides"].append(
        not judge.disagreements(traits_of(one.who, pose), seen)
    )
    scores[f"{name}: pose as written"].append(seen["pose"] == pose)


def ceiling(one: Case, scores: Scores) -> None:
    """The judge's score for the world's own flawless drawings."""
    rng = random.Random(one.seed)
    for pose in POSES:
        shot = world.Shot([one.who], [pose], world.Place("plain", 0, "day"))
        _note(scores, "rendered", one, pose, judge.read(*_render(shot, rng)))


def alone(bench: Bench, one: Case, token: Token, name: str, scores: Scores) -> list[Image.Image]:
    prompts = [Prompt(text=words(bench, one, pose), token=token) for pose in POSES]
    with painting(bench, prompts) as painter:
        pictures = painter.draw(prompts, [derive_seed(one.seed, pose) for pose in POSES], (256, 256))
    for pose, picture in zip(POSES, pictures, strict=True):
        box = bounds(main_subject(bench, picture, one.who.kind))
        _note(scores, name, one, pose, judge.read(picture, box.pixels(picture.size)))
        scores[f"{name}: on model, from a picture that is {one.framing}"].append(scores[f"{name}: on model"][-1])
    return pictures


def merged(bench: Bench, one: Case, token: Token, at: float, name: str, scores: Scores) -> list[Image.Image]:
    rng = random.Random(one.seed)
    kind = rng.choice(list(world.OUTDOORS))
    place = world.OUTDOORS[kind].words[0]
    plate = Image.fromarray(world.render(world.Shot([], [], world.Place(kind, one.seed, "day")), rng).picture)
    panels = []
    for pose in POSES:
        figure = Figure(
            target=Target(id="own", name="Own", label=one.who.kind, sheet=None),
            alone=Prompt(text=words(bench, one, pose), token=token),
            in_scene=Prompt(text=words(bench, one, pose, place), token=token),
            height=1,
            seed=derive_seed(one.seed, pose),
        )
        scene = Prompt(text=f"{place}, {bench.profile.diffusion.style}")
        view = View(plate=bench.keep_picture(plate), shot="medium", seed=figure.seed)
        panels.append(Staging(view=view, scene=scene, whole=scene, relight=False, figures=(figure,), merge_at=at))
    drawn = merge_panels(bench, MergePanels(panels=tuple(panels), size=(256, 256))).panels
    for pose, panel in zip(POSES, drawn, strict=True):
        _note(scores, name, one, pose, judge.read(bench.picture(panel.file), panel.boxes["own"].pixels((256, 256))))
    return [bench.picture(panel.file) for panel in drawn]


def score(bench: Bench, one: Case, method: Method, merge_points: list[float], scores: Scores) -> Image.Image:
    """Returns a strip of the picture and of what was drawn from it."""
    token = Token(mark=MARK, file=learn_concept(bench, request_for(bench, one, method)).file)
    pictures = [one.picture, *alone(bench, one, token, method, scores)]
    for at in merge_points:
        pictures += merged(bench, one, token, at, f"{method}, merged at {at}", scores)
    return Image.fromarray(np.hstack([np.asarray(picture.resize((128, 128))) for picture in pictures]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, metavar=("FIRST", "END"))
    parser.add_argument("--methods", nargs="+", choices=get_args(Method), default=["lora"])
    parser.add_argument("--merge-at", type=float, nargs="+", default=[])
    parser.add_argument("--profile", default="pocket")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    profile, models = read_setup(options.profile).profile(), Models()
    cases = [case(seed) for seed in range(*options.seeds)]
    scores: Scores = defaultdict(list)
    for one in cases:
        ceiling(one, scores)
    for method in options.methods:
        strips = [score(Bench(profile, models), one, method, options.merge_at, scores) for one in cases]
        Image.fromarray(np.vstack([np.asarray(strip) for strip in strips])).save(options.out / f"{method}.png")
    for name, values in sorted(scores.items()):
        print(f"{name}: {sum(values)} of {len(values)}")


if __name__ == "__main__":
    main()
