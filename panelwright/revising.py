"""Reads a revised file into a project. Panels that it leaves unchanged keep their pictures, ids and numbers."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from panelwright import limits
from panelwright.agents.turns import writing
from panelwright.brief import check_panels, reading_notes, to_adapt
from panelwright.errors import Mistake
from panelwright.formats.numbering import following
from panelwright.formats.readers import read_source
from panelwright.formats.readers.source import Plan
from panelwright.memory.panels import Panel
from panelwright.memory.records import Entry
from panelwright.memory.store import Store
from panelwright.memory.story import Loop, Story, new_id

ALIKE = 0.5
"""The share of its words that a rewritten shot must keep to be the same shot."""


def _picture(panel: Panel) -> str:
    return panel.source.partition(":")[0]


def _alike(old: Panel, new: Panel) -> bool:
    return SequenceMatcher(None, old.text.split(), new.text.split(), autojunk=False).ratio() >= ALIKE


def _matches(old: Sequence[Panel], new: Sequence[Panel]) -> dict[int, Panel]:
    """For each place in the new file, the panel that it was. The surest kinds of match choose first."""
    found: dict[int, int] = {}
    differ = SequenceMatcher(None, [one.source for one in old], [one.source for one in new], autojunk=False)
    spans = [(action, range(a, b), range(c, d)) for action, a, b, c, d in differ.get_opcodes()]

    def pair(olds: range, news: range, same: Callable[[Panel, Panel], bool]) -> None:
        for place in (place for place in news if place not in found):
            free = (index for index in olds if index not in found.values() and same(old[index], new[place]))
            if (index := next(free, None)) is not None:
                found[place] = index

    for action, olds, news in spans:
        found |= dict(zip(news, olds, strict=True)) if action == "equal" else {}
    pair(range(len(old)), range(len(new)), lambda was, now: was.source == now.source)
    for _, olds, news in spans:
        pair(olds, news, lambda was, now: _picture(was) == _picture(now) and _alike(was, now))
        pair(olds, news, lambda was, now: _picture(was) == _picture(now))
        pair(olds, news, _alike)
    return {place: old[index] for place, index in found.items()}


def _numbered(plan: Plan, matches: dict[int, Panel], story: Story) -> list[Panel]:
    """The file's own numbers stand. Any other is the one that it had, or else fits between its neighbours."""
    earlier = [panel.script for panel in story.panels if panel.script]
    shots, scenes = {one.shot for one in earlier}, {one.scene for one in earlier} | plan.stated_scenes
    renamed = {scene: scene for scene in (*plan.stated_scenes, "")}
    for place, was in sorted(matches.items()):
        if (script := plan.panels[place].script) and was.script and was.script.scene not in renamed.values():
            renamed.setdefault(script.scene, was.script.scene)
    panels, scene, shot = [], "", ""
    for place, panel in enumerate(plan.panels):
        if script := panel.script:
            scene = renamed.setdefault(script.scene, following(scene, scenes | set(renamed.values())))
            had = matches[place].script if place in matches else None
            shot = script.shot if plan.states_shots or not script.shot else (had and had.shot) or following(shot, shots)
            shots.add(shot)
            panel = panel.but(script=script.but(scene=scene, shot=shot))
        panels.append(panel)
    return panels


def _recast(story: Story, plan: Plan) -> tuple[Story, dict[str, str]]:
    """Adds whoever is new, and gives the story's id for each of the file's."""
    ids = {}
    for who in plan.characters:
        named = [one for one in story.characters if one.name.casefold() == who.name.casefold()]
        # Someone renamed in the project still has the id that came from the file's name.
        named += [one for one in story.characters if who.name.isascii() and one.id == new_id(who.name, ())]
        ids[who.id] = named[0].id if named else story.fresh_id(who.name)
        story = story if named else story.but(characters=(*story.characters, who.but(id=ids[who.id])))
    if len(story.characters) > limits.CAST:
        raise Mistake(f"That would make a cast of {len(story.characters)}, and the limit is {limits.CAST}.")
    return story, ids


def revised(before: Story, plan: Plan) -> tuple[Story, str]:
    """Returns the story, and what has changed in plain words."""
    read = [panel for panel in before.panels if panel.source]
    if not read:
        raise Mistake("This story was not read from a file, so there is nothing to revise. Use: panelwright new --from")
    story, ids = _recast(before, plan)
    matches, panels, inserted = _matches(read, plan.panels), list[Panel](), story.inserted
    for place, panel in enumerate(_numbered(plan, matches, story)):
        if panel.script and panel.script.cast:
            panel = panel.but(script=panel.script.but(cast=tuple(ids[who] for who in panel.script.cast)))
        if (was := matches.get(place)) is None:
            inserted += 1
            panel = panel.but(id=f"p{story.brief.panels + inserted}")
        elif _picture(was) == _picture(panel):
            # A caption set in the project stands until the file's own words change.
            text = was.text if was.source == panel.source else panel.text
            panel = was.but(text=text, script=panel.script, source=panel.source)
        panels.append(panel.but(id=was.id) if was else panel)
    for place, own in enumerate(before.panels):
        if not own.source:  # it was added in the project, and follows whichever of those before it is left
            kept = [panel.id for panel in panels]
            after = next((kept.index(one.id) for one in reversed(before.panels[:place]) if one.id in kept), -1)
            panels.insert(after + 1, own)
    if len(panels) > limits.PANELS:
        raise Mistake(f"That would make {len(panels)} panels, and the limit is {limits.PANELS}.")
    now = {panel.id: panel for panel in panels}
    if locked := [p for p in read if p.locked and (p.id not in now or now[p.id].source != p.source)]:
        raise Mistake(f"The file changes or drops {before.where(locked)}, which a lock is on. Unlock first.")
    fresh = {panel.id: () for panel in panels if panel.cast is None}
    story = story.but(panels=tuple(panels), inserted=inserted).with_scenes_in_order()
    if fresh or len(story.characters) > len(before.characters):
        scope = {} if before.loop.closed else before.loop.scope
        story = story.but(to_adapt=to_adapt(plan, story.brief.language))
        story = story.but(loop=Loop(scope=None if scope is None else scope | fresh))
    story = story.but(loop=story.loop.but(to_repair=tuple(one for one in story.loop.to_repair if one in now)))
    return story, _account(before, story)


def _account(before: Story, after: Story) -> str:
    old = {panel.id: panel for panel in before.panels}
    kinds = {
        "New": [p for p in after.panels if p.id not in old],
        "To be drawn again": [p for p in after.panels if p.id in old and p.cast is None],
        "New words only": [p for p in after.panels if p.id in old and p.cast is not None and p.text != old[p.id].text],
    }
    told = [f"Unchanged: {len(after.panels) - sum(map(len, kinds.values()))} of {len(after.panels)} panels."]
    told += [f"{kind}: {after.where(panels)}." for kind, panels in kinds.items() if panels]
    if dropped := [panel for panel in before.panels if all(panel.id != other.id for other in after.panels)]:
        told.append(f"Dropped: the old {before.where(dropped)}.")
    return " ".join(told)


def revise(store: Store, path: Path, pages: int | None = None) -> str:
    """One step that `undo` takes back. The caller holds the lock, and then runs the agents."""
    story = store.story
    check_panels(pages)
    if any(writing(story)) or store.unread():
        raise Mistake(f"The story is still being written. First run: panelwright resume {store.folder}")
    plan = read_source(path, pages, story.brief.language)
    if pages is None and "depict" in plan.to_adapt and abs(len(plan.panels) / story.brief.panels - 1) > 0.25:
        plan = read_source(path, story.brief.panels, story.brief.language)  # prose that was given a page count
    changed, told = revised(story, plan)
    told = "\n".join(
        [*(f"{path.name}: {note}." for note in plan.notes), *reading_notes(changed), f"Read {path.name}. {told}"]
    )
    if changed != story:
        store.commit(changed, Entry(agent="user", kind="decision", text=told), undoable=f"revise {path.name}")
    return told
