"""Shot sizes, for pages that do not name their own."""

from panelwright.memory.story import Panel, Story
from panelwright.tools.language import lexicon
from panelwright.tools.language.words import first, lookup
from panelwright.values import Shot

_UPRIGHT = ["standing", "looking", "watching", "talking", "waving", "cheering", "pointing", "smiling"]


def choose_shot(story: Story, panel: Panel, previous: Panel | None) -> Shot:
    """Opens wide, comes close for one face that has something to show, and never does either twice running."""
    if named := lookup(panel.picture, lexicon.SHOTS):
        return named
    if previous is None:
        return "wide" if len(story.panels) > 2 else "medium"
    if previous.shot != "medium" or not panel.appearances:
        return "medium"
    alone, *others = panel.appearances
    if not others and not alone.holding and first(alone.pose, _UPRIGHT):
        return "close-up"
    return "wide" if panel.scene != previous.scene and first(alone.pose, ["walking", "running"]) else "medium"
