"""Applies the user's changes to the story. Each only marks what it touches, and the agents then do that work."""

from collections.abc import Sequence

from panelwright import changes
from panelwright.agents.directions import figures, findings, looks, pages, places, shots
from panelwright.agents.directions.desk import Desk, carry_out
from panelwright.changes import Change
from panelwright.memory.panels import Panel
from panelwright.memory.story import PLACE, Loop, Story

__all__ = ["direct", "figures", "findings", "looks", "pages", "places", "shots"]


def _turn(change: Change, everything: Sequence[Change]) -> int:
    """A lock holds against the rest of the request, unless that names the panel too: "redo panel 3 and lock it"."""
    if isinstance(change, changes.Lock):
        others = [other for other in everything if other is not change]
        named = {number for other in others for number in getattr(other, "panels", [getattr(other, "panel", 0)])}
        return 1 if named & set(change.panels) else -1
    return {"unlock": -2, "reorder": -1, "delete": 2}.get(change.op, 0)


def _touched(before: Panel | None, after: Panel) -> tuple[str, ...] | None:
    """Whose pixels are about to change: everyone's if none is named, and nobody's if None."""
    if before is None or after.image != before.image or "restyle" in after.owed:
        return ()
    return (*(a.subject for a in after.appearances if a.pending), *[PLACE] * bool(after.owed)) or None


def _loop(before: Story, after: Story, to_mend: dict[str, tuple[str, ...]]) -> Loop:
    earlier = {panel.id: panel for panel in before.panels}
    scope = to_mend | {p.id: who for p in after.panels if (who := _touched(earlier.get(p.id), p)) is not None}
    scope |= {one: () for revision in after.revisions for one in revision.panels}
    if before.loop.closed:
        return Loop(scope=scope) if scope else before.loop
    return Loop(scope=None if before.loop.scope is None else before.loop.scope | dict.fromkeys(scope, ()))


def direct(story: Story, asked: Sequence[Change]) -> tuple[Story, str]:
    """Returns the changed story and what was done, in plain words. If one change cannot be made, none is."""
    desk = Desk(story)
    told = [carry_out(change, desk) for change in sorted(asked, key=lambda change: _turn(change, asked))]
    told += [f"a lock keeps {desk.where(desk.spared.values())} out of it"] * bool(desk.spared)
    changed = desk.story
    if changed != story or desk.to_mend:
        changed = changed.but(loop=_loop(story, changed, desk.to_mend))
    return changed, "; ".join(told)
