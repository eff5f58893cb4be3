"""Changes to who is in a panel, where they stand and what they do. Everyone else keeps their pixels."""

from panelwright import changes, limits
from panelwright.agents.directions.desk import Desk, carry_out
from panelwright.errors import Mistake
from panelwright.memory.graph import sheets_of
from panelwright.memory.panels import Appearance, Panel
from panelwright.memory.sheets import Sheet
from panelwright.memory.story import Story
from panelwright.tools.language import lexicon, looks
from panelwright.tools.language.words import first


def _redrawn(panel: Panel, appearance: Appearance) -> Panel:
    return panel.with_appearance(appearance.but(pending="draw" if panel.image else None)).stale()


def _shows(story: Story, panel: Panel, who: str) -> bool:
    return any(story.sheets[sheet].subject == who for sheet in sheets_of(panel))


@carry_out.register
def _act(change: changes.Act, desk: Desk) -> str:
    who = desk.subject(change.who, character=True)
    if not (change.action or change.mood):
        raise Mistake(f"What should {desk.story.name(who)} do or feel? Give an action or a mood.")
    panels = desk.open(change.panels, who)
    for panel in panels:
        panel = panel.parted(who) if change.action else panel
        old = next(appearance for appearance in panel.appearances if appearance.subject == who)
        new = old.but(mood=change.mood or old.mood)
        new = new.unposed().but(action=change.action, holding=None) if change.action else new
        desk.put(panel if new == old else _redrawn(panel, new))
    doing = " and ".join(filter(None, [change.action, change.mood]))
    return f"{desk.story.name(who)} is {doing}, in {desk.where(panels)}"


def _new_prop(desk: Desk, words: str) -> str:
    noun = looks.head_noun(words)
    if words.istitle() or first(noun, lexicon.BEINGS):
        raise Mistake(f'"{words}" is not in the cast, and only a prop can be added to a story that has been planned.')
    prop = desk.story.fresh_id(noun)
    desk.story = desk.story.with_sheets(Sheet(id=prop, subject=prop, kind="prop", category=noun, description=words))
    return prop


@carry_out.register
def _add(change: changes.Add, desk: Desk) -> str:
    who = desk.find(change.who) or _new_prop(desk, change.who)
    story, character = desk.story, desk.story.character(who)
    panels = [panel for panel in desk.open(change.panels) if not _shows(story, panel, who)]
    for panel in panels:
        if len(story.cast_of(panel)) + bool(character) > limits.ON_STAGE or len(panel.appearances) > limits.ON_STAGE:
            raise Mistake(f"There is no room in {desk.where([panel])}. First take someone or something out.")
        new = Appearance(
            subject=who,
            sheet=story.worn(who, panel),
            action="standing" * bool(character),
            pose=None if character else "",
        )
        desk.put(_redrawn(panel.but(cast=(*panel.appearances, new)), new))
    return (
        f"{story.name(who)} joins {desk.where(panels)}"
        if panels
        else f"nothing to do, since {story.name(who)} is there"
    )


@carry_out.register
def _remove(change: changes.Remove, desk: Desk) -> str:
    who = desk.subject(change.who)
    panels = desk.open(change.panels, who)
    for panel in panels:
        for appearance in panel.appearances:
            if appearance.holding and desk.story.sheets[appearance.holding].subject == who:
                empty_handed = appearance.unposed().but(holding=None, action="standing")
                panel = _redrawn(panel.parted(appearance.subject), empty_handed)
            elif appearance.subject == who:
                panel = panel.parted(who).with_appearance(appearance.but(pending="erase", shared=None)).stale()
        desk.put(panel if panel.image else panel.blank())
    return f"{desk.story.name(who)} leaves {desk.where(panels)}"


@carry_out.register
def _move(change: changes.Move, desk: Desk) -> str:
    who = desk.subject(change.who)
    panels = [panel for panel in desk.open(change.panels, who) if panel.appearance(who)]
    if not panels:
        raise Mistake(f"Someone is holding {desk.story.name(who)}. Move them instead.")
    for panel in panels:
        cast = tuple(sorted(panel.appearances, key=lambda a: (a.subject == who) == (change.side == "right")))
        moved = panel.but(cast=cast, lean=change.side if len(cast) == 1 else None)
        if panel.image and any(one.subject == who and one.covered for one in panel.players):
            moved = moved.recast(lambda one: one.but(pending="draw") if one.shared else one)
        desk.put(panel if (moved.cast, moved.lean) == (panel.cast, panel.lean) else moved.stale("layout"))
    return f"{desk.story.name(who)} stands on the {change.side} in {desk.where(panels)}"
