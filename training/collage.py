"""Labelled panels for the auxiliary models: figures of any size pasted on a place, as the merge leaves them."""

import random
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from training import world
from training.world.acts import ACTS, VEHICLES
from training.world.chance import happens
from training.world.labels import BEFORE, BEHIND, subjects
from training.world.pages import random_act_script, random_script
from training.world.pen import SIZE, SQUARE, Size

FURNITURE = sorted({act.fixture for act in ACTS.values() if act.fixture and act.fixture not in VEHICLES})
KINDS = [
    "scenery",
    *world.WHOLE.people,
    *dict.fromkeys(world.WHOLE.animals),
    *world.WHOLE.creatures,
    *world.WHOLE.held,
    *world.WHOLE.large,
    *FURNITURE,
]
EVERY_STYLE = {"flat": 0.64, "comic": 0.08, "watercolor": 0.07, "sketch": 0.11, "sepia": 0.05, "noir": 0.05}
Bytes = NDArray[np.uint8]


@dataclass
class Collage:
    picture: Bytes
    kinds: Bytes
    depth: Bytes
    owners: Bytes
    """0 for scenery and props, otherwise one more than the figure's index in `figures`."""
    figures: list[tuple[world.Character, str]]


def _render(shot: world.Shot, rng: random.Random, size: Size = SQUARE) -> Collage:
    picture, labels, depth = world.render(shot, rng, size)
    is_prop = subjects(labels) & (labels % 16 == world.PART["prop"])
    owners = np.where(is_prop, 0, labels // 16).astype(np.uint8)
    kinds = np.array([0, *(KINDS.index(who.kind) for who in shot.cast)], np.uint8)[owners]
    if shot.prop:
        kinds[is_prop] = KINDS.index(shot.prop[0])
    if shot.act and (fixture := ACTS[shot.act].fixture):  # what stands on a table goes with it
        kinds[is_prop | np.isin(labels, (BEHIND, BEFORE))] = KINDS.index(fixture)
    return Collage(picture.copy(), kinds, depth.copy(), owners, list(zip(shot.cast, shot.poses, strict=True)))


def _move(layer: Bytes, size: Size, scale: float, left: float, top: float, resample: Image.Resampling) -> Bytes:
    side = round(SIZE * scale)
    image = Image.fromarray(layer)
    canvas = Image.new(image.mode, size)
    canvas.paste(image.resize((side, side), resample), (round(left), round(top)))
    return np.asarray(canvas)


def _paste(panel: Collage, layer: Collage, scale: float, centre: float, ground: float) -> None:
    rows, columns = layer.kinds.nonzero()
    where = panel.kinds.shape[::-1], scale, centre - scale * columns.mean(), ground - scale * rows.max()
    kinds, depth, owners = (
        _move(a, *where, Image.Resampling.NEAREST) for a in (layer.kinds, layer.depth, layer.owners)
    )
    on = kinds > 0
    panel.picture[on] = _move(layer.picture, *where, Image.Resampling.BILINEAR)[on]
    panel.kinds[on], panel.depth[on] = kinds[on], depth[on]
    panel.owners[on] = np.where(owners[on] > 0, len(panel.figures) + owners[on], 0)
    panel.figures += layer.figures


def collage(rng: random.Random, styles: dict[str, float], repertoire: world.Repertoire, size: Size) -> Collage:
    """One panel in a style drawn from `styles`, a table of weights."""
    [style] = rng.choices(list(styles), list(styles.values()))
    plain = world.Place("plain", 0, "day")
    place = plain if rng.random() < 0.15 else world.random_place(rng, replace(repertoire, studio=repertoire.studio / 4))
    count = rng.choices([0, 1, 2, 3], [1, 6, 7, 3])[0]
    cast = [world.random_character(rng, repertoire) for _ in range(count)]
    if not cast:
        return _render(world.random_shot(rng, [], place, style, repertoire), rng, size)
    if rng.random() < 0.35:
        return _render(replace(random_script(rng, 1, repertoire).shots[0], style=style), rng, size)
    panel = _render(world.Shot([], [], place, style=style), rng, size)
    width, height = size
    for slot, who in enumerate(cast):
        shot = world.random_shot(rng, [who], plain, style, repertoire)
        if count == 1 and happens(rng, repertoire.act):
            shot = replace(random_act_script(rng, 1, repertoire).shots[0], place=plain, style=style)
        elif slot and rng.random() < 0.25:
            shot = world.Shot(
                [], [], plain, prop=(rng.choice([*repertoire.large, *repertoire.held]), None), style=style
            )
        elif "holding" not in shot.poses:
            shot = replace(shot, prop=None)
        close = shot.framing == "close"
        scale = rng.uniform(0.5, 1) if close else rng.uniform(0.4, (1.3, 1.1, 0.85)[count - 1])
        centre = width * (slot + 0.5 + rng.uniform(-0.12, 0.12)) / count
        _paste(panel, _render(shot, rng), scale, centre, height + 1 if close else height - rng.uniform(4, 56))
    return panel
