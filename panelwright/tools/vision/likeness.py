"""A small summary of how a figure looks, by which any two figures can be compared."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.vision import masks
from panelwright.tools.vision.colours import Lab, lab
from panelwright.tools.vision.features import dino
from panelwright.tools.vision.masks import Mask

SIDE, FILL = 112, 0.94
SPREAD = 9
"""How far, in Lab, a colour spills into the bins around it."""
_BINS = torch.cartesian_prod(torch.arange(10.0, 101, 22), torch.arange(-60.0, 81, 14), torch.arange(-70.0, 85, 14))
_WEIGHT = torch.tensor([0.64, 1, 1])


class Likeness(NamedTuple):
    shape: Tensor
    """DINO's vector for the cut-out, which tells kinds apart and barely notices a colour."""
    palette: Tensor

    def to(self, other: "Likeness") -> float:
        """1 for the same figure."""
        return float(self.shape @ other.shape + self.palette @ other.palette) / 2


def palette(colours: Lab) -> Tensor:
    """The roots of a histogram, so that the product of two is near 1 only if each has all the other's colours."""
    apart = torch.cdist(torch.from_numpy(colours).reshape(-1, 3) * _WEIGHT, _BINS * _WEIGHT)
    # Far bins are cut off, since numbers too small for a float's exponent are slow to work with.
    closeness = -(apart**2) / (2 * SPREAD**2)
    return (closeness - closeness.amax(1, keepdim=True)).clamp(min=-30).softmax(1).mean(0).sqrt()


def likenesses(bench: Bench, picture: Image.Image, figures: Sequence[Mask]) -> list[Likeness]:
    cutouts = [masks.cut_out(picture, mask, SIDE, FILL, "gray") for mask in figures]
    seen = dino(bench).look([cutout for cutout, _ in cutouts]) if cutouts else []
    return [
        Likeness(features.whole.clone(), palette(lab(cutout)[inside | ~inside.any()][::4]))
        for (cutout, inside), features in zip(cutouts, seen, strict=True)
    ]
