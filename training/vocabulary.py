"""Writes the product's table of what the model can draw from the world's own tables, so that the two agree.

The world decides the keys. The other words for each, which the world does not know, come from the present table.
Roles, acts and views are left out, since the product has no table for them.
"""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from training.world import Repertoire
from training.world.cast import ANIMALS, CREATURES, GARMENTS
from training.world.casting import COVERINGS
from training.world.descriptions import HAT_WORDS
from training.world.places import INDOORS, OUTDOORS, TIMELESS
from training.world.shots import BABY_POSES
from training.world.styles import STYLES

Table = dict[str, list[str]]

PRESENT = Path(__file__).parents[1] / "panelwright/pocket/vocabulary.toml"
HEADING = (
    "# What the pocket model can draw. Each key is the word that the model knows; its list holds other words for it."
)


def merge(present: Table, drawn: Mapping[str, Sequence[str]]) -> Table:
    """A new key brings its own words, and takes them from any key that stood in for it."""
    new = {key: list(dict.fromkeys(words)) for key, words in drawn.items() if key not in present}
    taken = {word for key, words in new.items() for word in (key, key.removesuffix("ing"), *words)}
    kept = {key: [word for word in words if word not in taken] for key, words in present.items() if key in drawn}
    return kept | {key: [word for word in words if word != key] for key, words in new.items()}


def vocabulary(repertoire: Repertoire, present: dict[str, Any]) -> dict[str, Any]:
    def key(table: str, phrases: Sequence[str]) -> str:
        return next((phrase for phrase in phrases if phrase in present[table]), phrases[0])

    def bare(names: Iterable[str]) -> Table:
        return {name: [] for name in names}

    places = {kind: (OUTDOORS.get(kind) or INDOORS[kind]).words for kind in repertoire.places}
    hats = [*repertoire.hats, *(COVERINGS.values() if repertoire.covering else ())]
    items = [*GARMENTS, *repertoire.garments, "pants", "cape", "scarf", "glasses", "beard"]
    poses = [*repertoire.poses, *(BABY_POSES if "baby" in repertoire.people else ())]
    drawn: dict[str, Mapping[str, Sequence[str]]] = {
        "kinds": bare(repertoire.people)
        | {kind: list(ANIMALS[kind].synonyms) for kind in repertoire.animals}
        | {kind: list(CREATURES[kind].synonyms) for kind in repertoire.creatures},
        "items": bare([*items, *["backpack"] * bool(repertoire.backpack)])
        | {hat: HAT_WORDS.get(hat, []) for hat in hats},
        "poses": bare(pose for pose in poses if pose != "holding"),
        "held": bare(repertoire.held),
        "standing": bare(repertoire.large),
        "places": {
            key("places", words): [re.sub(r"^\w+ (an? |the )?", "", phrase) for phrase in words]
            for words in places.values()
        },
        "styles": bare(key("styles", words) for words in STYLES.values()),
    }
    return (
        present
        | {name: merge(present[name], table) for name, table in drawn.items()}
        | {
            "undressed": list(repertoire.creatures),
            "timeless": [key("places", words) for kind, words in places.items() if kind in TIMELESS],
            "coats": present["coats"] | {kind: list(dict.fromkeys(ANIMALS[kind].coats)) for kind in repertoire.animals},
        }
    )


def write(repertoire: Repertoire, out: Path) -> None:
    """Strings, numbers and lists of them are the same in TOML as in JSON."""

    def lines(values: Mapping[str, Any]) -> list[str]:
        return [f"{name if name.isidentifier() else json.dumps(name)} = {json.dumps(values[name])}" for name in values]

    tables = vocabulary(repertoire, tomllib.loads(PRESENT.read_text("utf-8")))
    sections = [[HEADING], lines({name: value for name, value in tables.items() if not isinstance(value, dict)})]
    sections += [[f"[{name}]", *lines(table)] for name, table in tables.items() if isinstance(table, dict)]
    out.write_text("\n\n".join(map("\n".join, sections)) + "\n", "utf-8")
