"""Scores whole runs on the pocket profile: `python -m benchmarks.quality OUT --seeds 100 101 --arm default`.

Finished projects in OUT are scored without being drawn again. Every appearance that fails is put in failures.png.
"""

import argparse
import json
import random
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from skimage.color import rgb2lab

from benchmarks import judge
from benchmarks.concepts import Case, case
from benchmarks.plans import draw_cast, plan
from panelwright import Project
from panelwright.agents.prompts import Prompts
from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.models import Models
from panelwright.tools.vision.finder import SegmenterFinder
from panelwright.tools.vision.masks import bounds
from panelwright.values import Box
from training.traits import crop

VAGUE = "[concepts]\nspell_out_looks = false\n"
UNAIDED = "[grid]\nenabled = false\n[loop]\nrounds = 0\n"
ARMS = {
    "default": "",
    "references": "",
    "concepts-on": VAGUE + UNAIDED,
    "concepts-off": VAGUE + "enabled = false\n" + UNAIDED,
}
Scores = dict[str, list[float]]


def _pictured(seed: int) -> dict[str, Case]:
    """One picture of each of a plan's characters, framed as a user's might be."""
    return {name: case(2 * seed + n, who) for n, (name, who) in enumerate(draw_cast(random.Random(seed)).items())}


def finished(out: Path, arm: str, seed: int, models: Models) -> Project:
    folder = out / f"{arm}-{seed}"
    if not folder.exists():
        pages = plan(seed)[0]
        references: dict[str, Path] = {}
        for name, one in _pictured(seed).items() if arm == "references" else ():
            one.picture.save(references.setdefault(name, out / f"{seed}-{name}.jpg"), quality=90)
            pages["Main Characters"] = [who | {"Description": ""} for who in pages["Main Characters"]]
        (out / f"{seed}.json").write_text(json.dumps(pages))
        (out / f"{arm}.toml").write_text(f'extends = "pocket"\n{ARMS[arm]}')
        Project.create(
            folder, plan=out / f"{seed}.json", profile=str(out / f"{arm}.toml"), seed=seed, references=references
        )
    project = Project(folder, models)
    project.run()
    return project


def sheet_edges(sheet: Image.Image) -> judge.Edges:
    """A sheet's ground is plain, so its figure is whatever differs from the corner."""
    pixels = np.asarray(sheet).astype(int)
    rows, columns = (np.abs(pixels - pixels[2, 2]).sum(2) > 24).nonzero()
    return columns.min(), rows.min(), columns.max(), rows.max()


def _silhouette(finder: SegmenterFinder, picture: Image.Image, box: Box) -> NDArray[np.bool_]:
    """The figure's mask, scaled to one height and centred, so that neither size nor place counts as a new pose."""
    masks = [np.zeros(picture.size[::-1], bool), *(found.mask for found in finder.find(picture, []))]
    figure = Image.fromarray(np.any(masks, axis=0)).crop(box.pixels(picture.size))
    figure = figure.resize((round(64 * figure.width / figure.height), 64))
    canvas = Image.new("1", (192, 64))
    canvas.paste(figure, ((192 - figure.width) // 2, 0))
    return np.asarray(canvas)


def _room_colour(picture: Image.Image, boxes: list[Box]) -> NDArray[np.float64]:
    """The median colour of the wall: the upper half, less the figures' boxes."""
    wall = np.ones(picture.size[::-1], bool)
    wall[picture.height // 2 :] = False
    for left, top, right, bottom in (box.pixels(picture.size) for box in boxes):
        wall[top:bottom, left:right] = False
    return np.asarray(np.median(rgb2lab(np.asarray(picture))[wall], axis=0))


def _drift(walls: list[NDArray[np.float64]]) -> list[float]:
    return [float(np.linalg.norm(a - b)) for a, b in combinations(walls, 2)]


def unaided_drift(project: Project, models: Models, finder: SegmenterFinder) -> list[float]:
    """The same measure on the recurring room drawn from a prompt for each panel, which shows that it can fail."""
    story, profile = project.story, project.story.brief.setup.profile()
    wording = Prompts(story.with_sheets(*(sheet.but(concept=None) for sheet in story.sheets.values())), profile)
    prompts = [wording.in_scene(p, p.appearances[0]) for p in story.panels if p.location == story.panels[0].location]
    with painting(Bench(profile, models), prompts) as painter:
        pictures = painter.draw(
            prompts,
            [story.brief.seed * 10 + n for n in range(len(prompts))],
            (profile.diffusion.size, profile.diffusion.size),
        )
    return _drift([_room_colour(p, [bounds(one.mask) for one in finder.find(p, [])]) for p in pictures])


def score(project: Project, seed: int, scores: Scores, failures: list[Image.Image], finder: SegmenterFinder) -> None:
    story, silhouettes, walls = project.story, defaultdict(list), []
    pictured = _pictured(seed) if story.brief.references else {}
    for panel, meant in zip(story.panels, plan(seed)[1], strict=True):
        picture = Image.open(project.folder / str(panel.image))
        boxes = {a.subject: a.box for a in panel.appearances if a.box}
        for who in story.characters:
            sheet = Image.open(project.folder / str(story.sheets[who.id].picture))
            edges = boxes[who.id].pixels(picture.size) if who.id in boxes else (0, 0, 8, 8)
            seen = judge.read(picture, edges)
            wrong = judge.disagreements(
                pictured[who.name].read if pictured else judge.read(sheet, sheet_edges(sheet)), seen
            )
            scores["on model"].append(not wrong)
            scores["pose as written"].append(seen["pose"] == meant[who.name])
            scores["the Auditor passes"].append(all(finding.subject != who.id for finding in panel.findings))
            if who.id in boxes:
                silhouettes[who.id].append(_silhouette(finder, picture, boxes[who.id]))
            if wrong:
                pair = Image.new("RGB", (256, 144), "white")
                pair.paste(crop(sheet, sheet_edges(sheet)))
                pair.paste(crop(picture, edges), (128, 0))
                ImageDraw.Draw(pair).text((2, 130), f"{seed} {panel.id} {'; '.join(wrong)}", "black")
                failures.append(pair)
        if panel.location == story.panels[0].location:
            walls.append(_room_colour(picture, list(boxes.values())))
    scores["room drift"] += _drift(walls)
    scores["silhouette overlap"] += [
        (a & b).sum() / max(1, (a | b).sum()) for own in silhouettes.values() for a, b in combinations(own, 2)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", required=True)
    parser.add_argument("--arm", choices=ARMS, default="default")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    models, finder = Models(), SegmenterFinder("package:pocket/finder")
    scores: Scores = defaultdict(list)
    failures: list[Image.Image] = []
    for seed in options.seeds:
        project = finished(options.out, options.arm, seed, models)
        score(project, seed, scores, failures, finder)
        if options.arm == "default":
            scores["room drift with a prompt per panel"] += unaided_drift(project, models, finder)
    for name, values in scores.items():
        print(f"{options.arm}: {name}: {fmean(values):.3f} (n = {len(values)})")
    page = Image.new("RGB", (256 * 5, 144 * (len(failures) // 5 + 1)), "white")
    for index, pair in enumerate(failures):
        page.paste(pair, (index % 5 * 256, index // 5 * 144))
    page.save(options.out / f"{options.arm}-failures.png")


if __name__ == "__main__":
    main()
