from panelwright.agents.adapting import in_english
from panelwright.agents.base import Agent
from panelwright.agents.turns import Assignment
from panelwright.memory.panels import Panel, Script
from panelwright.memory.story import Character, Story, new_id
from panelwright.tools.catalogue import REVISE_PAGES, SIMPLIFY, TRANSLATE, WRITE_PAGES, WRITE_PREMISE
from panelwright.tools.language import readability, writing
from panelwright.tools.language.premise import WritePremise
from panelwright.tools.language.simplifying import Simplify
from panelwright.tools.language.translating import Translate


def _outline(story: Story, idea: str) -> writing.Outline:
    return writing.Outline(
        story_style=story.brief.story_style,
        idea=idea,
        cast={character.name: character.category for character in story.characters},
        problem=story.problem,
        ending=story.ending,
    )


def _pages(story: Story) -> tuple[writing.Page, ...]:
    texts = [panel.text if story.brief.language == "en" else panel.picture for panel in story.panels]
    places = [panel.location[:600] or "-" for panel in story.panels]
    return tuple(writing.Page(text=text[:600], place=place) for text, place in zip(texts, places, strict=True))


def _numbers(panel: Panel) -> Script | None:
    """All of its script that still holds once a page is rewritten."""
    return panel.script and Script(scene=panel.script.scene, shot=panel.script.shot)


class StoryPlanner(Agent):
    """Turns an idea into a title, a cast and pages, and revises them on feedback.

    It plans in English, the language of the prompts, and gives the title and the captions in that of the idea.
    """

    role = "story_planner"

    async def work(self, assignment: Assignment) -> None:
        await {"premise": self._invent, "pages": self._write, "revise": self._revise}[assignment.task](self.story)

    async def _idea(self, story: Story) -> str:
        return story.brief.idea if story.brief.language == "en" else await in_english(self, story, story.brief.idea)

    async def _caption(self, story: Story, text: str) -> str:
        if story.brief.language == "en":
            return text
        request = Translate(text=text, language=story.brief.language, into_english=False, seed=self.seed("caption"))
        return (await self.call(TRANSLATE, request)).text

    async def _readable(self, story: Story, texts: list[str]) -> tuple[list[str], list[str]]:
        """For children, the hardest pages are rewritten until the whole suits them. Also returns what was found."""
        settings, style = self.profile.reading, story.brief.story_style
        if (age := readability.readers_age(style, settings.age)) is None:
            return texts, []
        names, simpler = tuple(who.name for who in story.characters), list(texts)
        rewrites = settings.rewrites == "always" or (settings.rewrites != "never" and readability.named_age(style))
        for place in readability.too_hard(texts, names, age) if rewrites else ():
            if readability.reading_age(simpler, names) > age:
                request = Simplify(text=texts[place], names=names, age=age, seed=self.seed("simplify"))
                simpler[place] = (await self.call(SIMPLIFY, request)).text
        rewritten = [f"Rewrote pages whose reading age was {readability.reading_age(texts, names):g}."]
        return simpler, [*rewritten * (simpler != texts), readability.verdict(simpler, names, age)]

    async def _panels(self, story: Story, pages: dict[str, writing.Page]) -> tuple[list[Panel], list[str]]:
        """A page is drawn from its first words, which may say more than its caption."""
        texts, notes = await self._readable(story, [page.text for page in pages.values()])
        return [
            Panel(id=one, text=await self._caption(story, text), picture=page.text, location=page.place)
            for (one, page), text in zip(pages.items(), texts, strict=True)
        ], notes

    async def _invent(self, story: Story) -> None:
        known = {who.name: who.category for who in story.characters}
        request = WritePremise(
            idea=await self._idea(story), names=tuple(story.brief.references), known=known, seed=self.seed("premise")
        )
        premise = await self.call(WRITE_PREMISE, request)
        cast = {who.id: who for who in story.characters}
        for role in premise.cast:
            if all(role.name.casefold() != who.name.casefold() for who in cast.values()):
                character = Character(id=new_id(role.name, [*cast, *story.sheets]), **role.model_dump())
                cast[character.id] = character
        title = await self._caption(story, premise.title)
        story = story.but(title=title, problem=premise.problem, ending=premise.ending, characters=tuple(cast.values()))
        names = ", ".join(f"{who.name} the {who.category}" for who in cast.values())
        self.decide(story, f'"{title}", with {names}. Problem: {premise.problem}. Ending: {premise.ending}')

    async def _write(self, story: Story) -> None:
        brief, written = story.brief, len(story.panels)
        request = writing.WritePages(
            outline=_outline(story, await self._idea(story)),
            so_far=_pages(story),
            total=brief.panels,
            seed=self.seed("pages", written),
        )
        pages = dict(enumerate((await self.call(WRITE_PAGES, request)).pages, written + 1))
        panels, notes = await self._panels(story, {f"p{n}": page for n, page in pages.items()})
        story = story.but(panels=(*story.panels, *panels), planned=written + len(panels) >= brief.panels)
        lines = [f"Page {n} ({p.location}): {p.text}" for n, p in zip(pages, panels, strict=True)]
        self.decide(story, "\n".join([*lines, *notes]))

    async def _revise(self, story: Story) -> None:
        revision, *later = story.revisions
        batch, rest = revision.panels[: writing.PAGES_AT_ONCE], revision.panels[writing.PAGES_AT_ONCE :]
        request = writing.RevisePages(
            outline=_outline(story, await self._idea(story)),
            pages=_pages(story),
            earlier=story.conversation,
            feedback=revision.feedback,
            numbers=tuple(map(story.number, batch)),
            seed=self.seed("revise", len(story.conversation), batch),
        )
        pages = dict(zip(batch, (await self.call(REVISE_PAGES, request)).pages, strict=True))
        panels, notes = await self._panels(story, pages)
        for new, old in zip(panels, map(story.panel, batch), strict=True):
            story = story.with_panels(new.but(script=_numbers(old), source=old.source))
        if rest:
            story = story.but(revisions=(revision.but(panels=rest), *later))
        else:
            story = story.but(
                revisions=tuple(later), conversation=story.conversation + (revision.feedback,) * revision.lasting
            )
        lines = [f"Page {story.number(one)} is now: {story.panel(one).text}" for one in pages]
        self.decide(story, "\n".join([*lines, *notes]))
