"""Scores a story from `benchmarks.plans` with the judge, which knows only the pocket model's world."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.optimize import linear_sum_assignment
from skimage.color import rgb2lab

from benchmarks import judge
from panelwright import Project
from panelwright.agents.briefing import Briefing
from panelwright.memory.panels import Panel
from panelwright.tools.bench import Bench
from panelwright.tools.vision.finder import finder
from panelwright.tools.vision.locate import figures
from panelwright.tools.vision.masks import bounds, union
from panelwright.values import Box
from training.traits import crop

Scores = dict[str, list[float]]
Traits = dict[str, str]
PAIR = (256, 144)


class Scored(NamedTuple):
    scores: Scores
    failures: list[Image.Image]
    """Each appearance that the judge fails, beside its sheet."""


def sheet_edges(sheet: Image.Image) -> judge.Edges:
    """A sheet's ground is plain, so its figure is whatever differs from the corner."""
    pixels = np.asarray(sheet).astype(int)
    rows, columns = (np.abs(pixels - pixels[2, 2]).sum(2) > 24).nonzero()
    return columns.min(), rows.min(), columns.max(), rows.max()


def _silhouette(bench: Bench, picture: Image.Image, box: Box) -> NDArray[np.bool_]:
    """The figure's mask, scaled to one height and centred, so that neither size nor place counts as a new pose."""
    everyone = union((found.mask for found in finder(bench).find(picture, [])), picture.size)
    figure = Image.fromarray(everyone).crop(box.pixels(picture.size))
    figure = figure.resize((round(64 * figure.width / figure.height), 64))
    canvas = Image.new("1", (192, 64))
    canvas.paste(figure, ((192 - figure.width) // 2, 0))
    return np.asarray(canvas)


def _room_colour(picture: Image.Image, boxes: list[Box]) -> NDArray[np.float64]:
    """The median colour of the wall: the upper half, less the figures' boxes."""
    wall = np.ones(picture.size[::-1], bool)
    wall[picture.height // 2 :] = False
    for left, top, right, bottom in (box.pixels(picture.size) for box in boxes):
        wall[max(1, top) : bottom, left:right] = False
    return np.asarray(np.median(rgb2lab(np.asarray(picture))[wall], axis=0))


def _boxes(
    bench: Bench, project: Project, panel: Panel, picture: Image.Image, sheets: dict[str, Traits]
) -> dict[str, Box]:
    """Where the merge put each one. In a picture drawn whole, each gets the figure that the judge likes best."""
    if bench.profile.merge.start == "merge":
        return {a.subject: a.box for a in panel.appearances if a.box}
    cast = [target.but(box=None) for target in Briefing(project.story, bench.profile).cast(panel)]
    bench.files |= {target.sheet: project.store.read(target.sheet) for target in cast if target.sheet}
    boxes = [bounds(one.mask) for one in figures(bench, picture, cast)]
    seen = [judge.read(picture, box.pixels(picture.size)) for box in boxes]
    costs = np.array([[len(judge.disagreements(sheet, one)) for one in seen] for sheet in sheets.values()])
    return {list(sheets)[row]: boxes[column] for row, column in zip(*linear_sum_assignment(costs), strict=True)}


def beside(sheet: Image.Image, picture: Image.Image, edges: judge.Edges, caption: str) -> Image.Image:
    pair = Image.new("RGB", PAIR, "white")
    pair.paste(crop(sheet, sheet_edges(sheet)))
    pair.paste(crop(picture, edges), (128, 0))
    ImageDraw.Draw(pair).text((2, 130), caption, "black")
    return pair


def page_of(pairs: list[Image.Image], across: int = 6) -> Image.Image:
    page = Image.new("RGB", (PAIR[0] * across, PAIR[1] * (len(pairs) // across + 1)), "white")
    for index, pair in enumerate(pairs):
        page.paste(pair, (index % across * PAIR[0], index // across * PAIR[1]))
    return page


def score(
    bench: Bench, project: Project, poses: list[dict[str, str]], given: dict[str, Traits] | None = None
) -> Scored:
    """`poses` has the names on each page, and `given` the traits of characters who came as pictures."""
    story, scored, walls = project.story, Scored(defaultdict(list), []), []
    names = {who.name: who.id for who in story.characters}
    sheets = {who: Image.open(project.folder / str(story.sheets[who].picture)) for who in names.values()}
    wanted = {
        who: given[name] if given else judge.read(sheets[who], sheet_edges(sheets[who])) for name, who in names.items()
    }
    silhouettes: dict[str, list[NDArray[np.bool_]]] = defaultdict(list)
    readings = defaultdict(list)
    for panel, meant in zip(story.panels, poses, strict=True):
        picture = Image.open(project.folder / str(panel.image))
        boxes = _boxes(bench, project, panel, picture, {names[name]: wanted[names[name]] for name in meant})
        for who, pose in ((names[name], pose) for name, pose in meant.items()):
            edges = boxes[who].pixels(picture.size) if who in boxes else (0, 0, *picture.size)
            seen = judge.read(picture, edges)
            wrong = judge.disagreements(wanted[who], seen) if who in boxes else ["missing"]
            scored.scores["on model"].append(not wrong)
            scored.scores["pose as written"].append(who in boxes and seen["pose"] == pose)
            if who in boxes:
                readings[who].append(seen)
                silhouettes[who] += [_silhouette(bench, picture, boxes[who])] * (panel.shot != "close-up")
            if wrong:
                caption = f"{story.brief.seed} {panel.id} {'; '.join(wrong)}"
                scored.failures.append(beside(sheets[who], picture, edges, caption))
        if panel.location == story.panels[0].location and panel.shot != "close-up":
            walls.append(_room_colour(picture, list(boxes.values())))
    pairs = (pair for own in readings.values() for pair in combinations(own, 2))
    scored.scores["panels agree"] += [not judge.disagreements(*pair) for pair in pairs]
    scored.scores["room drift"] += [float(np.linalg.norm(a - b)) for a, b in combinations(walls, 2)]
    scored.scores["silhouette overlap"] += [
        float((a & b).sum() / max(1, (a | b).sum())) for own in silhouettes.values() for a, b in combinations(own, 2)
    ]
    return scored
