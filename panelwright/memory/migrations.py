"""Brings a project that an earlier release stored up to the present format."""

import json
import sqlite3
import zlib
from typing import Any

from panelwright import limits

FORMAT = 3


def unpacked(packed: bytes) -> bytes:
    """A revision's JSON. The project may have come from anyone, so it is not let expand without bound."""
    stream = zlib.decompressobj()
    story = stream.decompress(packed, limits.STORY_BYTES)
    if not stream.eof:
        raise zlib.error("a revision is cut short or too large")
    return story


def _story_2(story: dict[str, Any]) -> dict[str, Any]:
    brief = story["brief"]
    brief["references"] = {name: {"pictures": [file]} for name, file in brief["references"].items()}
    descriptions = {one["id"]: one["description"] for one in story["characters"] + story["scenes"]}
    categories = {who["id"]: who["category"] for who in story["characters"]}
    lights = {scene["id"]: scene["light"] for scene in story["scenes"]}
    for sheet in story["sheets"].values():
        sheet |= {"description": descriptions.get(sheet["subject"], ""), "light": lights.get(sheet["id"], "day")}
        sheet["category"] = categories.get(sheet["subject"]) or sheet["wording"]["label"]
    for panel in story["panels"]:
        panel["plate"] = panel["scene"]
    return story


def _to_2(database: sqlite3.Connection) -> None:
    database.execute("ALTER TABLE inbox ADD COLUMN changes TEXT")
    for (revision,) in database.execute("SELECT id FROM revisions").fetchall():
        [(packed,)] = database.execute("SELECT story FROM revisions WHERE id = ?", [revision])
        story = json.dumps(_story_2(json.loads(unpacked(packed))))
        database.execute("UPDATE revisions SET story = ? WHERE id = ?", [zlib.compress(story.encode(), 1), revision])


def _to_3(database: sqlite3.Connection) -> None:
    """It only gains fields, whose defaults describe the stories before it."""


STEPS = {1: _to_2, 2: _to_3}


def migrate(database: sqlite3.Connection) -> None:
    """All in one transaction, so that a crash leaves the project in one format or the other."""
    database.execute("BEGIN IMMEDIATE")
    [(version,)] = database.execute("PRAGMA user_version")
    for step in range(version, FORMAT):
        STEPS[step](database)
    database.execute(f"PRAGMA user_version = {FORMAT}")
