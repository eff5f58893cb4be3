"""Reads the wish in a complaint, and in wording that only resembles a known request."""

from panelwright.changes import (
    Add,
    Approve,
    Change,
    Delete,
    Lock,
    Redesign,
    Redo,
    Remove,
    Reorder,
    Rewrite,
    Undo,
    Unlock,
)
from panelwright.tools.language.feedback.checking import stranger
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.english import table
from panelwright.tools.language.feedback.events import told_in
from panelwright.tools.language.feedback.likeness import Likeness
from panelwright.tools.language.feedback.request import Unclear
from panelwright.tools.language.feedback.telling import about, plot_pages
from panelwright.tools.language.feedback.tokens import of_kind, spelt

_LEAST = 0.35
"""Low, since what is said of a plot is mostly about that story's own events."""


def _changes(intent: str | None, clause: Clause) -> list[Change]:
    panels = clause.panels(points_back=True) if intent else ()
    match intent:
        case "undo":
            return [Undo()]
        case "approve":
            return [Approve()]
        case "rewrite":
            return [Rewrite(feedback=spelt(clause.whole), panels=plot_pages(clause, about(clause.tokens)))]
        case "redesign" if not panels:
            return [Redesign(who=who) for who in clause.who()]
        case "remove":
            return [Remove(who=who, panels=panels) for who in clause.who()]
        case "add" if panels:
            return [Add(who=who, panels=panels) for who in clause.who()]
        case "redo" if panels:
            return [Redo(panels=panels)]
        case "closer" | "wider" if panels:
            return [Redo(panels=panels, shot="close-up" if intent == "closer" else "wide")]
        case "delete" if panels:
            return [Delete(panels=panels)]
        case "lock" | "unlock" if panels:
            return [Lock(panels=panels) if intent == "lock" else Unlock(panels=panels)]
        case "swap" if len(panels) == 2:
            other = dict(zip(panels, panels[::-1], strict=True))
            return [Reorder(order=tuple(other.get(number, number) for number in clause.story.numbers))]
    return []


def read_complaint(clause: Clause) -> list[Change]:
    intent = next((name for name, cues in table("complaints", "cues").items() if clause.has("|".join(cues))), None)
    return _changes(intent, clause)


def read_by_likeness(clause: Clause, likeness: Likeness) -> list[Change]:
    """Only for a clause that names one panel or nothing at all, so that no detail of it can be lost."""
    kinds = [token.kind for token in clause.tokens if token.kind]
    if (
        kinds not in ([], ["PANEL"], ["WHO"], ["WHO", "PANEL"], ["PANEL", "WHO"])
        or clause.has("<too_vague>")
        or any(t.value == "all" for t in of_kind(clause.tokens, "PANEL"))
    ):
        return []
    courtesy = clause.has("^(can|could|would|will) (you|we)|^(i|we) (would like|want|need) (you )?to|^let us")
    intent = likeness.intent(
        clause.tokens[courtesy.end if courtesy else 0 :], "_in_".join(sorted(kinds, reverse=True)).lower() or "nothing"
    )
    if intent == "delete":
        # A resemblance is too little to delete on.
        raise Unclear(f'Do you want {of_kind(clause.tokens, "PANEL")[0].text} deleted? If so, say "delete".')
    return _changes(intent, clause)


def read_plot(whole: Clause, likeness: Likeness) -> list[Change]:
    """Feedback that names nothing to draw, and wishes for other events or another telling, is for the Planner."""
    if whole.has("<drawn>|<wavers>") or any(token.doubt for token in whole.tokens):
        return []
    if (unknown := stranger(whole)) and not unknown.kind and not whole.has(f"\\W {unknown.word}"):
        return []
    tokens = whole.tokens
    if not whole.has("<happens>") and (len(tokens) < 6 or likeness.intent(tokens, "plot", _LEAST) != "rewrite"):
        return []
    told = told_in(whole.tokens, whole.story)
    is_placed = whole.has("PANEL|SCENE|<ending>|<opening>") or len(told) != 1
    pages = plot_pages(whole, about(whole.tokens)) if is_placed else tuple(told)
    return [Rewrite(feedback=whole.story.text, panels=pages)]
