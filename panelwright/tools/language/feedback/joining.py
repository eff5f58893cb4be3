"""Makes one consistent list of the changes that several clauses gave."""

from panelwright.changes import Change
from panelwright.tools.language.feedback.request import Unclear, Understand

_ONE_VALUE = ("replace", "rename", "move", "relight", "relocate", "restyle", "retitle", "caption", "choose", "dress")


def _folded(last: Change, change: Change) -> Change | None:
    """The one change of which these are halves, as in "redo panel 3, closer"."""
    if last.op == "redo" and change.op == "redo" and last.panels == change.panels:
        takes = max(change.takes, last.takes)
        return last.but(shot=change.shot or last.shot, angle=change.angle or last.angle, takes=takes)
    if last.op == "act" and change.op == "act" and (last.who, last.panels) == (change.who, change.panels):
        action = " and ".join(filter(None, [last.action, change.action]))
        return last.but(action=action or None, mood=change.mood or last.mood)
    if last.op == "rewrite" and change.op == "rewrite" and last.panels == change.panels:
        return last.but(feedback=f"{last.feedback}. {change.feedback}")
    if last.op == "dress" and change.op == "dress" and last == change.but(trait=change.trait.but(colour="")):
        return change
    if last.op == "lock" and change.op == "unlock" and last.panels == change.panels:
        return change
    if last.op == "delete" and change.op == "delete":
        return last.but(panels=tuple(sorted({*last.panels, *change.panels})))
    return None


def _check(changes: list[Change], story: Understand) -> None:
    """Two wishes for one thing mean that the user changed their mind, or that one was misread."""
    seen: dict[str, Change] = {}
    for change in changes:
        slot = change.model_dump(include={"op", "who", "panel", "panels", "scenes", "remove"})
        if change.op == "dress":
            slot |= {"part": change.trait.part, "item": change.trait.item, "coloured": bool(change.trait.colour)}
        if change.op in _ONE_VALUE and seen.setdefault(repr(slot), change) != change:
            raise Unclear("That asks for one thing in two ways. Which do you want?")
    deleted = {number for change in changes if change.op == "delete" for number in change.panels}
    if both := deleted & {number for change in changes if change.op == "lock" for number in change.panels}:
        raise Unclear(f"Should panel {min(both)} be kept or deleted?")
    if deleted and len(deleted) >= story.panels:
        raise Unclear("That would leave no panel. Which should stay?")
    if sum(change.op == "reorder" for change in changes) > 1:
        raise Unclear(f"In which order should the panels end up? Give all the numbers from 1 to {story.panels}.")


def joined(changes: list[Change], story: Understand) -> list[Change]:
    whole: list[Change] = []
    for change in changes:
        if whole and (both := _folded(whole[-1], change)):
            whole[-1] = both
        elif change not in whole:
            whole.append(change)
    # "Lose the lantern and use a torch instead" is one replacement.
    replaced = {change.who for change in whole if change.op == "replace"}
    whole = [change for change in whole if not (change.op == "remove" and change.who in replaced)]
    # Beside a request, "looks good" is a courtesy.
    whole = [change for change in whole if change.op != "approve"] or whole
    _check(whole, story)
    # The Planner is told the reasons too.
    return [whole[0].but(feedback=story.text)] if [change.op for change in whole] == ["rewrite"] else whole
