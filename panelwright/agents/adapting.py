"""The Splitter's first reading of the user's own text. The captions are never touched."""

import re

from panelwright.agents.base import Agent
from panelwright.memory.panels import Panel
from panelwright.memory.story import UNTITLED, Character, Story
from panelwright.tools import catalogue
from panelwright.tools.language.casting import FindCast, Role
from panelwright.tools.language.depicting import Depict
from panelwright.tools.language.mentions import Member
from panelwright.tools.language.translating import Translate


def members(story: Story) -> tuple[Member, ...]:
    return tuple(Member(id=who.id, name=who.name, category=who.category) for who in story.characters)


async def in_english(agent: Agent, story: Story, text: str) -> str:
    names = tuple(who.name for who in story.characters)
    request = Translate(text=text, language=story.brief.language, names=names, seed=agent.seed("translate"))
    return (await agent.call(catalogue.TRANSLATE, request)).text


def _new(story: Story) -> list[Panel]:
    return [panel for panel in story.panels if panel.cast is None]


async def _translate(agent: Agent, story: Story) -> tuple[Story, str]:
    for panel in _new(story):
        picture, location = [await in_english(agent, story, text) for text in (panel.picture, panel.location)]
        story = story.with_panels(panel.but(picture=picture, location=location))
    for who in (who for who in story.characters if who.category and story.main(who.id) not in story.sheets):
        kind = re.sub(r"(?i)^(?:an?|the) |\.$", "", await in_english(agent, story, who.category))
        story = story.with_character(who.but(category=kind or who.category))
    return story, "The prompts are in English, and the captions stay as they were written."


async def _cast(agent: Agent, story: Story) -> tuple[Story, str]:
    new, foreign = _new(story), story.brief.language != "en"
    known = [
        Role(
            name=who.name,
            category=who.category,
            description=await in_english(agent, story, who.description) if foreign else who.description,
        )
        for who in story.characters
    ]
    # A file that lists who is in its shots has named everyone.
    seek = not any(panel.script and panel.script.cast is not None for panel in new)
    request = FindCast(
        pages=tuple(panel.picture for panel in new), known=tuple(known), seek=seek, seed=agent.seed("cast")
    )
    roles = (await agent.call(catalogue.FIND_CAST, request)).roles
    for who, role in zip(story.characters, roles, strict=False):
        story = story.with_character(who.but(category=role.category, description=who.description or role.description))
    for role in roles[len(known) :]:
        story = story.but(characters=(*story.characters, Character(id=story.fresh_id(role.name), **role.model_dump())))
    if story.title == UNTITLED and story.characters:
        story = story.but(title=" and ".join(who.name for who in story.characters[:2]))
    return story, f"The cast: {', '.join(f'{who.name} ({who.category})' for who in story.characters) or 'nobody'}."


async def _located(agent: Agent, story: Story, panel: Panel, words: str) -> Panel:
    before = story.before(panel)
    request = Depict(page=words, cast=(), previous=before.location if before else "", seed=agent.seed(panel.id))
    return panel.but(location=(await agent.call(catalogue.FIND_PLACE, request)).text)


async def _place(agent: Agent, story: Story) -> tuple[Story, str]:
    for panel in (panel for panel in _new(story) if not panel.location):
        story = story.with_panels(await _located(agent, story, panel, panel.picture))
    return story, f"The places: {'; '.join(dict.fromkeys(panel.location for panel in story.panels))}."


async def _depict(agent: Agent, story: Story) -> tuple[Story, str]:
    for panel in _new(story):
        before, page = story.before(panel), panel.picture
        request = Depict(
            page=page, cast=members(story), previous=before.picture if before else "", seed=agent.seed(panel.id)
        )
        moment = (await agent.call(catalogue.DEPICT, request)).text
        # A page may pass through several places, and the moment's own comes first.
        story = story.with_panels(await _located(agent, story, panel.but(picture=moment), f"{moment} {page}"))
    return story, "\n".join(f"Page {story.number(p.id)} ({p.location}) shows: {p.picture}" for p in _new(story))


async def adapt(agent: Agent, story: Story) -> None:
    """Takes the next step. Each call is a checkpoint, so a long story loses nothing by being read in one turn."""
    step, *later = story.to_adapt
    story, told = await {"translate": _translate, "cast": _cast, "place": _place, "depict": _depict}[step](agent, story)
    agent.decide(story.but(to_adapt=tuple(later)), told)
