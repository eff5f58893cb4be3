"""Changes to what a character or a prop looks like. Each makes a new sheet, to which the Auditor then holds it."""

from collections.abc import Callable

from panelwright import changes
from panelwright.agents.directions.desk import Desk, carry_out, stored
from panelwright.errors import Mistake
from panelwright.memory.graph import sheets_of, touched
from panelwright.memory.panels import Appearance, Panel
from panelwright.memory.sheets import Reference, Sheet
from panelwright.memory.story import Story
from panelwright.tools.language import looks, rewording
from panelwright.values import File, Look, Part, Trait

PLAIN: dict[Part, str] = {"top": "shirt", "bottom": "pants"}
"""What to call a garment that is known only by its colour."""


def _owing(panel: Panel, old: Appearance, new: Sheet, traits: tuple[Trait, ...], mask: File | None) -> Appearance:
    """A trait is edited in. A new figure is drawn afresh, except in the user's own picture, whose pose must stay."""
    appearance = old.but(sheet=new.id)
    if not panel.image or old.pending == "erase":
        return appearance
    appearance = appearance.but(was=old.was or old.sheet)
    if old.pending == "draw" or not (panel.own or (traits and new.kind == "character")):
        return appearance.but(pending="draw")
    whole = not traits or (old.pending == "edit" and not old.changed)
    return appearance.but(pending="edit", changed=() if whole else old.changed + traits, mask=mask)


def _switch(panel: Panel, old: Sheet, new: Sheet, traits: tuple[Trait, ...], mask: File | None) -> Panel:
    def switched(appearance: Appearance) -> Appearance:
        if appearance.holding == old.id:
            return appearance.unposed().but(holding=new.id, pending="draw" if panel.image else None)
        if appearance.sheet != old.id:
            return appearance
        owing = _owing(panel, appearance, new, traits, mask)
        # Another kind of creature may not be able to strike the old pose.
        return owing.unposed() if new.kind == "character" and not (traits or owing.shared) else owing

    for player in panel.players:
        if player.holding == old.id or (player.sheet == old.id and new.category != old.category):
            panel = panel.parted(player.subject)
    return panel.recast(switched).stale()


def _twin(story: Story, new: Sheet) -> Sheet | None:
    """An earlier sheet of that very look, which brings its picture and its concept back for nothing."""

    def gist(sheet: Sheet) -> object:
        return sheet.subject, sheet.take, sheet.former_style, sheet.look and (sheet.look.noun, set(sheet.look.traits))

    earlier = (sheet for sheet in story.sheets.values() if sheet.picture and not sheet.supplied)
    return None if new.supplied or not new.base else next((one for one in earlier if gist(one) == gist(new)), None)


def _resheet(
    desk: Desk,
    who: str,
    numbers: changes.Numbers,
    make: Callable[[Sheet], Sheet | None],
    traits: tuple[Trait, ...] = (),
    mask: File | None = None,
) -> list[Panel]:
    """Gives each sheet that these panels show of someone a successor, and returns the panels that this changes."""
    ids = [panel.id for panel in desk.open(numbers, who)] if numbers or touched(desk.story, who) else []
    main, changed = desk.story.main(who), set()
    shown = [
        sheet for one in ids for sheet in sheets_of(desk.story.panel(one)) if desk.story.sheets[sheet].subject == who
    ]
    # Every panel's sheet is read before any is switched, since one's successor may be another's twin.
    users = {
        sheet: [one for one in ids if sheet in sheets_of(desk.story.panel(one))]
        for sheet in [main] * (not numbers) + shown
    }
    for sheet, own in users.items():
        old = desk.story.sheets[sheet]
        if (new := make(old)) is None:
            continue
        new = _twin(desk.story, new) or new
        desk.story = desk.story.with_sheets(new)
        desk.put(*(_switch(desk.story.panel(one), old, new, traits, mask) for one in own))
        changed.update(own)
        if sheet == main and not numbers:
            desk.story = desk.story.with_main(new)
            if character := desk.story.character(who):
                desk.story = desk.story.with_character(
                    character.but(category=new.category, description=new.description)
                )
    return [desk.story.panel(one) for one in ids if one in changed]


def _afresh(story: Story, old: Sheet) -> Sheet:
    """A successor that owes nothing to the old picture."""
    return story.successor(old).but(base=None, wording=None, supplied=False, method=None, concept=None)


@carry_out.register
def _dress(change: changes.Dress, desk: Desk) -> str:
    who, trait = desk.subject(change.who), change.trait
    if change.mask and len(change.panels) != 1:
        raise Mistake("A mask fits one picture. Name that one panel.")
    if trait.part == "coat" and desk.story.character(who) and looks.is_person(desk.story.noun(who)):
        raise Mistake(
            f"What of {desk.story.name(who)}'s should be {trait.colour}: the top, the hair or something else?"
        )

    def make(old: Sheet) -> Sheet | None:
        before = old.look or Look(noun=old.category)
        look = before.shedding(trait) if change.remove else before.wearing(trait)
        if (worn := look.trait(trait.part)) and not worn.item and trait.part in PLAIN:
            look = look.wearing(Trait(part=trait.part, item=PLAIN[trait.part]))
        # The user's own picture may show what its words do not.
        if set(look.traits) == set(before.traits) and not (old.supplied and change.remove):
            return None
        description = rewording.redressed(old.description, look, trait, change.remove)
        return desk.story.successor(old, (trait,)).but(look=look, description=description, wording=None)

    before = desk.story
    panels = _resheet(desk, who, change.panels, make, (trait,), stored(change.mask) if change.mask else None)
    name = desk.story.name(who)
    if desk.story == before:
        return f"nothing to do, since {name} {'has no such thing' if change.remove else 'looks that way'} there"
    named = f"{trait} {trait.part}" if trait.part in ("hair", "skin") or not trait.item else str(trait)
    named = f"the colour {trait.colour}" if trait.part == "coat" else named
    return f"{name} {'loses' if change.remove else 'gets'} {named}, in {desk.where(panels)}"


@carry_out.register
def _replace(change: changes.Replace, desk: Desk) -> str:
    who, noun = desk.subject(change.who), looks.head_noun(change.by)
    name, former = desk.story.name(who), desk.story.noun(who)
    shared = [one for one in desk.story.characters if one.id != who and one.category.lower() == former.lower()]

    def make(old: Sheet) -> Sheet:
        return _afresh(desk.story, old).but(look=None, category=noun, description=change.by)

    panels = _resheet(desk, who, change.panels, make)
    # Where two are of one kind, the word may mean the other, unless that one is not there.
    for panel in (one for one in desk.numbered(change.panels) if not one.locked):
        if not shared or (panel in panels and not any(panel.appearance(other.id) for other in shared)):
            desk.put(
                _reworded(
                    panel,
                    lambda text: rewording.renoun(text, former, noun, keep=[name] * (name.lower() != former.lower())),
                )
            )
    if not change.panels and not shared:
        desk.story = desk.story.but(title=rewording.renoun(desk.story.title, former, noun))
        if (character := desk.story.character(who)) and character.name.lower() == former.lower():
            desk.story = desk.story.with_character(character.but(name=noun.title()))
    return f"{name} becomes {change.by}, in {desk.where(panels)}"


def _reworded(panel: Panel, reword: Callable[[str], str]) -> Panel:
    acting = panel.recast(lambda appearance: appearance.but(action=reword(appearance.action)))
    return acting.but(text=reword(panel.text), picture=reword(panel.picture))


@carry_out.register
def _rename(change: changes.Rename, desk: Desk) -> str:
    story = desk.story
    old = next(one for one in story.characters if one.id == desk.subject(change.who, character=True))
    if any(one != old and one.name.casefold() == change.name.casefold() for one in story.characters):
        raise Mistake(f"Someone is called {change.name} already. Choose another name.")

    def reword(text: str) -> str:
        return rewording.renamed(text, old.name, change.name)

    story = story.with_character(old.but(name=change.name))
    story = story.but(title=reword(story.title), problem=reword(story.problem), ending=reword(story.ending))
    desk.story = story.with_panels(*(_reworded(panel, reword) for panel in story.panels if not panel.locked))
    return f"{old.name} is now called {change.name}"


@carry_out.register
def _redesign(change: changes.Redesign, desk: Desk) -> str:
    who = desk.subject(change.who)
    take = 1 + max(sheet.take for sheet in desk.story.sheets.values() if sheet.subject == who)

    def make(old: Sheet) -> Sheet:
        return _afresh(desk.story, old).but(look=None, take=take)

    return f"a new sheet for {desk.story.name(who)}, and so for {desk.where(_resheet(desk, who, (), make))}"


@carry_out.register
def _adopt(change: changes.Adopt, desk: Desk) -> str:
    who = desk.subject(change.who)
    noun, reference = desk.story.noun(who), Reference(pictures=tuple(map(stored, change.pictures)))
    new = _afresh(desk.story, desk.story.sheets[desk.story.main(who)]).given(reference)
    new = new.but(look=Look(noun=noun), description=rewording.with_article(noun))
    return (
        f"your picture is the sheet for {desk.story.name(who)}, in {desk.where(_resheet(desk, who, (), lambda _: new))}"
    )
