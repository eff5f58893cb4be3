"""Plot'n Polish 3.2: one edit across many panels, on grids that are regrouped at every step."""

import math
import random
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image, ImageOps
from skimage.color import deltaE_cie76, rgb2lab
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.painter import Painter, painting
from panelwright.tools.requests import Edited, Frame, GridEdit
from panelwright.tools.vision import masks
from panelwright.tools.vision.depth import depth_maps
from panelwright.tools.vision.locate import match
from panelwright.tools.vision.masks import Mask
from panelwright.values import derive_seed

FILL = 0.66


def tile(cells: Tensor, side: int) -> Tensor:
    """(grids * side * side, channels, height, width) to (grids, channels, side * height, side * width)."""
    return torch.unflatten(cells, 0, (-1, side, side)).permute(0, 3, 1, 4, 2, 5).flatten(4).flatten(2, 3)


def untile(grids: Tensor, side: int) -> Tensor:
    count, channels, height, width = grids.shape
    cells = grids.reshape(count, channels, side, height // side, side, width // side)
    return cells.permute(0, 2, 4, 1, 3, 5).flatten(0, 2)


def regroup(count: int, side: int, rng: random.Random) -> list[int]:
    """A random order of the cells, the last grid filled up with repeats."""
    order = rng.sample(range(count), count)
    return [order[index % count] for index in range(math.ceil(count / side**2) * side**2)]


def denoise_in_grids(
    painter: Painter, original: Tensor, mask: Tensor, depth: Tensor, side: int, edit: GridEdit
) -> Tensor:
    rng, levels = random.Random(edit.seed), schedule.last(painter.levels, edit.strength)
    epsilon = schedule.noise_like(original, [derive_seed(edit.seed, row) for row in range(len(original))])
    latents = schedule.add_noise(original, epsilon, levels[0])
    for now, then in pairwise(levels):
        order = regroup(len(latents), side, rng)
        grids = tile(latents[order], side)
        clean = painter.estimate(grids, now, [edit.prompt] * len(grids), tile(depth[order], side), edit.control_scale)
        clean = untile(clean, side)[[order.index(row) for row in range(len(latents))]]
        # Latent blending: outside the mask, every step lands on the noised original.
        latents = torch.lerp(
            schedule.add_noise(original, epsilon, then), schedule.step(latents, clean, now, then), mask
        )
    return latents


@dataclass
class Cell:
    """The part of a panel around its subject. Every subject then fills its cell alike, however small it stands."""

    picture: Image.Image
    mask: Mask
    window: tuple[int, int, int, int]

    def crop(self, picture: Image.Image, size: int) -> Image.Image:
        return picture.resize((size, size), Image.Resampling.LANCZOS, self.window)

    def paste(self, edited: Image.Image) -> Image.Image:
        left, top, right, bottom = self.window
        layer = self.picture.copy()
        layer.paste(edited.resize((right - left, bottom - top), Image.Resampling.LANCZOS), (left, top))
        return Image.composite(layer, self.picture, masks.feather(self.mask, min(self.picture.size) / 100 + 1))


def _cell(bench: Bench, frame: Frame, reach: float) -> Cell | None:
    picture = bench.picture(frame.picture)
    found = dict(zip((t.id for t in frame.cast), match(bench, picture, frame.cast)[0], strict=True))
    if (subject := found.pop(frame.subject)) is None:
        return None
    left, top, right, bottom = masks.square_around(subject.with_held, FILL)
    side = min(right - left, *picture.size)
    x = min(max(0, (left + right - side) // 2), picture.width - side)
    y = min(max(0, (top + bottom - side) // 2), picture.height - side)
    mask = masks.grow(subject.with_held, reach * side)
    for other in filter(None, found.values()):
        mask = mask & ~masks.grow(other.with_held, min(picture.size) / 100 + 1) | subject.mask
    return Cell(picture, mask, (x, y, x + side, y + side))


def edit_in_grids(bench: Bench, request: GridEdit) -> Edited:
    """Redraws one subject in every frame under depth control. Pixels outside its feathered mask do not change."""
    size = bench.profile.diffusion.size
    # A stronger edit may change the outline, so it gets more room.
    found = {row: _cell(bench, frame, 0.1 * request.strength**2) for row, frame in enumerate(request.frames)}
    cells = {row: cell for row, cell in found.items() if cell}
    files = [frame.picture for frame in request.frames]
    if not cells:
        return Edited(files=tuple(files), change=0)
    crops = [cell.crop(cell.picture, size) for cell in cells.values()]
    regions = [np.array(cell.crop(Image.fromarray(cell.mask).convert("L"), size)) > 127 for cell in cells.values()]
    if request.pinned:
        crops.append(ImageOps.pad(bench.picture(request.pinned), (size, size), color="white"))
        regions.append(np.zeros((size, size), bool))
    with painting(bench, [request.prompt]) as painter:
        original = painter.backbone.encode(crops)
        mask = F.max_pool2d(torch.from_numpy(np.stack(regions))[:, None].to(original), painter.backbone.factor)
        side = bench.profile.grid.side if len(crops) > 1 else 1
        latents = denoise_in_grids(painter, original, mask, depth_maps(bench, crops), side, request)
        edited = painter.backbone.decode(latents[: len(cells)])
    changes = []
    for (row, cell), crop in zip(cells.items(), edited, strict=True):
        picture = cell.paste(crop)
        files[row] = bench.keep_picture(picture)
        before, after = (rgb2lab(np.asarray(p)[cell.mask]) for p in (cell.picture, picture))
        changes.append(deltaE_cie76(before, after).mean())
    return Edited(files=tuple(files), change=round(float(np.mean(changes)), 2))
