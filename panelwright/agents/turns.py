"""Whose turn it is. It follows from the stored story alone, so a resumed run takes the same turns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from panelwright.agents.prompts import Prompts
from panelwright.configs.profile import Profile
from panelwright.memory.graph import sheets_in_use, sheets_of, sheets_wanted
from panelwright.memory.panels import Panel
from panelwright.memory.sheets import Concept, Sheet
from panelwright.memory.story import Gate, Story
from panelwright.values import LEARNING_STARTS, Value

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
    "adapt",
    "feedback", "premise", "pages", "revise", "style", "look", "stage", "restage", "survey", "learn style", "sheet",
    "learn", "draw", "erase", "retouch", "edit", "compose", "repaint", "polish", "enlarge", "audit", "repair",
    "verdict",
]  # fmt: skip
PANELS_AT_ONCE = 3
CELLS_AT_ONCE = 11


class Assignment(Value):
    agent: AgentName
    task: Task
    ids: tuple[str, ...] = ()
    """The panels to work on."""
    sheet: str = ""
    """The sheet to work on, or whose figures in those panels to."""


def _in_batches(turn: Assignment, ids: Sequence[str], size: int) -> Iterator[Assignment]:
    return (turn.but(ids=tuple(ids[start : start + size])) for start in range(0, len(ids), size))


def writing(story: Story) -> Iterator[Assignment]:
    """The work that must be done before the story's cast, scenes and panels can be spoken of."""
    if not story.title:
        yield Assignment(agent="story_planner", task="premise")
    if not story.planned:
        yield Assignment(agent="story_planner", task="pages")
    for revision in story.revisions:
        yield Assignment(agent="story_planner", task="revise", ids=revision.panels)
    if story.to_adapt:
        yield Assignment(agent="splitter", task="adapt")
    if story.style is None:
        yield Assignment(agent="splitter", task="style")
    unworded = [sheet.id for sheet in story.sheets.values() if sheet.wording is None]
    for sheet in [who.id for who in story.characters if story.main(who.id) not in story.sheets] + unworded:
        yield Assignment(agent="splitter", task="look", sheet=sheet)
    for panel in story.panels:
        if panel.cast is None:
            yield Assignment(agent="splitter", task="stage", ids=(panel.id,))
        elif panel.plate is None or any(a.pose is None for a in panel.cast):
            yield Assignment(agent="splitter", task="restage", ids=(panel.id,))
    if story.to_survey:
        yield Assignment(agent="concept_trainer", task="survey")


def _unlearned(concept: Concept | None, weights: str) -> bool:
    return concept is None or not concept.fits(weights)


def _learning(sheet: Sheet, profile: Profile, weights: str) -> Iterator[Assignment]:
    if profile.concepts.enabled and _unlearned(sheet.concept, weights):
        yield Assignment(agent="concept_trainer", task="learn", sheet=sheet.id)


def _sheets(story: Story, profile: Profile, weights: str) -> Iterator[Assignment]:
    for sheet in sheets_wanted(story):
        if sheet.picture is None:
            # A whole picture is redrawn from its words, and where they do not suffice, from the old one's concept.
            if sheet.base and not sheet.base.traits and not Prompts(story, profile).describes(sheet):
                yield from _learning(story.sheets[sheet.base.sheet], profile, weights)
            yield Assignment(agent="concept_trainer", task="sheet", sheet=sheet.id)


def _drawn_with(story: Story, profile: Profile, panel: Panel) -> Iterator[str]:
    """The sheets whose concepts the work still owed to a panel needs. Any other is learned when its time comes."""
    prompts = Prompts(story, profile)
    findings = [one for one in story.loop.findings(panel) if panel.id in story.loop.to_repair and one.kind != "extra"]
    # A head is first mended from the sheet's own pixels.
    faulty = {one.subject for one in findings if one.zone in ("body", "whole") or story.loop.round > 1}
    new_backdrop = "backdrop" in panel.owed or (None in faulty and not panel.own)
    if panel.image is None and (panel.guide or profile.merge.start in LEARNING_STARTS):
        yield from sheets_of(panel)
    if new_backdrop or "restyle" in panel.owed:
        yield from (one for one in sheets_of(panel) if not prompts.describes(story.sheets[one]))
    if "relight" in panel.owed or (new_backdrop and profile.merge.scene_strength):
        yield panel.plate or ""
    for one in panel.appearances:
        # A trait is redrawn from its own words, unless it reaches parts that no words describe.
        worded = one.changed and (not one.all_over or prompts.describes(story.sheets[one.sheet]))
        mended = one.subject in faulty and not prompts.describes(story.sheets[one.sheet])
        if mended or one.pending in ("draw", "polish") or (one.pending == "edit" and not worded):
            yield from filter(None, (one.sheet, one.holding))


def _in_grids(story: Story, task: Literal["edit", "polish"]) -> Iterator[Assignment]:
    alike = defaultdict(list)
    for panel in story.panels:
        for appearance in panel.appearances:
            if appearance.pending == task:
                # A grid has one prompt, from which a figure that is redrawn all over takes its pose and mood.
                acting = (
                    task == "edit"
                    and appearance.all_over
                    and (appearance.pose, appearance.side, appearance.mood, panel.shot)
                )
                alike[appearance.sheet, appearance.was, appearance.changed, acting].append(panel.id)
    for (sheet, *_), ids in alike.items():
        yield from _in_batches(Assignment(agent="grid_editor", task=task, sheet=sheet), ids, CELLS_AT_ONCE)


def _drawing(story: Story) -> Iterator[Assignment]:
    for guided in (False, True):
        blank = [panel.id for panel in story.panels if panel.image is None and bool(panel.guide) == guided]
        yield from _in_batches(Assignment(agent="merge_renderer", task="draw"), blank, PANELS_AT_ONCE)
    for panel in story.panels:
        if any(appearance.pending == "erase" for appearance in panel.appearances):
            yield Assignment(agent="grid_editor", task="erase", ids=(panel.id,))
    yield from _in_grids(story, "edit")
    to_compose = [panel.id for panel in story.panels if panel.to_compose]
    yield from _in_batches(Assignment(agent="merge_renderer", task="compose"), to_compose, PANELS_AT_ONCE)
    to_repaint = [panel.id for panel in story.panels if panel.to_repaint]
    yield from _in_batches(Assignment(agent="grid_editor", task="repaint"), to_repaint, PANELS_AT_ONCE)
    for panel in story.panels:
        if panel.retouchings:
            yield Assignment(agent="grid_editor", task="retouch", ids=(panel.id,))
    yield from _in_grids(story, "polish")


def agenda(story: Story, profile: Profile, weights: str = "") -> Iterator[Assignment | Gate]:
    """The work that is known to remain, in order. A gate is where the run waits for the user.

    `weights` is the hash of the image model, if it is loaded: concepts learned against another are learned again.
    """
    yield from writing(story)
    if "plan" in story.gates:
        yield "plan"
    if story.brief.style_picture and not profile.diffusion.from_references and _unlearned(story.style_concept, weights):
        yield Assignment(agent="concept_trainer", task="learn style")
    yield from _sheets(story, profile, weights)
    if "sheets" in story.gates:
        yield "sheets"
    needed = {sheet for panel in story.panels for sheet in _drawn_with(story, profile, panel)}
    for sheet in sheets_in_use(story):
        if sheet.id in needed or (sheet.concept and not sheet.concept.fits(weights)):
            yield from _learning(sheet, profile, weights)
    yield from _drawing(story)
    for panel_id in story.loop.to_repair:
        yield Assignment(agent="repairer", task="repair", ids=(panel_id,))
    # What the user brought, and we have never drawn, stays at its own size.
    small = [p.id for p in story.panels if (p.enlarged.of != p.image if p.enlarged else not p.own)]
    if story.brief.enlarges and small:
        yield Assignment(agent="merge_renderer", task="enlarge", ids=tuple(small))
    if unchecked := tuple(panel.id for panel in story.panels if panel.audit is None):
        yield Assignment(agent="auditor", task="audit", ids=unchecked)
    if not story.loop.closed:
        yield Assignment(agent="consistency_director", task="verdict")
