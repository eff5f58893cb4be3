"""The named colours and the arithmetic that shades them."""

import colorsys

Colour = tuple[int, int, int]

COLOURS: dict[str, Colour] = {
    "red": (222, 52, 56),
    "orange": (245, 140, 42),
    "yellow": (250, 208, 58),
    "green": (66, 168, 84),
    "blue": (52, 112, 216),
    "purple": (142, 80, 196),
    "pink": (246, 138, 184),
    "brown": (134, 88, 56),
    "black": (46, 44, 56),
    "white": (246, 245, 240),
    "gray": (150, 154, 164),
}
HAIR: dict[str, Colour] = {
    "black": (42, 38, 48),
    "brown": (116, 72, 44),
    "blonde": (244, 206, 104),
    "red": (206, 84, 40),
    "gray": (196, 198, 206),
    "pink": (244, 128, 186),
    "blue": (70, 124, 222),
}
SKIN: dict[str, Colour] = {"light": (255, 216, 186), "tan": (222, 164, 116), "dark": (146, 94, 62)}

# Icons are recoloured by turning their hue, so they take only colours that have a clear one.
VIVID = ["red", "orange", "yellow", "green", "blue", "purple", "pink"]

INK = (44, 36, 48)
WHITE = (252, 250, 246)
STUDIO = (184, 226, 228)  # a ground that no figure's colour is lost against
SHADOW = (30, 20, 50)


def mix(start: Colour, end: Colour, amount: float) -> Colour:
    red, green, blue = (int(a + (b - a) * amount) for a, b in zip(start, end, strict=True))
    return red, green, blue


def darker(colour: Colour, amount: float = 0.18) -> Colour:
    return mix(colour, SHADOW, amount)


def lighter(colour: Colour, amount: float = 0.5) -> Colour:
    return mix(colour, WHITE, amount)


def hsv(hue: float, saturation: float, value: float) -> Colour:
    """All three run from 0 to 1, and hue wraps around."""
    red, green, blue = (int(255 * channel) for channel in colorsys.hsv_to_rgb(hue % 1, saturation, value))
    return red, green, blue
