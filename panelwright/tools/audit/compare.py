"""Holds a figure's colours to its sheet's in any pose. DINO says which parts correspond."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from PIL import Image
from scipy import ndimage

from panelwright.tools.bench import Bench
from panelwright.tools.vision import masks
from panelwright.tools.vision.align import Figure
from panelwright.tools.vision.colours import Lab, colour_name, colour_names, lab
from panelwright.tools.vision.features import Features, dino
from panelwright.tools.vision.masks import Mask

SIDE, FILL, STRIDE = 168, 0.94, 2
MATCHES = 10
SHADE = 1.5
SOLID = 12
"""A colour is in a place if it covers this many samples there; fewer are the blend along an edge."""
LIGHTNESS_WEIGHT = np.array([0.7, 1, 1], np.float32)


@dataclass
class Study:
    """A figure cut out and centred, with its colours sampled every `STRIDE` pixels."""

    colours: Lab
    mask: Mask
    features: Features

    @cached_property
    def shades(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Its distinct colours, to the nearest `SHADE`, and which of them each sample has."""
        steps = (self.colours[self.mask] * LIGHTNESS_WEIGHT / SHADE).round()
        _, first, which = np.unique(steps @ [1e6, 1e3, 1], return_index=True, return_inverse=True)
        return torch.from_numpy(steps[first] * SHADE), torch.from_numpy(which)

    @cached_property
    def patch_of_sample(self) -> torch.Tensor:
        across = round(len(self.features.patches) ** 0.5)
        rows, columns = (torch.from_numpy(index * across // len(self.mask)) for index in self.mask.nonzero())
        return torch.add(rows * across, columns)

    @property
    def vividness(self) -> float:
        """The chroma of its strongest colours. In a watercolour, a jacket of another colour differs far less."""
        return float(np.quantile(np.linalg.norm(self.colours[self.mask][:, 1:], axis=1), 0.9))

    def thick(self, chosen: torch.Tensor, side: int) -> Mask:
        mask = np.zeros_like(self.mask)
        mask[self.mask] = chosen.numpy()
        return np.asarray(ndimage.binary_opening(mask, np.ones((side, side))))


@dataclass
class Difference:
    """All of one colour that a figure has and the other has not in that place."""

    mask: Mask
    share: float
    colour: str
    instead: str
    high: bool
    anywhere: bool
    """Whether the other figure has the colour somewhere else."""


def studies(bench: Bench, figures: Sequence[Figure]) -> list[Study]:
    cutouts = [masks.cut_out(figure.picture, figure.mask, SIDE, FILL, "gray") for figure in figures]
    seen, studied = dino(bench).look([cutout for cutout, _ in cutouts]) if figures else [], []
    for (cutout, inside), features in zip(cutouts, seen, strict=True):
        core = masks.shrink(inside, 2)[::STRIDE, ::STRIDE]
        colours = lab(Image.fromarray(np.asarray(cutout)[::STRIDE, ::STRIDE]))
        studied.append(Study(colours, core if core.sum() > SOLID else np.ones_like(core), features))
    return studied


def differences(one: Study, other: Study, tolerance: float, backdrop: Lab | None) -> list[Difference]:
    """What `one` has and `other` lacks. Colours of the `backdrop` have only leaked into its mask."""
    own, theirs = one.patch_of_sample, other.patch_of_sample
    cosines = one.features.patches @ other.features.patches.T
    cosines[:, torch.bincount(theirs, minlength=cosines.shape[1]) == 0] = -2
    corresponds = cosines >= cosines.topk(MATCHES).values[:, -1:]
    # Samples of one shade get the same answer, and there are far fewer shades than samples.
    (a, own_shade), (b, their_shade) = one.shades, other.shades
    tally = torch.zeros(len(b), cosines.shape[1]).index_put_((their_shade, theirs), torch.ones(()), accumulate=True)
    alike = (torch.cdist(a, b) < tolerance).float() @ tally
    absent = alike.sum(1) < SOLID / 2
    moved = ((alike @ corresponds.T.float())[own_shade, own] < SOLID) & ~absent[own_shade]
    if backdrop is not None:
        absent &= (torch.cdist(a, torch.from_numpy(backdrop * LIGHTNESS_WEIGHT)) < 8).float().mean(1) < 0.04
    rows, names, found = one.mask.nonzero()[0], colour_names(one.colours), []
    for anywhere, odd in ((False, one.thick(absent[own_shade], 2)), (True, one.thick(moved, 5))):
        for name in np.unique(names[odd]):
            inside = (mask := odd & (names == name))[one.mask]
            counterpart = torch.isin(theirs, cosines.argmax(1)[own[inside]]).numpy()
            high = bool(rows[inside].mean() - rows.min() < 0.4 * np.ptp(rows))
            instead = colour_name(other.colours[other.mask][counterpart])
            found.append(Difference(mask, float(inside.mean()), str(name), instead, high, anywhere))
    return found
