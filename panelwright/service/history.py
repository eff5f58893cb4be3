"""What a project's past says: its transcript, its audits, and why a panel looks as it does."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from panelwright.memory.graph import sheets_of
from panelwright.memory.records import Origin
from panelwright.memory.store import Store
from panelwright.memory.versions import versions
from panelwright.memory.view import storyboard
from panelwright.service import limits
from panelwright.service.errors import NotFound
from panelwright.service.library import plain
from panelwright.service.views import Line, Report, Round, Source, Why


def last_line(store: Store) -> int:
    return int(store.query("SELECT coalesce(max(id), 0) FROM transcript")[0][0])


def lines(store: Store, after: int) -> list[Line]:
    rows = store.query("SELECT id, entry FROM transcript WHERE id > ? ORDER BY id LIMIT ?", after, limits.PAGE)
    found = [Line(id=number, **json.loads(entry)) for number, entry in rows]
    return [line.but(text=plain(store.folder.parent, line.text)) for line in found]


def every_line(store: Store, after: int = 0) -> Iterator[Line]:
    while page := lines(store, after):
        yield from page
        after = page[-1].id


def about(store: Store, panel: str) -> Iterator[Line]:
    """The turns that were assigned this panel, and any other decision that changed it."""
    assigned = False
    for line in every_line(store):
        if line.kind == "assignment":
            assigned = panel in (line.inputs or {})["ids"]
        changed = line.kind == "decision" and panel in (line.result or {}).get("panels", ())
        if changed or (assigned and line.agent != "user"):
            yield line


def transcript(store: Store, after: int, limit: int, agent: str | None, panel: str | None) -> list[Line]:
    found = about(store, panel) if panel else every_line(store, after)
    return list(islice((line for line in found if line.id > after and agent in (None, line.agent)), limit))


def version(store: Store, number: int) -> dict[str, Any]:
    for one in versions(store):
        if one.number == number:
            return storyboard(store.revision(one.revision), store.status)
    raise NotFound("There is no such version.")


def failure(store: Store) -> str | None:
    rows = store.query(
        "SELECT entry ->> 'text' FROM transcript WHERE entry ->> 'kind' = 'failure' ORDER BY id DESC LIMIT 1"
    )
    return next((plain(store.folder.parent, text) for (text,) in rows), None)


def report(store: Store) -> Report:
    story = store.story
    rows = store.query(
        "SELECT entry ->> '$.result.consistency' AS scores FROM transcript "
        "WHERE entry ->> 'kind' = 'decision' AND scores IS NOT NULL ORDER BY id"
    )
    return Report(
        dino_index=story.dino_index,
        on_model=story.on_model,
        rounds=[Round.model_validate_json(scores) for (scores,) in rows],
        findings={panel.id: panel.findings for panel in story.panels if panel.findings},
    )


def why(store: Store, panel_id: str) -> Why:
    story = store.story
    if not (panel := next((one for one in story.panels if one.id == panel_id), None)):
        raise NotFound("There is no such panel.")
    steps: dict[str, Origin] = {}
    picture = panel.delivered
    while picture and picture not in steps and (origin := store.origin(picture)):
        steps[picture], picture = origin, origin.parent
    sheets = [story.sheets[one] for one in sheets_of(panel)]
    return Why(
        asked=panel.picture,
        sources=[Source(name=story.name(s.subject), picture=s.picture, description=s.description) for s in sheets],
        steps=list(reversed(steps.values())),
        repairs=panel.attempts,
        decisions=[line for line in about(store, panel_id) if line.kind == "decision"],
        undrawn=panel.undrawn,
    )
