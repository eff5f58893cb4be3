"""Changes to the words, and to which panels there are and in what order."""

from panelwright import changes, limits
from panelwright.agents.directions.desk import Desk, carry_out
from panelwright.errors import Mistake
from panelwright.memory.panels import Panel
from panelwright.memory.story import Revision
from panelwright.tools.language.looks import head_noun
from panelwright.tools.language.words import first

BRIDGE = "Write a new page that leads from the one before it to the one after it."


@carry_out.register
def _caption(change: changes.Caption, desk: Desk) -> str:
    [panel] = desk.open([change.panel])
    desk.put(panel.but(text=change.text))
    return f'panel {change.panel} reads "{change.text}"'


@carry_out.register
def _retitle(change: changes.Retitle, desk: Desk) -> str:
    desk.story = desk.story.but(title=change.title)
    return f'the title is "{change.title}"'


@carry_out.register
def _lock(change: changes.Lock | changes.Unlock, desk: Desk) -> str:
    """What the user asked for earlier is still done, but the consistency pass is not."""
    panels = [p.recast(lambda a: a.settled() if a.pending == "polish" else a) for p in desk.numbered(change.panels)]
    desk.put(*(panel.but(locked=change.op == "lock") for panel in panels))
    return f"{change.op} {desk.where(panels)}"


@carry_out.register
def _delete(change: changes.Delete, desk: Desk) -> str:
    story, panels = desk.story, desk.open(change.panels)
    if not (left := tuple(panel for panel in story.panels if panel not in panels)):
        raise Mistake("That would leave no panel. Which should stay?")
    ids = {panel.id for panel in left}
    revisions = [r.but(panels=own) for r in story.revisions if (own := tuple(one for one in r.panels if one in ids))]
    desk.story = story.but(panels=left, revisions=tuple(revisions)).with_scenes_in_order()
    return f"delete {desk.where(panels)}"


@carry_out.register
def _insert(change: changes.Insert, desk: Desk) -> str:
    story = desk.story
    if len(story.panels) >= limits.PANELS:
        raise Mistake(f"A story may have {limits.PANELS} panels, and this one has them all.")
    place = story.number(desk.numbered([change.after])[0].id) if change.after else 0
    text = change.text or "..."
    named = (scene.description for scene in story.scenes if first(text, [head_noun(scene.description)]))
    location = next(named, story.panels[max(0, place - 1)].location)
    new = Panel(id=f"p{story.brief.panels + story.inserted + 1}", text=text, picture=text, location=location)
    revisions = () if change.text else (Revision(feedback=BRIDGE, panels=(new.id,), lasting=False),)
    desk.story = story.but(
        panels=(*story.panels[:place], new, *story.panels[place:]),
        revisions=story.revisions + revisions,
        inserted=story.inserted + 1,
    )
    what = f'"{change.text}"' if change.text else "which the Planner will write"
    return f"a new panel {f'after panel {change.after}' if change.after else 'to open the story'}, {what}"


@carry_out.register
def _reorder(change: changes.Reorder, desk: Desk) -> str:
    count = len(desk.story.panels)
    if sorted(change.order) != list(range(1, count + 1)):
        raise Mistake(f"An order gives each number from 1 to {count} once.")
    desk.story = desk.story.but(panels=tuple(desk.numbered(change.order))).with_scenes_in_order()
    return f"the panels now run {', '.join(map(str, change.order))}"


@carry_out.register
def _rewrite(change: changes.Rewrite, desk: Desk) -> str:
    panels = desk.open(change.panels)
    revision = Revision(feedback=change.feedback, panels=tuple(panel.id for panel in panels))
    desk.story = desk.story.but(revisions=(*desk.story.revisions, revision))
    return f"have the Planner rewrite {desk.where(panels)}"


@carry_out.register
def _approve(change: changes.Approve, desk: Desk) -> str:
    desk.story = desk.story.but(gates=desk.story.gates[1:])
    return "go on"
