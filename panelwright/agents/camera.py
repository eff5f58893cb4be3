"""Shot sizes, for pages that do not name their own."""

from panelwright.memory.panels import Panel
from panelwright.memory.story import Story
from panelwright.tools.language.words import first
from panelwright.values import Shot

_UPRIGHT = ["standing", "looking", "watching", "talking", "waving", "cheering", "pointing", "smiling"]


def _faces_tell_it(story: Story, panel: Panel) -> bool:
    """A close-up has room for no prop and no legs, and for two faces only if they have something to show."""
    shown = panel.appearances
    if any(story.sheets[one.sheet].words.gait for one in shown):
        return False
    upright = all(
        first(one.pose or "", _UPRIGHT) and not (one.holding or one.covered or one.side == "back") for one in shown
    )
    return upright and (len(shown) == 1 or (len(shown) == 2 and any(one.mood != "happy" for one in shown)))


def choose_shot(story: Story, panel: Panel, previous: Panel | None) -> Shot:
    """Wide for a new place, close for faces, and never one size three times running."""
    if previous is None:
        return "wide" if len(story.panels) > 2 else "medium"
    if panel.scene != previous.scene and previous.shot != "wide":
        return "wide"
    if _faces_tell_it(story, panel) and previous.shot != "close-up":
        return "close-up"
    earlier = story.before(previous)
    return "wide" if earlier and earlier.shot == previous.shot == "medium" else "medium"
