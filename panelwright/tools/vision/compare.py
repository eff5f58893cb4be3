"""Holds a figure to its sheet. DINO says which parts correspond, and colour says whether they agree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from PIL import Image
from scipy import ndimage

from panelwright.tools.bench import Bench
from panelwright.tools.vision import masks
from panelwright.tools.vision.colours import Lab, colour_name, lab
from panelwright.tools.vision.features import Features, features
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


@dataclass
class Difference:
    """One connected part of a figure whose colour the other figure does not have in that place."""

    mask: Mask
    share: float
    colour: str
    instead: str
    where: str
    anywhere: bool
    """Whether the other figure has the colour somewhere else."""


def study(bench: Bench, picture: Image.Image, mask: Mask) -> Study:
    cutout, inside = masks.cut_out(picture, mask, SIDE, FILL, "gray")
    core = masks.shrink(inside, 2)
    core = core if core[::STRIDE, ::STRIDE].sum() > SOLID else np.ones_like(core)
    colours = lab(Image.fromarray(np.asarray(cutout)[::STRIDE, ::STRIDE]))
    return Study(colours, core[::STRIDE, ::STRIDE], features(bench, cutout))


def differences(one: Study, other: Study, tolerance: float) -> list[Difference]:
    """The parts of `one` that `other` lacks, largest first."""
    own, theirs = one.patch_of_sample, other.patch_of_sample
    cosines = one.features.patches @ other.features.patches.T
    cosines[:, torch.bincount(theirs, minlength=cosines.shape[1]) == 0] = -2
    corresponds = cosines >= cosines.topk(MATCHES).values[:, -1:]
    # Samples of one shade get the same answer, and there are far fewer shades than samples.
    (a, own_shade), (b, their_shade) = one.shades, other.shades
    tally = torch.zeros(len(b), cosines.shape[1]).index_put_((their_shade, theirs), torch.ones(()), accumulate=True)
    alike = (torch.cdist(a, b) < tolerance).float() @ tally
    in_place = (alike @ corresponds.T.float())[own_shade, own] >= SOLID
    anywhere = (alike.sum(1) >= 3 * SOLID)[own_shade].numpy()
    odd = np.zeros_like(one.mask)
    odd[one.mask] = ~in_place.numpy()
    parts, count = ndimage.label(ndimage.binary_opening(odd, np.ones((3, 3))))
    rows = one.mask.nonzero()[0]
    found = []
    for index in range(1, count + 1):
        inside = (parts == index)[one.mask]
        counterpart = torch.isin(theirs, cosines.argmax(1)[own[inside]]).numpy()
        level = (rows[inside].mean() - rows.min()) / (np.ptp(rows) + 1)
        found.append(
            Difference(
                mask=parts == index,
                share=float(inside.mean()),
                colour=colour_name(one.colours[one.mask][inside]),
                instead=colour_name(other.colours[other.mask][counterpart]),
                where="upper part" if level < 0.4 else "middle" if level < 0.75 else "lower part",
                anywhere=bool(anywhere[inside].mean() > 0.5),
            )
        )
    return sorted(found, key=lambda difference: -difference.share)
