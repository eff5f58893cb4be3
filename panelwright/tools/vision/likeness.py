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
from panelwright.tools.vision.memo import fingerprint, remembered

SIDE, FILL = 112, 0.94
_BINS = torch.arange(10.0, 101, 22), torch.arange(-88.0, 95, 14), torch.arange(-98.0, 99, 14)
_SPREADS = 14, 9, 9
"""How far, in L, a and b, a colour spills into the bins around it."""


class Likeness(NamedTuple):
    shape: Tensor
    """DINO's vector for the cut-out, which tells kinds apart and barely notices a colour."""
    palette: Tensor

    def to(self, other: "Likeness") -> float:
        """1 for the same figure."""
        return float(self.shape @ other.shape + self.palette @ other.palette) / 2


def palette(colours: Lab) -> Tensor:
    """The roots of a histogram, so that the product of two is near 1 only if each has all the other's colours."""
    # The spill is a product over L, a and b, which spares measuring from every colour to every bin.
    channels = zip(torch.from_numpy(colours).reshape(-1, 3).T, _BINS, _SPREADS, strict=True)
    shares = [
        (-(((values[:, None] - bins) / spread) ** 2) / 2).clamp(min=-20).softmax(1) for values, bins, spread in channels
    ]
    return (torch.einsum("nl,na,nb->lab", *shares).flatten() / len(shares[0])).sqrt()


def likenesses(bench: Bench, picture: Image.Image, figures: Sequence[Mask]) -> list[Likeness]:
    key = fingerprint(picture), *(fingerprint(Image.fromarray(mask)) for mask in figures)
    return remembered(bench, "figures", key, lambda: _likenesses(bench, picture, figures))


def _likenesses(bench: Bench, picture: Image.Image, figures: Sequence[Mask]) -> list[Likeness]:
    cutouts = [masks.cut_out(picture, mask, SIDE, FILL, "gray") for mask in figures]
    seen = dino(bench).look([cutout for cutout, _ in cutouts]) if cutouts else []
    return [
        Likeness(features.whole.clone(), palette(lab(cutout)[inside | ~inside.any()][::4]))
        for (cutout, inside), features in zip(cutouts, seen, strict=True)
    ]
