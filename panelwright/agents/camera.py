"""Shot sizes, for pages that do not name their own."""

from panelwright.memory.panels import Panel
from panelwright.memory.story import Story
from panelwright.tools.language.words import first
from panelwright.values import Shot

_UPRIGHT = ["standing", "looking", "watching", "talking", "waving", "cheering", "pointing", "smiling"]


def choose_shot(story: Story, panel: Panel, previous: Panel | None) -> Shot:
    """Opens wide, comes close for one face that has something to show, and never does either twice running."""
    if previous is None:
        return "wide" if len(story.panels) > 2 else "medium"
    if previous.shot != "medium" or not panel.appearances:
        return "medium"
    alone, *others = panel.appearances
    if not others and not alone.holding and first(alone.pose or "", _UPRIGHT):
        return "close-up"
    return "wide" if panel.scene != previous.scene and first(alone.pose or "", ["walking", "running"]) else "medium"
