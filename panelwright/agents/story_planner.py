from panelwright.agents.base import Agent
from panelwright.agents.turns import Assignment
from panelwright.memory.panels import Panel
from panelwright.memory.story import Character, Story, new_id
from panelwright.tools.catalogue import REVISE_PAGES, WRITE_PAGES, WRITE_PREMISE
from panelwright.tools.language import writing


def _outline(story: Story) -> writing.Outline:
    return writing.Outline(
        story_style=story.brief.story_style,
        idea=story.brief.idea,
        cast={character.name: character.category for character in story.characters},
        problem=story.problem,
        ending=story.ending,
    )


def _pages(story: Story) -> tuple[writing.Page, ...]:
    return tuple(writing.Page(text=panel.text[:600], place=panel.location[:600] or "-") for panel in story.panels)


class StoryPlanner(Agent):
    """Turns an idea into a title, a cast and pages, and revises them on feedback."""

    role = "story_planner"
    tools = (WRITE_PREMISE, WRITE_PAGES, REVISE_PAGES)

    async def work(self, assignment: Assignment) -> None:
        await {"premise": self._invent, "pages": self._write, "revise": self._revise}[assignment.task](self.story)

    async def _invent(self, story: Story) -> None:
        known = {who.name: who.category for who in story.characters}
        request = writing.WritePremise(
            idea=story.brief.idea, names=tuple(story.brief.references), known=known, seed=self.seed("premise")
        )
        premise = await self.call(WRITE_PREMISE, request)
        cast = {who.id: who for who in story.characters}
        for role in premise.cast:
            if all(role.name.casefold() != who.name.casefold() for who in cast.values()):
                character = Character(id=new_id(role.name, [*cast, *story.sheets]), **role.model_dump())
                cast[character.id] = character
        story = story.but(
            title=premise.title, problem=premise.problem, ending=premise.ending, characters=tuple(cast.values())
        )
        names = ", ".join(f"{who.name} the {who.category}" for who in cast.values())
        self.decide(story, f'"{premise.title}", with {names}. Problem: {premise.problem}. Ending: {premise.ending}')

    async def _write(self, story: Story) -> None:
        brief, written = story.brief, len(story.panels)
        request = writing.WritePages(
            outline=_outline(story),
            so_far=_pages(story),
            total=brief.panels,
            seed=self.seed("pages", written),
        )
        pages = dict(enumerate((await self.call(WRITE_PAGES, request)).pages, written + 1))
        panels = [
            Panel(id=f"p{n}", text=page.text, picture=page.text, location=page.place) for n, page in pages.items()
        ]
        story = story.but(panels=(*story.panels, *panels), planned=written + len(panels) >= brief.panels)
        self.decide(story, "\n".join(f"Page {n} ({page.place}): {page.text}" for n, page in pages.items()))

    async def _revise(self, story: Story) -> None:
        revision, *later = story.revisions
        batch, rest = revision.panels[: writing.PAGES_AT_ONCE], revision.panels[writing.PAGES_AT_ONCE :]
        request = writing.RevisePages(
            outline=_outline(story),
            pages=_pages(story),
            earlier=story.conversation,
            feedback=revision.feedback,
            numbers=tuple(map(story.number, batch)),
            seed=self.seed("revise", len(story.conversation), batch),
        )
        pages = dict(zip(batch, (await self.call(REVISE_PAGES, request)).pages, strict=True))
        story = story.with_panels(
            *(Panel(id=one, text=page.text, picture=page.text, location=page.place) for one, page in pages.items())
        )
        if rest:
            story = story.but(revisions=(revision.but(panels=rest), *later))
        else:
            story = story.but(
                revisions=tuple(later), conversation=story.conversation + (revision.feedback,) * revision.lasting
            )
        self.decide(story, "\n".join(f"Page {story.number(one)} is now: {page.text}" for one, page in pages.items()))
