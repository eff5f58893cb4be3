"""Rasterises the world's icons into the folder named by POCKET_SPRITES (default: build/sprites)."""

import argparse
import json
from pathlib import Path

import resvg_py

from training.world.cast import CREATURES
from training.world.icons import sprite_path
from training.world.landmarks import CROPS
from training.world.places import INDOORS, OUTDOORS, PLANET
from training.world.props import PROPS

SCENERY = ["playground-slide", "spider-web", "framed-picture"]  # drawn by name, and so in no table
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" width="320" height="320">{body}</svg>'


def icon_names() -> list[str]:
    names = {PLANET, *SCENERY, *CROPS, *PROPS.values(), *(creature.icon for creature in CREATURES.values())}
    for landscape in OUTDOORS.values():
        names.update(landscape.large_icons, landscape.small_icons)
    for room in INDOORS.values():
        names.update(room.shelf_icons)
        if room.furniture:
            names.add(room.furniture)
    return sorted(names)


def rasterise(icons_json: Path) -> None:
    icons = json.loads(icons_json.read_bytes())["icons"]
    for name in icon_names():
        path = sprite_path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(resvg_py.svg_to_bytes(svg_string=SVG.format(body=icons[name]["body"])))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.world.sprites", description=__doc__)
    parser.add_argument(
        "icons_json",
        type=Path,
        metavar="ICONS_JSON",
        help="icons.json from the npm package @iconify-json/fluent-emoji-flat (Microsoft, MIT)",
    )
    rasterise(parser.parse_args().icons_json)


if __name__ == "__main__":
    main()
