"""Scores and times six-panel edits on the pocket profile: `python -m benchmarks.edits OUT --seeds 200 201`.

Each story takes several pieces of feedback, one on top of the other. Every step is put in OUT/edits-SEED.png.
"""

import argparse
import random
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from benchmarks import judge
from benchmarks.plans import plan
from benchmarks.runs import planned, run
from benchmarks.scoring import sheet_edges
from benchmarks.speed import stock_seconds
from panelwright import Project
from panelwright.tools.models import Models
from training import world

CLOTH = ["red", "orange", "yellow", "green", "blue", "purple", "pink"]
Reading = dict[str, str]


class Wish(NamedTuple):
    kind: str
    who: str
    words: str
    expected: Reading
    """What the judge should read afterwards."""


def _wishes(project: Project, rng: random.Random) -> Iterator[Wish]:
    """Each is made up once the one before it has been carried out."""
    person, animal = project.story.characters

    def has(who: str) -> dict[str, tuple[str, str]]:
        look = project.story.sheets[project.story.main(who)].look
        return {trait.part: (trait.item, trait.colour) for trait in look.traits} if look else {}

    def unworn(who: str) -> str:
        return rng.choice([colour for colour in CLOTH if colour not in {worn for _, worn in has(who).values()}])

    colour = unworn(person.id)
    yield Wish("recolour", person.id, f"make {person.name}'s {has(person.id)['top'][0]} {colour}", {"top": colour})
    one, other = rng.sample([person, animal], 2)
    if has(one.id).get("hat", [""])[0] != "crown":
        yield Wish("add", one.id, f"give {one.name} a crown", {"hat": "crown"})
    part, colour = rng.choice(["scarf", "cape"]), unworn(other.id)
    yield Wish("add", other.id, f"give {other.name} a {colour} {part}", {part: colour})
    who, part = rng.choice(
        [(who, part) for who in (one, other) for part in has(who.id) if part in ("hat", "cape", "scarf")]
    )
    yield Wish("remove", who.id, f"remove {who.name}'s {has(who.id)[part][0]}", {part: "none"})
    kind = rng.choice([kind for kind in world.ANIMALS if kind != animal.category])
    yield Wish("replace", animal.id, f"turn {animal.name} into a {kind}", {"kind": kind})


def _pictures(project: Project) -> list[Image.Image]:
    return [Image.open(project.folder / str(panel.image)) for panel in project.story.panels]


def _readings(project: Project, who: str) -> tuple[Reading, list[Reading]]:
    story = project.story
    sheet = Image.open(project.folder / str(story.sheets[story.main(who)].picture))
    boxes = [a.box for panel in story.panels for a in panel.appearances if a.subject == who and a.box]
    seen = [
        judge.read(picture, box.pixels(picture.size)) for picture, box in zip(_pictures(project), boxes, strict=True)
    ]
    return judge.read(sheet, sheet_edges(sheet)), seen


def _on_model(project: Project, who: str) -> list[bool]:
    sheet, seen = _readings(project, who)
    return [not judge.disagreements(sheet, one) for one in seen]


def _strip(project: Project, label: str, marks: list[bool]) -> Image.Image:
    strip = Image.new("RGB", (256 * len(marks), 272), "white")
    for index, (picture, passed) in enumerate(zip(_pictures(project), marks, strict=True)):
        strip.paste(picture, (256 * index, 16))
        ImageDraw.Draw(strip).text((256 * index + 2, 2), label * (index == 0) + " MISSED" * (not passed), "black")
    return strip


def score(project: Project, seed: int, scores: dict[str, list[float]]) -> Image.Image:
    strips = [_strip(project, "as drawn", [True] * len(project.story.panels))]
    for wish in _wishes(project, random.Random(seed)):
        [other] = [who.id for who in project.story.characters if who.id != wish.who]
        before, pictures, began = _on_model(project, other), _pictures(project), time.perf_counter()
        project.feedback(wish.words)
        scores[f"seconds: {wish.kind}"].append(time.perf_counter() - began)
        took = [wish.expected.items() <= seen.items() for seen in _readings(project, wish.who)[1]]
        after = _on_model(project, other)
        scores["took the edit"] += took
        scores[f"took the edit: {wish.kind}"] += took
        scores["edited and on model"] += _on_model(project, wish.who)
        scores["others on model before"] += before
        scores["others on model after"] += after
        scores["others that stayed on model"] += [now for was, now in zip(before, after, strict=True) if was]
        pairs = zip(pictures, _pictures(project), strict=True)
        scores["share of pixels changed"] += [(np.array(a) != np.array(b)).any(2).mean() for a, b in pairs]
        strips.append(_strip(project, wish.words, took))
    return Image.fromarray(np.concatenate([np.asarray(strip) for strip in strips]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", required=True)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    models = Models()
    scores: dict[str, list[float]] = defaultdict(list)
    for seed in options.seeds:
        shutil.rmtree(options.out / f"edited-{seed}", ignore_errors=True)
        drawn = run(planned(options.out / str(seed), plan(seed)[0], models, profile="pocket", seed=seed))
        project = drawn.fork(options.out / f"edited-{seed}")
        score(project, seed, scores).save(options.out / f"edits-{seed}.png")
    stock = stock_seconds()
    print(f"stock, six pictures: {stock:.1f} s")
    for name, values in sorted(scores.items()):
        if name.startswith("seconds"):
            mean, worst = np.mean(values), max(values)
            print(f"{name}: mean {mean:.1f}, {mean / stock:.2f} times stock; worst {worst / stock:.2f}")
        else:
            print(f"{name}: {np.mean(values):.3f} ({sum(values):.0f} of {len(values)})")


if __name__ == "__main__":
    main()
