"""The things a figure can hold or stand beside, each with its icon."""

Prop = tuple[str, str | None]  # a name and a colour

HELD = {
    "ball": "soccer-ball",
    "balloon": "balloon",
    "kite": "kite",
    "book": "open-book",
    "map": "world-map",
    "cake": "birthday-cake",
    "apple": "red-apple",
    "crystal": "gem-stone",
    "key": "old-key",
    "lantern": "red-paper-lantern",
    "umbrella": "umbrella",
    "guitar": "guitar",
    "gift": "wrapped-gift",
    "flower": "sunflower",
    "star": "star",
    "hammer": "hammer",
    "basket": "basket",
    "egg": "egg",
    "letter": "envelope",
}
LARGE = {
    "boat": "sailboat",
    "rocket": "rocket",
    "car": "automobile",
    "bicycle": "bicycle",
    "tent": "tent",
    "campfire": "fire",
    "telescope": "telescope",
    "mirror": "mirror",
    "door": "door",
    "machine": "gear",
    "treasure": "money-bag",
    "train": "locomotive",
}
PROPS = HELD | LARGE
COLOURED_PROPS = {"balloon", "crystal", "umbrella", "car", "tent"}
