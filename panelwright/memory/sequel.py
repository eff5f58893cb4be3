"""Carries a finished cast, with its sheets and concepts, into a new story."""

from panelwright.errors import Mistake
from panelwright.memory.story import Story


def inherit(story: Story, earlier: Story, keep_style: bool) -> Story:
    """A plan takes those whom it names, and an idea takes them all. Props come too."""
    returning = {who.name.casefold(): who for who in earlier.characters}
    if any(
        earlier.main(who.id) not in earlier.sheets or not earlier.sheets[earlier.main(who.id)].picture
        for who in returning.values()
    ):
        raise Mistake("The project given to --cast has not drawn its sheets. First run: panelwright resume")
    cast = story.characters if story.planned else earlier.characters
    ids = {returning[who.name.casefold()].id: who.id for who in cast if who.name.casefold() in returning}
    if not ids:
        names = ", ".join(who.name for who in earlier.characters) or "nobody"
        raise Mistake(f"The story has nobody from the project given to --cast, whose cast is {names}.")
    story = story.but(characters=tuple(returning.get(who.name.casefold(), who).but(id=who.id) for who in cast))
    drawn = [prop for prop in earlier.props() if earlier.sheets[earlier.main(prop)].picture]
    for old, new in (ids | {prop: story.fresh_id(prop) for prop in drawn}).items():
        story = story.with_sheets(earlier.sheets[earlier.main(old)].renamed(new).but(subject=new, base=None))
    if keep_style:
        brief = story.brief.but(style=earlier.brief.style, style_picture=earlier.brief.style_picture)
        return story.but(brief=brief, style_concept=earlier.style_concept)
    # In another style, each sheet is repainted from the old one.
    for sheet in list(story.sheets.values()):
        former = sheet.but(former_style=earlier.style.text if earlier.style else earlier.brief.style)
        story = story.with_sheets(former).with_main(story.successor(sheet))
    return story
