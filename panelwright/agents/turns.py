"""Whose turn it is. It follows from the stored story alone, so a resumed run takes the same turns."""

from collections.abc import Iterator
from typing import Literal

from panelwright.configs.profile import Profile
from panelwright.memory.graph import sheets_in_use
from panelwright.memory.story import Gate, Story
from panelwright.values import Value

AgentName = Literal[
    "story_planner",
    "splitter",
    "concept_trainer",
    "merge_renderer",
    "grid_editor",
    "auditor",
    "repairer",
    "consistency_director",
]
Task = Literal[
    "feedback", "premise", "pages", "revise", "style", "look", "stage", "sheet", "learn", "draw", "polish", "edit",
    "audit", "repair", "verdict",
]  # fmt: skip
PANELS_AT_ONCE = 3
CELLS_AT_ONCE = 11


class Assignment(Value):
    agent: AgentName
    task: Task
    ids: tuple[str, ...] = ()


def _writing(story: Story) -> Iterator[Assignment]:
    if not story.title:
        yield Assignment(agent="story_planner", task="premise")
    if not story.planned:
        yield Assignment(agent="story_planner", task="pages")
    for revision in story.revisions:
        yield Assignment(agent="story_planner", task="revise", ids=revision.panels)
    if story.style is None:
        yield Assignment(agent="splitter", task="style")
    for character in story.characters:
        own = [sheet for sheet in story.sheets.values() if sheet.subject == character.id]
        if not own or any(sheet.wording is None for sheet in own):
            yield Assignment(agent="splitter", task="look", ids=(character.id,))
    for panel in story.panels:
        if panel.cast is None:
            yield Assignment(agent="splitter", task="stage", ids=(panel.id,))


def _drawing(story: Story, profile: Profile, weights: str) -> Iterator[Assignment | Gate]:
    in_use = sheets_in_use(story)
    cast = {character.id for character in story.characters}
    for sheet in story.sheets.values():
        if sheet.picture is None and (sheet in in_use or sheet.id in cast):
            yield Assignment(agent="concept_trainer", task="sheet", ids=(sheet.id,))
    if "sheets" in story.gates:
        yield "sheets"
    for sheet in in_use if profile.concepts.enabled else ():
        if sheet.concept is None or (weights and sheet.concept.weights != weights):
            yield Assignment(agent="concept_trainer", task="learn", ids=(sheet.id,))
    blank = [panel.id for panel in story.panels if panel.image is None]
    for start in range(0, len(blank), PANELS_AT_ONCE):
        yield Assignment(agent="merge_renderer", task="draw", ids=tuple(blank[start : start + PANELS_AT_ONCE]))
    for sheet in in_use:
        for task in ("edit", "polish"):
            owed = [p.id for p in story.panels for a in p.appearances if a.sheet == sheet.id and a.pending == task]
            for start in range(0, len(owed), CELLS_AT_ONCE):
                yield Assignment(agent="grid_editor", task=task, ids=(sheet.id, *owed[start : start + CELLS_AT_ONCE]))


def agenda(story: Story, profile: Profile, weights: str = "") -> Iterator[Assignment | Gate]:
    """The work that is known to remain, in order. A gate is where the run waits for the user.

    `weights` is the hash of the image model, if it is loaded: concepts learned against another are learned again.
    """
    yield from _writing(story)
    if "plan" in story.gates:
        yield "plan"
    yield from _drawing(story, profile, weights)
    for panel_id in story.loop.to_repair:
        yield Assignment(agent="repairer", task="repair", ids=(panel_id,))
    if unchecked := tuple(panel.id for panel in story.panels if panel.audit is None):
        yield Assignment(agent="auditor", task="audit", ids=unchecked)
    if not story.loop.closed:
        yield Assignment(agent="consistency_director", task="verdict")
