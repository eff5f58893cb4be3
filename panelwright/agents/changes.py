"""Applies a typed change to the story. It clears only what the change touches, and the agents then fill the gaps."""

import re
from collections.abc import Sequence
from functools import singledispatch

from panelwright import changes
from panelwright.changes import Change
from panelwright.memory.graph import touched
from panelwright.memory.story import Panel, Revision, Sheet, Story, new_id
from panelwright.tools.language import looks
from panelwright.values import Look

Outcome = tuple[Story, str]


def apply(story: Story, change: Change) -> Outcome:
    """Returns the changed story, and what was done in plain words."""
    return _apply(change, story)


@singledispatch
def _apply(change: object, story: Story) -> Outcome:
    raise TypeError(change)


def _open(story: Story, numbers: Sequence[int] = (), among: Sequence[Panel] | None = None) -> list[Panel]:
    """The unlocked panels with these numbers, or all of them."""
    panels = story.panels if among is None else among
    return [panel for panel in panels if not panel.locked and (not numbers or story.number(panel.id) in numbers)]


def _where(story: Story, panels: Sequence[Panel]) -> str:
    numbers = ", ".join(str(story.number(panel.id)) for panel in panels)
    return (
        f"panel{'s' * (len(panels) > 1)} {numbers}" if panels else "no panel (those meant are locked or do not show it)"
    )


def _recast(story: Story, old: Sheet, look: Look | None, panels: list[Panel], redraw: bool) -> Story:
    """Gives these panels' appearances a new sheet. Panels left out, locked ones among them, keep the old."""
    ids = {panel.id for panel in panels}
    others = [
        panel for panel in story.panels if panel.id not in ids and any(a.sheet == old.id for a in panel.appearances)
    ]
    spare = new_id(old.subject, story.sheets)
    # The character's own id stays with the look that is meant to last.
    whole = all(panel.locked for panel in others)
    new = Sheet(id=old.id if whole else spare, subject=old.subject, kind="character", look=look)
    if whole and others:
        wording = old.wording and old.wording.but(text=old.wording.text.replace(old.mark, f"<{spare}>"))
        story = story.with_sheets(old.but(id=spare, wording=wording)).with_panels(
            *(p.but(cast=tuple(a.but(sheet=spare) if a.sheet == old.id else a for a in p.appearances)) for p in others)
        )
    for panel in panels:
        owed = "edit" if panel.image else None
        cast = tuple(a.but(sheet=new.id, pending=owed) if a.sheet == old.id else a for a in panel.appearances)
        panel = panel.but(cast=cast, audit=None, attempts=())
        story = story.with_panels(panel.blank() if redraw else panel)
    return story.with_sheets(new)


@_apply.register
def _dress(change: changes.Dress, story: Story) -> Outcome:
    panels = _open(story, change.panels, touched(story, change.who))
    done = []
    for sheet in [sheet for sheet in story.sheets.values() if sheet.subject == change.who and sheet.look]:
        assert sheet.look
        look = sheet.look.without(change.trait.part) if change.remove else sheet.look.wearing(change.trait)
        own = [story.panel(panel.id) for panel in panels if any(a.sheet == sheet.id for a in panel.appearances)]
        if sheet.supplied:
            return (
                story,
                f"{story.name(change.who)} is drawn from your picture, so change the picture to change the look",
            )
        if own and set(look.traits) != set(sheet.look.traits):
            # Depth control holds an outline, so a trait that comes or goes needs the figure drawn afresh.
            outline = [t.but(colour="") for t in look.traits]
            story = _recast(
                story, sheet, look, own, redraw=set(outline) != {t.but(colour="") for t in sheet.look.traits}
            )
            done.append(f"{story.name(change.who)} is now {looks.describe(look, '')}, in {_where(story, own)}")
    return story, "; ".join(done) or f"nothing to do: {story.name(change.who)} looks that way wherever that can change"


@_apply.register
def _replace(change: changes.Replace, story: Story) -> Outcome:
    old = next(character for character in story.characters if character.id == change.who)
    panels = _open(story, among=touched(story, change.who))
    for sheet in [sheet for sheet in story.sheets.values() if sheet.subject == change.who]:
        own = [story.panel(panel.id) for panel in panels if any(a.sheet == sheet.id for a in panel.appearances)]
        story = _recast(story, sheet, None, own, redraw=True) if own or sheet.id == change.who else story
    new = old.but(category=looks.head_noun(change.by), description=change.by)
    story = story.but(characters=tuple(new if character == old else character for character in story.characters))
    if sum(character.category == old.category for character in story.characters) == 0:

        def reworded(text: str) -> str:
            return re.sub(rf"\b{re.escape(old.category)}\b", lambda _: new.category, text)

        story = story.with_panels(*(p.but(text=reworded(p.text), picture=reworded(p.picture)) for p in _open(story)))
    return story, f"{old.name} is now {change.by}, in {_where(story, panels)}"


@_apply.register
def _relight(change: changes.Relight, story: Story) -> Outcome:
    scenes = [story.scenes[number - 1].id for number in change.scenes]
    panels = _open(story, change.panels, [panel for panel in story.panels if not scenes or panel.scene in scenes])
    relit = [panel.blank().but(light=change.light) for panel in panels if panel.light != change.light]
    story = story.with_panels(*relit)
    # Where a whole scene is redrawn, one new plate keeps its panels alike.
    for scene in story.scenes:
        plate, own = story.sheets[scene.id], touched(story, scene.id)
        if scene.light != change.light and not plate.supplied and all(panel in relit for panel in own):
            scenes_now = tuple(one.but(light=change.light) if one == scene else one for one in story.scenes)
            story = story.but(scenes=scenes_now).with_sheets(plate.but(picture=None, concept=None))
    return story, f"the light is {change.light} in {_where(story, panels)}"


@_apply.register
def _restyle(change: changes.Restyle, story: Story) -> Outcome:
    if any(panel.locked for panel in story.panels):
        return story, "a new style redraws the sheets that locked panels are held to, so unlock them first"
    sheets = [
        sheet.but(concept=None, picture=sheet.picture if sheet.supplied else None) for sheet in story.sheets.values()
    ]
    story = story.with_sheets(*sheets).with_panels(*(panel.blank() for panel in story.panels))
    return story.but(brief=story.brief.but(style=change.style), style=None), f'redraw everything as "{change.style}"'


@_apply.register
def _redo(change: changes.Redo, story: Story) -> Outcome:
    panels = _open(story, change.panels)
    story = story.with_panels(
        *(panel.blank().but(take=panel.take + 1, shot=change.shot or panel.shot) for panel in panels)
    )
    return story, f"draw {_where(story, panels)} again" + (f", {change.shot}" if change.shot else "")


@_apply.register
def _move(change: changes.Move, story: Story) -> Outcome:
    panels = _open(story, change.panels, touched(story, change.who))
    for panel in panels:
        cast = tuple(sorted(panel.appearances, key=lambda a: (a.subject == change.who) == (change.side == "right")))
        story = story if cast == panel.cast else story.with_panels(panel.but(cast=cast).blank())
    return story, f"{story.name(change.who)} stands {change.side} of the others in {_where(story, panels)}"


@_apply.register
def _caption(change: changes.Caption, story: Story) -> Outcome:
    panels = _open(story, [change.panel])
    return story.with_panels(
        *(panel.but(text=change.text) for panel in panels)
    ), f"a new caption for {_where(story, panels)}"


@_apply.register
def _lock(change: changes.Lock | changes.Unlock, story: Story) -> Outcome:
    panels = [story.panels[number - 1] for number in change.panels]
    locked = [
        p.but(locked=change.op == "lock", cast=p.cast and tuple(a.but(pending=None) for a in p.cast)) for p in panels
    ]
    return story.with_panels(*locked), f"{change.op} {_where(story, panels)}"


@_apply.register
def _delete(change: changes.Delete, story: Story) -> Outcome:
    panels = _open(story, change.panels)
    left = tuple(panel for panel in story.panels if panel not in panels)
    ids = {panel.id for panel in left}
    revisions = [r.but(panels=own) for r in story.revisions if (own := tuple(one for one in r.panels if one in ids))]
    scenes = tuple(scene for scene in story.scenes if any(panel.scene == scene.id for panel in left))
    return story.but(panels=left, scenes=scenes, revisions=tuple(revisions)), f"delete {_where(story, panels)}"


@_apply.register
def _rewrite(change: changes.Rewrite, story: Story) -> Outcome:
    panels = _open(story, change.panels)
    revisions = [Revision(feedback=change.feedback, panels=tuple(panel.id for panel in panels))] * bool(panels)
    return story.but(revisions=(*story.revisions, *revisions)), f"have the Planner rewrite {_where(story, panels)}"


@_apply.register
def _approve(change: changes.Approve, story: Story) -> Outcome:
    return story.but(gates=story.gates[1:]), "go on"
