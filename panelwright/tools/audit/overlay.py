"""A figure's head and shoulders laid over its sheet's, where a small thing such as a pair of glasses stands out."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from skimage.color import rgb2lab

from panelwright.tools.audit.compare import LIGHTNESS_WEIGHT
from panelwright.tools.vision import masks
from panelwright.tools.vision.align import Figure, Pose, align, grid, sample
from panelwright.tools.vision.colours import colour_name
from panelwright.tools.vision.masks import Mask
from panelwright.values import Box

SIDE, REACH = 84, 2.2
RADIUS = SIDE / REACH / 2
"""The head's, in pixels of the overlay. Areas are given in squares of it."""
PLAY = 2
"""Pixels by which a line may move and still be the same line."""
ACROSS, DOWN = grid(torch.tensor([Pose(0, 0, 1)]), REACH, SIDE)[0].permute(2, 0, 1).numpy()
HEAD = np.hypot(ACROSS, DOWN) < 1.05
EYES = HEAD & (DOWN < 0.4)
"""Lower down, the mouth changes with every mood."""
NECK = (np.abs(ACROSS) < 0.6) & (DOWN > 0.8) & (DOWN < 1.8)
RIGID = HEAD | NECK | (DOWN < 0)
Sign = Literal["colour", "line", "ink", "neckline", "outline"]
Pixels = NDArray[np.float32]


class Layer(NamedTuple):
    pixels: Pixels
    figure: Mask
    framed: Mask
    """What neither the picture's edges nor another figure hides."""


class Mark(NamedTuple):
    """Something that one of the two has and the other has not."""

    sign: Sign
    lost: bool
    mask: Mask
    sheet_colour: str
    seen_colour: str

    @property
    def area(self) -> float:
        return float(self.mask.sum() / RADIUS**2)

    @property
    def solid(self) -> bool:
        """Whether it is a patch of another colour, though it was found among the lines."""
        return self.sign == "line" and _opened(self.mask, 4).sum() > self.mask.sum() / 2

    @property
    def where(self) -> Literal["head", "face", "neck"]:
        level = DOWN[self.mask].mean()
        return "neck" if level > 0.9 else "face" if level > -0.35 and HEAD[self.mask].mean() > 0.7 else "head"


def _layer(figure: Figure, pose: Pose, hiding: Mask | bool = False) -> Layer:
    planes = np.dstack([np.asarray(figure.picture), figure.mask, figure.mask | np.logical_not(hiding)]).astype(
        np.float32
    )
    # Sampled finely and averaged, so that a thin line weighs the same in a close-up as from afar.
    fine = sample(torch.from_numpy(planes).permute(2, 0, 1), grid(torch.tensor([pose]), REACH, 2 * SIDE)[0])
    warped = torch.nn.functional.avg_pool2d(fine, 2).permute(1, 2, 0).numpy()
    return Layer(warped[..., :3], warped[..., 3] > 0.5, warped[..., 4] > 0.9)


def _distance(one: Pixels, other: Pixels, within: Mask, play: int = PLAY) -> Pixels:
    """From each colour of `one` to the nearest that `other` has about the same place."""
    padded = np.pad(np.where(within[..., None], other, 999), ((play, play), (play, play), (0, 0)), constant_values=999)
    around = np.lib.stride_tricks.sliding_window_view(padded, (SIDE, SIDE), (0, 1))
    squares = ((around - one.transpose(2, 0, 1)) ** 2).sum(2)
    return np.asarray(np.sqrt(squares.min((0, 1))), np.float32)


def _largest(mask: Mask) -> Mask:
    parts = ndimage.label(mask)[0]
    return np.asarray(mask & (parts == np.bincount(parts[mask], minlength=1).argmax()))


def _opened(mask: Mask, side: int) -> Mask:
    return np.asarray(ndimage.binary_opening(mask, np.ones((side, side))))


class Overlay:
    def __init__(self, sheet: Figure, figure: Figure, darkest: float, hiding: Mask | bool = False) -> None:
        """The story's light may dim a colour to `darkest` of itself. `hiding` is whatever may stand in front."""
        self.pose, self.fit = align(sheet, figure)
        self._sheet, self._seen = _layer(sheet, sheet.head), _layer(figure, self.pose, hiding)
        self._size = figure.picture.size
        self._framed, self._darkest = self._sheet.framed & self._seen.framed, darkest

    @cached_property
    def light(self) -> Pixels:
        """What the light multiplies red, green and blue by. Unlike a new coat, it does so to every part alike."""
        both = ndimage.binary_erosion(self._sheet.figure & self._seen.figure & self._framed, iterations=2)
        wanted, seen = self._sheet.pixels[both], self._seen.pixels[both]
        if (bright := wanted > 50).sum(0).min() < 20:
            return np.ones(3, np.float32)
        ratios = np.nanmedian(np.where(bright, seen / wanted.clip(1), np.nan), axis=0)
        light = ratios.clip(self._darkest, 1)
        return np.asarray(light if light.max() < 1.6 * light.min() else np.ones(3), np.float32)

    @cached_property
    def _colours(self) -> tuple[Pixels, Pixels]:
        return rgb2lab(self._sheet.pixels / 255), rgb2lab((self._seen.pixels / self.light).clip(0, 255) / 255)

    @cached_property
    def _apart(self) -> tuple[Pixels, Pixels]:
        """For what is gained and for what is lost. Only the inside of both figures counts."""
        wanted, seen = (colours * LIGHTNESS_WEIGHT for colours in self._colours)
        ours, theirs = self._seen.figure & self._framed, self._sheet.figure & self._framed
        return (
            _distance(seen, wanted, theirs) * (ndimage.binary_erosion(ours) & theirs),
            _distance(wanted, seen, ours) * (ndimage.binary_erosion(theirs) & ours),
        )

    @cached_property
    def _grey(self) -> bool:
        return bool(np.linalg.norm(self._colours[0][self._sheet.figure][:, 1:], axis=1).max(initial=0) < 8)

    def _outline(self, lost: bool, tolerance: float) -> Mask:
        """A mask is no proof, since finders err: the colours have to say the same."""
        has, lacks = (self._sheet, self._seen) if lost else (self._seen, self._sheet)
        wanted, seen = (colours * LIGHTNESS_WEIGHT for colours in self._colours)
        beyond = has.figure & ~ndimage.binary_dilation(lacks.figure) & self._framed
        if lost:
            beyond &= (_distance(wanted, seen, self._framed, 1) > tolerance) & (DOWN < 0.9)
        else:
            # Hair in another style is of the head's own colours. Raised arms are too, but stay below the eyes.
            crown = wanted[ndimage.binary_erosion(self._sheet.figure, iterations=2) & (DOWN < -0.5)][::7]
            beyond[beyond] = (np.linalg.norm(seen[beyond][:, None] - crown, axis=2) < tolerance).sum(1) > 0.1 * len(
                crown
            )
            beyond &= not self._grey
            beyond &= (DOWN < 0) | (np.hypot(ACROSS, DOWN) < 1.4) & (DOWN < 0.6)
        return _opened(beyond, 2)

    def marks(self, tolerance: float) -> Iterator[Mark]:
        for lost, apart in zip((False, True), self._apart, strict=True):
            patch, line = _opened((apart > tolerance) & RIGID, 3), apart > 1.5 * tolerance
            found: dict[Sign, Mask] = {
                "colour": _largest(patch),
                "line": line & EYES,
                # In a line drawing there is less to go by, and less that wavers.
                "ink": line & EYES & self._grey,
                "neckline": line & NECK & self._grey,
                "outline": self._outline(lost, tolerance),
            }
            for sign, mask in found.items():
                if mask.any():
                    yield Mark(sign, lost, mask, *(colour_name(colours[mask]) for colours in self._colours))

    def region(self, mask: Mask | None) -> Box:
        """Where a part of the overlay lies in the panel; with none, the head and whatever it wears."""
        mask = HEAD | (self._sheet.figure | self._seen.figure) & (DOWN < 0.9) if mask is None else mask
        points = grid(torch.tensor([self.pose]), REACH, SIDE)[0].numpy()[mask] / self._size
        return masks.box_of(np.r_[points.min(0) - 0.004, points.max(0) + 0.004])

    def as_on_the_sheet(self, figure: Figure) -> Figure:
        """The whole figure upright and by daylight. It is not turned for a small tilt, which would only blur it."""
        picture = Image.fromarray((np.asarray(figure.picture) / self.light).clip(0, 255).astype(np.uint8))
        if not self.tilted:
            return Figure(picture, figure.mask)
        degrees = float(np.degrees(self.pose.turn))
        mask = Image.fromarray(figure.mask).rotate(degrees, expand=True)
        return Figure(picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True), np.asarray(mask))

    @property
    def tilted(self) -> bool:
        return bool(np.cos(self.pose.turn) < 0.9 and self.fit > 0.7)
