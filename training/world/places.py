"""Where and when a panel happens."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from training.world.colours import STUDIO, WHITE, Colour
from training.world.pen import Tint

Backdrop = Literal["cave", "city", "clouds", "fence", "hedges", "hills", "mountains", "water"]


class Hsv(NamedTuple):
    hue: float
    saturation: float
    value: float


class Landscape(NamedTuple):
    words: list[str]
    ground: Hsv
    backdrop: Backdrop
    large_icons: tuple[str, ...] = ()  # on the horizon
    small_icons: tuple[str, ...] = ()  # in the bottom corners
    foliage: str | None = None  # recolours the large icons


class Room(NamedTuple):
    words: list[str]
    shelf_icons: list[str]
    furniture: str | None = None


class Ground(NamedTuple):
    colour: Colour
    words: list[str]


class Sky(NamedTuple):
    high: Colour
    low: Colour


OUTDOORS = {
    "forest": Landscape(
        words=["in a forest", "in the woods", "in a forest clearing", "among tall trees"],
        ground=Hsv(0.3, 0.52, 0.66),
        backdrop="hills",
        large_icons=("evergreen-tree", "deciduous-tree"),
        small_icons=("mushroom", "herb"),
    ),
    "meadow": Landscape(
        words=["in a meadow", "on a hilltop", "in a grassy field", "on rolling hills"],
        ground=Hsv(0.26, 0.52, 0.8),
        backdrop="hills",
        small_icons=("tulip", "rock"),
    ),
    "garden": Landscape(
        words=["in a garden", "in the backyard", "in a flower garden"],
        ground=Hsv(0.29, 0.5, 0.76),
        backdrop="fence",
        large_icons=("sunflower",),
        small_icons=("tulip",),
    ),
    "park": Landscape(
        words=["in a park", "in a city park"],
        ground=Hsv(0.29, 0.48, 0.78),
        backdrop="city",
        large_icons=("deciduous-tree", "fountain"),
        small_icons=("tulip",),
    ),
    "farm": Landscape(
        words=["on a farm", "in the countryside", "at a farmyard"],
        ground=Hsv(0.16, 0.52, 0.86),
        backdrop="fence",
        large_icons=("hut", "tractor"),
        small_icons=("herb",),
    ),
    "village": Landscape(
        words=["in a village", "in a small town", "outside a house", "by a cottage"],
        ground=Hsv(0.24, 0.42, 0.78),
        backdrop="hills",
        large_icons=("house", "house-with-garden"),
        small_icons=("tulip",),
    ),
    "city": Landscape(
        words=["in a city", "on a city street", "downtown", "at a market street"],
        ground=Hsv(0.65, 0.08, 0.62),
        backdrop="city",
    ),
    "castle": Landscape(
        words=["at a castle", "outside a palace", "in a kingdom"],
        ground=Hsv(0.28, 0.46, 0.74),
        backdrop="mountains",
        large_icons=("castle",),
        small_icons=("rock",),
    ),
    "mountains": Landscape(
        words=["in the mountains", "on a rocky path", "by high cliffs", "in a valley"],
        ground=Hsv(0.1, 0.22, 0.66),
        backdrop="mountains",
        small_icons=("rock",),
    ),
    "snow": Landscape(
        words=["in the snow", "in a snowy landscape", "in a winter forest", "on the ice"],
        ground=Hsv(0.58, 0.06, 0.98),
        backdrop="mountains",
        large_icons=("evergreen-tree",),
    ),
    "desert": Landscape(
        words=["in a desert", "among sand dunes", "in a canyon"],
        ground=Hsv(0.1, 0.48, 0.95),
        backdrop="hills",
        large_icons=("cactus",),
        small_icons=("rock",),
    ),
    "beach": Landscape(
        words=["on a beach", "by the sea", "on an island", "at the ocean shore"],
        ground=Hsv(0.12, 0.34, 0.98),
        backdrop="water",
        large_icons=("palm-tree",),
        small_icons=("spiral-shell",),
    ),
    "lake": Landscape(
        words=["by a lake", "by a river", "at a pond", "beside a stream"],
        ground=Hsv(0.29, 0.5, 0.72),
        backdrop="water",
        large_icons=("deciduous-tree",),
        small_icons=("rock", "herb"),
    ),
    "jungle": Landscape(
        words=["in a jungle", "in a rainforest", "in a swamp"],
        ground=Hsv(0.36, 0.62, 0.52),
        backdrop="hills",
        large_icons=("palm-tree", "herb"),
        small_icons=("herb",),
    ),
    "maze": Landscape(
        words=["in a hedge maze", "in a maze", "between green hedges"], ground=Hsv(0.12, 0.28, 0.88), backdrop="hedges"
    ),
    "fair": Landscape(
        words=["at a circus", "at the fair", "at a festival", "at a carnival"],
        ground=Hsv(0.24, 0.42, 0.8),
        backdrop="hills",
        large_icons=("circus-tent", "ferris-wheel"),
    ),
    "sky": Landscape(
        words=["in the sky", "above the clouds", "on a cloud"], ground=Hsv(0.6, 0.04, 1), backdrop="clouds"
    ),
    "underwater": Landscape(
        words=["underwater", "under the sea", "in a coral reef", "in an underwater tunnel"],
        ground=Hsv(0.13, 0.3, 0.82),
        backdrop="hills",
        large_icons=("coral",),
        small_icons=("spiral-shell",),
    ),
    "space": Landscape(
        words=["in space", "on the moon", "on a distant planet"],
        ground=Hsv(0.72, 0.12, 0.7),
        backdrop="hills",
        small_icons=("rock",),
    ),
    "cave": Landscape(
        words=["in a cave", "in a dark tunnel", "in a crystal cavern"],
        ground=Hsv(0.75, 0.22, 0.42),
        backdrop="cave",
        small_icons=("gem-stone", "rock"),
    ),
    "labyrinth": Landscape(
        words=["in a hedge maze", "in a maze", "at a maze entrance", "in a labyrinth"],
        ground=Hsv(0.12, 0.28, 0.9),
        backdrop="hills",
        small_icons=("tulip",),
    ),
    "vegetable garden": Landscape(
        words=["in a vegetable garden", "in a vegetable patch", "in a community garden"],
        ground=Hsv(0.26, 0.48, 0.74),
        backdrop="fence",
    ),
    "street": Landscape(
        words=["in a neighborhood", "on a quiet street", "on a road"],
        ground=Hsv(0.27, 0.45, 0.78),
        backdrop="hills",
        large_icons=("house", "house-with-garden", "house", "deciduous-tree"),
    ),
    "playground": Landscape(
        words=["at a playground", "in a schoolyard"], ground=Hsv(0.22, 0.42, 0.84), backdrop="fence"
    ),
    "sea": Landscape(
        words=["on the water", "on the open water", "out at sea"], ground=Hsv(0.56, 0.62, 0.87), backdrop="water"
    ),
    "autumn": Landscape(
        words=["in an autumn forest", "among autumn trees"],
        ground=Hsv(0.12, 0.5, 0.76),
        backdrop="hills",
        large_icons=("deciduous-tree",),
        small_icons=("fallen-leaf", "maple-leaf"),
        foliage="orange",
    ),
    "windmill": Landscape(
        words=["by a windmill", "near a windmill"], ground=Hsv(0.24, 0.5, 0.8), backdrop="hills", small_icons=("tulip",)
    ),
    "ruins": Landscape(
        words=["among ancient ruins", "at an ancient temple", "at a dig site"],
        ground=Hsv(0.1, 0.4, 0.82),
        backdrop="hills",
        small_icons=("amphora", "rock"),
    ),
}
INDOORS = {
    "bedroom": Room(words=["in a bedroom", "in a nursery"], shelf_icons=["teddy-bear", "books"], furniture="bed"),
    "living room": Room(
        words=["in a living room", "at home", "in a room", "indoors"],
        shelf_icons=["mantelpiece-clock", "potted-plant"],
        furniture="couch-and-lamp",
    ),
    "kitchen": Room(words=["in a kitchen", "in a bakery", "in a cafe"], shelf_icons=["teapot", "pot-of-food"]),
    "workshop": Room(words=["in a workshop", "in a garage"], shelf_icons=["toolbox", "gear"], furniture="package"),
    "laboratory": Room(
        words=["in a laboratory", "in a science lab"], shelf_icons=["microscope", "alembic", "test-tube"]
    ),
    "library": Room(
        words=["in a library", "in a bookshop"],
        shelf_icons=["books", "books", "globe-showing-americas"],
    ),
    "classroom": Room(words=["in a classroom", "at school"], shelf_icons=[]),
    "party": Room(
        words=["at a birthday party", "at a party", "at a celebration"], shelf_icons=[], furniture="wrapped-gift"
    ),
    "bathroom": Room(words=["in a bathroom"], shelf_icons=["lotion-bottle", "soap"], furniture="bathtub"),
    "attic": Room(words=["in an attic", "in a shed"], shelf_icons=[], furniture="package"),
    "hospital": Room(words=["in a hospital", "at a clinic"], shelf_icons=[], furniture="bed"),
    "shop": Room(words=["in a shop", "in a grocery store"], shelf_icons=["bread", "red-apple", "carrot", "cookie"]),
}
PLANET = "ringed-planet"  # the icon that takes the sun's place in space

TIMES = {
    "day": ["on a sunny day", "in daylight", "in the morning", "under a blue sky"],
    "sunset": ["at sunset", "at dusk", "at dawn", "in the evening"],
    "night": ["at night", "at night", "under the stars", "in the moonlight"],
    "rain": ["in the rain", "in a storm", "on a rainy day"],
}
TIME_WEIGHTS = {"day": 0.58, "sunset": 0.16, "night": 0.19, "rain": 0.07}
GROUNDS = {
    "plain": Ground(WHITE, ["on a plain white background", "white background", "character sheet"]),
    "studio": Ground(STUDIO, ["on a plain studio backdrop", "studio backdrop"]),
}
TIMELESS = {"underwater", "space", "cave", *GROUNDS}

# Both are keyed by `Place.light`.
SKIES = {
    "day": Sky(high=(126, 198, 246), low=(212, 238, 252)),
    "sunset": Sky(high=(150, 110, 190), low=(255, 190, 120)),
    "night": Sky(high=(20, 24, 66), low=(58, 66, 128)),
    "rain": Sky(high=(112, 124, 146), low=(176, 186, 200)),
    "underwater": Sky(high=(70, 186, 222), low=(22, 96, 164)),
    "space": Sky(high=(12, 10, 34), low=(48, 28, 84)),
    "cave": Sky(high=(34, 26, 50), low=(72, 56, 92)),
}
TINTS = {
    "sunset": Tint((236, 120, 90), 0.18),
    "night": Tint((24, 28, 84), 0.46),
    "rain": Tint((90, 100, 124), 0.24),
    "underwater": Tint((30, 120, 180), 0.25),
}


@dataclass
class Place:
    """The seed fixes the palette and layout, so one place can recur from panel to panel."""

    kind: str  # a key of OUTDOORS, INDOORS or GROUNDS
    seed: int
    time: str

    @property
    def bare(self) -> bool:
        return self.kind in GROUNDS

    @property
    def light(self) -> str:
        return self.kind if self.kind in TIMELESS else self.time
