"""What a run tells its watcher, and how long it expects to go on."""

import time
from dataclasses import dataclass

from panelwright.agents.turns import Assignment, Task, agenda
from panelwright.configs.profile import Profile
from panelwright.memory.story import Story

# Seconds on two CPU cores with the pocket profile. Only their ratios matter once a run has been timed for a while.
SECONDS: dict[Task, float] = {
    "premise": 30, "look": 3, "stage": 2, "survey": 10, "learn style": 15, "sheet": 3, "learn": 4.5, "repair": 8,
}  # fmt: skip
SECONDS_A_PANEL: dict[Task, float] = {
    "pages": 5, "revise": 12, "draw": 4.5, "erase": 0.5, "retouch": 2, "edit": 3.5, "compose": 2, "repaint": 4,
    "polish": 1.6, "enlarge": 0.15, "audit": 0.2,
}  # fmt: skip
PRIOR_SECONDS = 15


@dataclass(frozen=True)
class Progress:
    agent: str
    text: str
    seconds_left: float
    kind: str = "working"
    """"working" as a tool call starts; "decision" or "question" as a turn ends."""
    panels: tuple[str, ...] = ()
    sheet: str = ""
    """With `panels`, the ids of what the turn works on."""


def _cost(story: Story, turn: Assignment) -> float:
    panels = story.brief.panels - len(story.panels) if turn.task == "pages" else len(turn.ids)
    return SECONDS.get(turn.task, 0) + SECONDS_A_PANEL.get(turn.task, 0) * panels


class Forecast:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._spent = self._expected = float(PRIOR_SECONDS)
        self._left = self._turn = 0.0
        self._began = time.monotonic()

    def begin(self, story: Story, turn: Assignment) -> None:
        self._turn, self._began = _cost(story, turn), time.monotonic()
        self._left = self._remaining(story)

    def end(self, story: Story) -> None:
        self._spent += time.monotonic() - self._began
        self._expected += self._turn
        self._left, self._turn, self._began = self._remaining(story), 0, time.monotonic()

    def seconds_left(self) -> float:
        pace = self._spent / self._expected
        return max(0, self._left * pace - min(time.monotonic() - self._began, self._turn * pace))

    def _remaining(self, story: Story) -> float:
        """The agenda, and a guess at the work that will only appear on it later."""
        known = sum(_cost(story, turn) for turn in agenda(story, self._profile) if isinstance(turn, Assignment))
        unwritten = 0 if story.planned else story.brief.panels - len(story.panels)
        undrawn = unwritten + sum(panel.image is None for panel in story.panels)
        unstaged = unwritten + sum(panel.cast is None for panel in story.panels)
        subjects = (
            0.4 * unstaged
            + sum(story.main(who.id) not in story.sheets for who in story.characters)
            + 2 * (not story.title)
        )
        later = unwritten * (SECONDS["stage"] + SECONDS_A_PANEL["draw"]) + subjects * (
            SECONDS["sheet"] + SECONDS["learn"]
        )
        return known + later + undrawn * 2 * SECONDS_A_PANEL["polish"] * self._profile.at("editing").grid.enabled
