"""Carries a draft's plan and layout over to another profile, which then draws everything anew."""

from panelwright.agents.turns import writing
from panelwright.brief import Options, check_text, choose_setup, new_account
from panelwright.configs.profile import Profile
from panelwright.errors import Mistake, shell_word
from panelwright.memory.panels import Panel
from panelwright.memory.sheets import Base, Sheet
from panelwright.memory.store import Store
from panelwright.memory.story import Loop, Story
from panelwright.tools.briefs import Guide
from panelwright.tools.language import looks


def _unbent(sheet: Sheet) -> Sheet:
    """A closed world may have made a balloon of a kite, or a girl of a mermaid."""
    if sheet.look and sheet.kind == "prop":
        return sheet.but(look=sheet.look.but(noun=sheet.category))
    if sheet.look and looks.is_person(sheet.look.noun) and not looks.is_person(sheet.category):
        return sheet.but(look=None)
    return sheet


def _undrawn(draft: Store, sheet: Sheet, profile: Profile) -> Sheet:
    """Only the user's own pictures stay, with the edits that are to be made of them."""
    first = sheet
    while first.base:
        first = draft.story.sheets[first.base.sheet]
    own = bool(first.supplied and first.picture and draft.origin(first.picture) is None)
    method = None if sheet.method == "ip-adapter" and not profile.ip_adapter else sheet.method
    sheet = _unbent(sheet).but(wording=None, concept=None, supplied=own, method=method)
    if own:
        return sheet.but(picture=None) if sheet.base else sheet
    return sheet.but(picture=None, base=None, former_style=None)


def _from_main(sheet: Sheet, main: Sheet) -> Sheet:
    """Another costume or light is an edit of the subject's main sheet, so that both show one person or place."""
    if sheet.id == main.id or sheet.supplied or main.supplied or sheet.take != main.take:
        return sheet
    if sheet.kind == "scene":
        return sheet.but(base=Base(sheet=main.id))
    if not (sheet.look and main.look and sheet.look.noun == main.look.noun):
        return sheet
    gained = [trait for trait in sheet.look.traits if trait not in main.look.traits]
    lost = [t for t in main.look.traits if t not in sheet.look.traits and all(t.part != new.part for new in gained)]
    return sheet.but(base=Base(sheet=main.id, traits=(*gained, *lost)))


def _sheets(draft: Store, profile: Profile) -> dict[str, Sheet]:
    """Each comes after the one that it is made from."""
    story = draft.story
    undrawn = {sheet.id: _undrawn(draft, sheet, profile) for sheet in story.sheets.values()}
    sheets = [_from_main(sheet, undrawn[story.main(sheet.subject)]) for sheet in undrawn.values()]
    return {sheet.id: sheet for sheet in sorted(sheets, key=lambda sheet: sheet.base is not None)}


def _panel(story: Story, panel: Panel) -> Panel:
    guide = Guide(picture=panel.image, kind="sketch") if panel.image else panel.guide
    unposed = panel.blank().recast(lambda a: a.unposed() if story.character(a.subject) else a)
    return unposed.but(guide=guide, undrawn=(), locked=False, takes_wanted=1)


def promoted(draft: Store, options: Options) -> tuple[Story, list[str]]:
    """Returns the new story and what the user should be told."""
    story, brief = draft.story, draft.story.brief
    if any(writing(story)) or draft.unread():
        raise Mistake(f"The story is still being written. First run: panelwright resume {shell_word(draft.folder)}")
    setup, notes = choose_setup(options)
    profile = setup.profile()
    # A style that the user never chose gives way to the new profile's own.
    style = profile.diffusion.style if brief.style == brief.setup.profile().diffusion.style else brief.style
    references = {name: one.but(lora=None) for name, one in brief.references.items() if one.pictures}
    notes.append(f"Promoted from a draft on the {brief.setup.name} profile, whose panels are the layouts.")
    notes += [
        f"Your LoRA for {name} stays with the draft's model." for name, one in brief.references.items() if one.lora
    ]
    return story.but(
        brief=brief.but(
            setup=setup,
            style=style if options.style is None else check_text(options.style, "style"),
            references=references,
            enlarges=bool(profile.vision.upscaler),
            account=new_account(setup),
        ),
        sheets=_sheets(draft, profile),
        panels=tuple(_panel(story, panel) for panel in story.panels),
        style=None,
        style_concept=None,
        gates=("sheets",) * options.review,
        loop=Loop(),
    ), notes
