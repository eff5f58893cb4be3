"""Lays a figure's head over its sheet's, whatever its size, tilt and side. A head keeps its shape in every pose."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from torch import Tensor

from panelwright.tools.vision import masks
from panelwright.tools.vision.colours import lab
from panelwright.tools.vision.masks import Mask

REACH = 1.4
"""How far from the head's centre the match looks, in head radii."""
TURNS = torch.arange(24) * math.pi / 12
SCALES = 0.7, 0.84, 1.0, 1.19, 1.41
OUTLINE = 35
"""What the outline counts for, beside a difference in Lab."""


class Pose(NamedTuple):
    """Where a head is in its picture, in pixels and radians."""

    x: float
    y: float
    radius: float
    turn: float = 0
    side: float = 1
    """-1 if it is mirrored."""


def grid(poses: Tensor, reach: float, side: int) -> Tensor:
    """For each pose, the picture's (x, y) under each point of a square that reaches so many radii from the centre."""
    steps = ((torch.arange(side) + 0.5) / side * 2 - 1) * reach
    x, y, radius, turn, mirror = poses.T[..., None, None]
    across, down = steps[None, :] * radius * mirror, steps[:, None] * radius
    return torch.stack([x + across * turn.cos() - down * turn.sin(), y + across * turn.sin() + down * turn.cos()], -1)


def around(pose: Pose, size: tuple[int, int]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """How far each pixel lies across from a head's centre and down from it, in radii and as the head is tilted."""
    rows, columns = np.indices(size[::-1]) + 0.5
    x, y, cos, sin = columns - pose.x, rows - pose.y, math.cos(pose.turn), math.sin(pose.turn)
    return (x * cos + y * sin) / pose.radius, (y * cos - x * sin) / pose.radius


def carried(picture: Image.Image, upright: Pose, to: Pose, size: tuple[int, int], beyond: str) -> Image.Image:
    """The picture moved so that the upright head in it comes to lie at another pose."""
    cos, sin = (upright.radius / to.radius * turn for turn in (math.cos(to.turn), math.sin(to.turn)))
    rows = np.array([[cos * to.side, sin * to.side], [-sin, cos]])
    matrix = np.c_[rows, [upright.x, upright.y] - rows @ [to.x, to.y]].ravel().tolist()
    return picture.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC, fillcolor=beyond)


def sample(planes: Tensor, points: Tensor) -> Tensor:
    """(channels, height, width) at (..., 2) points. Beyond the picture there is 0."""
    unit = points.reshape(1, 1, -1, 2) / torch.tensor(planes.shape[:0:-1]) * 2 - 1
    return F.grid_sample(planes[None], unit, align_corners=False).reshape(len(planes), *points.shape[:-1])


@dataclass(eq=False)
class Figure:
    picture: Image.Image
    mask: Mask

    @cached_property
    def _window(self) -> tuple[int, int, int, int]:
        return masks.bounds(self.mask).pixels(self.picture.size)

    @cached_property
    def _depth(self) -> Tensor:
        """How far inside the outline each pixel of the window is. The greatest is the same in any pose."""
        left, top, right, bottom = self._window
        solid = ndimage.binary_fill_holes(np.pad(self.mask[top:bottom, left:right], 1))
        return torch.from_numpy(ndimage.distance_transform_edt(solid)[1:-1, 1:-1]).float()

    @cached_property
    def head(self) -> Pose:
        """Of a figure that stands upright: the highest of its thick parts."""
        heights = torch.arange(len(self._depth))[:, None]
        row, column = divmod(int((self._depth - 0.2 * heights).argmax()), self._depth.shape[1])
        return Pose(self._window[0] + column + 0.5, self._window[1] + row + 0.5, max(2, float(self._depth.max())))

    @property
    def bulk(self) -> float:
        """Its area in squared head radii, which two figures that touch have twice over."""
        return float(self.mask.sum() / self.head.radius**2)

    def centres(self) -> Tensor:
        stride = max(1, round(self.head.radius / 5))
        thick = self._depth[::stride, ::stride] >= 0.6 * self._depth[::stride, ::stride].max()
        return thick.nonzero().flip(1) * stride + torch.tensor(self._window[:2]) + 0.5

    @cached_property
    def _planes(self) -> NDArray[np.float32]:
        """Colour less its mean, edges and outline, in the window and a margin."""
        left, top, right, bottom = self._window
        inside = np.pad(self.mask[top:bottom, left:right], self._margin)
        colours = lab(
            self.picture.crop((left - self._margin, top - self._margin, right + self._margin, bottom + self._margin))
        )
        centred = (colours - colours[inside].mean(0)) * inside[..., None]
        edges = np.linalg.norm([ndimage.sobel(colours, axis) for axis in (0, 1)], axis=(0, 3)) / 8
        edges = 3 * edges.clip(0, 15) * ndimage.binary_erosion(inside)
        return np.dstack([centred, edges, OUTLINE * inside]).astype(np.float32)

    @property
    def _margin(self) -> int:
        return math.ceil(0.3 * self.head.radius)

    def patches(self, blur: float, side: int) -> Callable[[Tensor], Tensor]:
        """Gives a unit vector for each pose. The product of two is a correlation that weighs the face most."""
        blurred = ndimage.gaussian_filter(self._planes, blur * self.head.radius, axes=(0, 1))
        planes, corner = torch.from_numpy(blurred).permute(2, 0, 1), torch.tensor(self._window[:2]) - self._margin
        distance = grid(torch.tensor([Pose(0, 0, 1)]), REACH, side)[0].norm(dim=-1)
        weights = (-((distance / REACH) ** 2)).exp() * (distance < REACH)

        def at(poses: Tensor) -> Tensor:
            seen = sample(planes, grid(poses, REACH, side) - corner).transpose(0, 1)
            centred = seen - (seen * weights).sum((2, 3), keepdim=True) / weights.sum()
            return F.normalize((centred * weights.sqrt()).flatten(1))

        return at


def _candidates(sheet: Figure, figure: Figure, count: int) -> Tensor:
    """Tries every thick place at every size, tilt and side, coarsely. The best of each tilt and side compete."""
    turned = torch.tensor([sheet.head._replace(turn=float(turn), side=side) for side in (1, -1) for turn in TURNS])
    upright = torch.tensor([Pose(x, y, figure.head.radius * s) for s in SCALES for x, y in figure.centres().tolist()])
    fits, best = (figure.patches(0.12, 14)(upright) @ sheet.patches(0.12, 14)(turned).T).max(0)
    poses = upright[best]
    poses[:, 3], poses[:, 4] = -turned[:, 3] * turned[:, 4], turned[:, 4]
    return poses[fits.topk(count).indices]


def align(sheet: Figure, figure: Figure) -> tuple[Pose, float]:
    """Where the figure has the sheet's head, and how well it fits there, up to 1."""
    poses, seen = _candidates(sheet, figure, 6), figure.patches(0.05, 28)
    wanted = sheet.patches(0.05, 28)(torch.tensor([sheet.head]))[0]
    moves = torch.cat([torch.zeros(1, 5), torch.eye(5)[:4], -torch.eye(5)[:4]])
    moves[:, :3] *= figure.head.radius
    for step in (0.08, 0.08, 0.08, 0.04, 0.04, 0.04, 0.04, 0.02, 0.02, 0.02):
        tried = poses[:, None] + step * moves
        fits, best = (seen(tried.flatten(0, 1)) @ wanted).view(len(poses), -1).max(1)
        poses = tried[torch.arange(len(poses)), best]
    return Pose(*poses[fits.argmax()].tolist()), float(fits.max())
