"""Changes to a place, its light, or the style of everything."""

from panelwright import changes
from panelwright.agents.directions.desk import Desk, carry_out, stored
from panelwright.errors import Mistake
from panelwright.memory.graph import sheets_of
from panelwright.memory.panels import Panel
from panelwright.memory.sheets import Base
from panelwright.memory.story import Story


def lit(story: Story, panel: Panel) -> tuple[Story, Panel]:
    """Gives a panel the plate of its place in its own light, which every such panel shares."""
    plate = story.plate(panel)
    if plate.light == panel.light or plate.words.timeless:
        return story, panel
    wanted = plate.subject, panel.light, plate.former_style
    known = [sheet for sheet in story.sheets.values() if (sheet.subject, sheet.light, sheet.former_style) == wanted]
    # Even before anything is drawn, the new plate is an edit of the old, so that they show one place.
    plate = known[-1] if known else story.successor(plate).but(light=panel.light, base=Base(sheet=plate.id))
    return story.with_sheets(plate), panel.but(plate=plate.id)


@carry_out.register
def _relight(change: changes.Relight, desk: Desk) -> str:
    panels = desk.in_scenes(change.scenes, change.panels)
    for old in (panel for panel in panels if panel.light != change.light):
        panel = old.but(light=change.light)
        if panel.plate:
            desk.story, panel = lit(desk.story, panel)
        # Only our own backdrop can be swapped for another.
        desk.put(
            panel if panel.plate == old.plate else panel.stale("relight" if panel.own or panel.guide else "backdrop")
        )
    story = desk.story
    for scene in story.scenes:
        own = [panel for panel in story.panels if panel.scene == scene.id]
        if own and scene.light != change.light and all(panel.light == change.light for panel in own):
            scenes = tuple(one.but(light=change.light) if one == scene else one for one in story.scenes)
            story = story.but(scenes=scenes).with_main(story.plate(own[0]))
    desk.story = story
    timeless = [
        panel for panel in map(story.panel, (p.id for p in panels)) if panel.plate and story.plate(panel).words.timeless
    ]
    unchanged = f" (the image model knows only one light for the place in {desk.where(timeless)})" * bool(timeless)
    return f"the light is {change.light} in {desk.where(panels)}{unchanged}"


@carry_out.register
def _relocate(change: changes.Relocate, desk: Desk) -> str:
    panels = desk.in_scenes(change.scenes, change.panels)
    desk.put(*(panel.but(location=change.place, scene=None, plate=None).stale("backdrop") for panel in panels))
    return f'the place is "{change.place}" in {desk.where(panels)}'


def _in_sheets(panel: Panel, new: dict[str, str]) -> Panel:
    panel = panel.recast(lambda a: a.but(sheet=new.get(a.sheet, a.sheet), holding=new.get(a.holding or "", a.holding)))
    return panel.but(plate=new.get(panel.plate or "", panel.plate))


@carry_out.register
def _restyle(change: changes.Restyle, desk: Desk) -> str:
    if not (change.style or change.picture):
        raise Mistake("Which style? Give words or a picture.")
    story, panels = desk.story, desk.open(())
    former = story.style.text if story.style else story.brief.style
    shown = {sheet for panel in panels for sheet in sheets_of(panel)}
    asked = (change.style or story.brief.style).casefold(), stored(change.picture) if change.picture else None
    if asked == (story.brief.style.casefold(), story.brief.style_picture) and not any(
        story.sheets[one].former_style for one in shown
    ):
        return "nothing to do, since that is the style"
    wanted = shown | {story.main(sheet.subject) for sheet in story.sheets.values()}
    new: dict[str, str] = {}
    for old in list(story.sheets.values()):
        if old.picture or (old.base and story.sheets[old.base.sheet].former_style):
            story = story.with_sheets(old.but(former_style=old.former_style or former))
            if old.id in wanted:
                sheet = story.successor(old).but(former_style=None)
                story, new[old.id] = story.with_sheets(sheet), sheet.id
    mains = {s.subject: new.get(story.main(s.subject), story.main(s.subject)) for s in story.sheets.values()}
    brief = story.brief.but(style=change.style or story.brief.style, style_picture=asked[1])
    desk.story = story.but(brief=brief, style=None, style_concept=None, mains=mains)
    desk.put(*(_in_sheets(panel, new).stale("restyle") for panel in panels))
    style = f'as "{change.style}"' if change.style else "in the style of your picture"
    return f"repaint {desk.where(panels)} {style}"
