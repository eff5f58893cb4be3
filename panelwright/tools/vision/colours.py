"""Plain names for colours, to say in words what an audit saw."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor
from skimage.color import rgb2lab

Lab = NDArray[np.float32]
_SWATCHES = {
    "red": "crimson firebrick",
    "orange": "darkorange coral",
    "yellow": "gold khaki",
    "green": "forestgreen yellowgreen darkgreen mediumseagreen",
    "blue": "royalblue skyblue navy steelblue",
    "purple": "rebeccapurple mediumpurple",
    "pink": "hotpink pink",
    "brown": "saddlebrown sienna",
    "tan": "tan peachpuff",
    "black": "black #303038",
    "white": "white",
    "gray": "gray silver",
}
_NAMES = [name for name, swatches in _SWATCHES.items() for _ in swatches.split()]
_LABS = rgb2lab(np.array([ImageColor.getrgb(s) for row in _SWATCHES.values() for s in row.split()], np.uint8))


def lab(picture: Image.Image) -> Lab:
    return np.asarray(cv2.cvtColor(np.asarray(picture) / np.float32(255), cv2.COLOR_RGB2Lab), np.float32)


def distances(one: Image.Image, other: Image.Image) -> NDArray[np.float32]:
    """CIE76, for each pixel."""
    apart = lab(one) - lab(other)
    return np.asarray(np.sqrt(np.einsum("ijk,ijk->ij", apart, apart)))


def colour_names(pixels: Lab) -> NDArray[np.str_]:
    return np.asarray(np.array(_NAMES)[np.linalg.norm(pixels[..., None, :] - _LABS, axis=-1).argmin(-1)])


def colour_name(pixels: Lab) -> str:
    """The name that most of the pixels are nearest to."""
    names, counts = np.unique(colour_names(pixels), return_counts=True)
    return str(names[counts.argmax()])
