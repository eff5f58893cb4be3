"""What the benchmark's judge reads from a figure, and the crop that it reads."""

from PIL import Image

from training import world

CROP = 128
_COLOURS = ["none", *world.COLOURS]
TRAITS: dict[str, list[str]] = {
    "kind": ["none", *world.PEOPLE, *world.ANIMALS, *world.CREATURES],
    "coat": [*_COLOURS, *world.SKIN],
    "hair": ["none", *world.HAIR],
    "hairstyle": ["none", "pigtails", "long", "ponytail", "curly", "bun", "short", "spiky", "bald"],
    "garment": ["none", "shirt", "overalls", "coat", "dress"],
    "top": _COLOURS,
    "hat": ["none", *world.HATS],
    "hat_colour": _COLOURS,
    "cape": _COLOURS,
    "scarf": _COLOURS,
    "glasses": ["none", "glasses"],
    "pose": ["none", *world.POSES],
}


def traits_of(who: world.Character, pose: str) -> dict[str, str]:
    values = {
        "kind": who.kind,
        "coat": who.coat,
        "hair": who.hair,
        "hairstyle": who.hairstyle,
        "garment": who.garment,
        "top": who.top if who.garment else None,
        "hat": who.hat,
        "hat_colour": who.hat_colour if who.hat not in (None, "crown") else None,
        "cape": who.cape,
        "scarf": who.scarf,
        "glasses": "glasses" if who.glasses else None,
        "pose": None if who.kind in world.CREATURES else pose,
    }
    return {name: value or "none" for name, value in values.items()}


def crop(picture: Image.Image, box: tuple[float, float, float, float]) -> Image.Image:
    """The box with a small margin, centred on a grey square so that neighbours stay out of sight."""
    left, top, right, bottom = box
    margin = 0.06 * max(right - left, bottom - top)
    part = picture.crop((round(left - margin), round(top - margin), round(right + margin), round(bottom + margin)))
    side = max(part.size)
    square = Image.new("RGB", (side, side), "gray")
    square.paste(part, ((side - part.width) // 2, (side - part.height) // 2))
    return square.resize((CROP, CROP), Image.Resampling.BILINEAR)
