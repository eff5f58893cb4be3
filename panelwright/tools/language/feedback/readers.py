"""Offers a clause to the reader of each operation."""

from collections.abc import Callable

from panelwright.changes import Change
from panelwright.tools.language.feedback import acting, casting, dressing, ordering, staging, telling
from panelwright.tools.language.feedback.checking import check_leftovers, check_request
from panelwright.tools.language.feedback.clause import Clause

Reader = Callable[[Clause], list[Change]]
_ALONE: tuple[Reader, ...] = (
    ordering.read_insert, casting.read_rename, telling.read_words, telling.read_rewrite, staging.read_choice,
    telling.read_verdict, ordering.read_lock, ordering.read_order,
)  # fmt: skip
"""The first of these to find a change accounts for the whole clause."""
_TOGETHER: tuple[Reader, ...] = (
    casting.read_replace, staging.read_style, staging.read_place, acting.read_move, casting.read_redesign,
    acting.read_act, acting.read_presence, dressing.read_dress, staging.read_light,
)  # fmt: skip
"""Each of these reads what those before it have left, as in "panel 3 on a beach at night"."""


def _changes(clause: Clause) -> list[Change]:
    for reader in _ALONE:
        if changes := reader(clause):
            return changes
    for reader in _TOGETHER:
        if found := reader(clause):
            changes += found
            clause.settle()
    if clause.free("SHOT", "ANGLE", "TAKES"):
        return changes + staging.read_camera(clause)
    if changes:
        # In "redo panel 3 at night", the new light is the redoing.
        clause.take("<redo>")
        return changes
    plot = [] if clause.has("<redo> (PANEL|SCENE)") else telling.read_plot(clause)
    return plot or staging.read_camera(clause) or ordering.read_delete(clause)


def read_clause(clause: Clause) -> list[Change]:
    check_request(clause)
    if changes := _changes(clause):
        check_leftovers(clause, changes)
    return changes
