from panelwright.agents.base import Agent
from panelwright.agents.briefing import Briefing, method_of
from panelwright.agents.hands import hand
from panelwright.agents.prompts import STYLE_MARK
from panelwright.agents.turns import Assignment
from panelwright.memory.sheets import Concept, Sheet
from panelwright.memory.story import Story
from panelwright.tools.catalogue import LEARN_CONCEPT, SURVEY
from panelwright.tools.requests import LearnConcept, Shown, Survey


class ConceptTrainer(Agent):
    """Makes a sheet for each character, recurring prop and place, and learns each as a concept of its own."""

    role = "concept_trainer"

    async def work(self, assignment: Assignment) -> None:
        story = self.story
        if assignment.task == "survey":
            await self._survey(story)
        elif assignment.task == "learn style":
            await self._learn_style(story)
        elif assignment.task == "learn":
            await self._learn(story, story.sheets[assignment.sheet])
        else:
            await self._make(story, story.sheets[assignment.sheet])

    async def _make(self, story: Story, sheet: Sheet) -> None:
        drawing, old = hand(self), story.sheets[sheet.base.sheet] if sheet.base else None
        what = f"the {'plate' if sheet.kind == 'scene' else 'sheet'} for {story.name(sheet.subject)}"
        # Every look of one character starts from the same noise, which keeps what the words leave open.
        # A place's id is only its number, which would put the same cloud in every story's sky.
        seed = self.seed(
            sheet.description if sheet.kind == "scene" else sheet.subject, *[sheet.take] * bool(sheet.take)
        )
        traits = sheet.base.traits if sheet.base else ()
        removal = sheet.supplied and traits and sheet.look == (old and old.look)
        if old and not removal and drawing.alike(old, sheet):
            kept = sheet.but(picture=old.picture, concept=old.concept)
            self.decide(story.with_sheets(kept), f"The image model cannot draw that, so {what} stays.")
            return
        picture = await drawing.edit_sheet(sheet, old, traits, seed) if old else None
        # An edit that did not take leaves a sheet that its own words can still draw.
        if picture is None or (old and picture == old.picture and not sheet.supplied):
            picture, old = await drawing.draw_sheet(sheet, seed), None
        self.decide(story.with_sheets(sheet.but(picture=picture)), f"{'Edited' if old else 'Drew'} {what}.")

    async def _learn(self, story: Story, sheet: Sheet) -> None:
        prompts, method = Briefing(story, self.profile).prompts, method_of(sheet, self.profile)
        request = LearnConcept(
            pictures=(sheet.picture or "", *sheet.more_pictures),
            kind=sheet.kind,
            method=method,
            text=prompts.to_learn(sheet),
            mark=sheet.mark,
            word=sheet.words.label,
            described=prompts.describes(sheet),
            seed=self.seed(sheet.id),
        )
        concept = Concept(file=(await self.call(LEARN_CONCEPT, request)).file, weights=self.executor.weights)
        self.decide(story.with_sheets(sheet.but(concept=concept)), f"Learned {sheet.mark} by the method: {method}.")

    async def _learn_style(self, story: Story) -> None:
        request = LearnConcept(
            pictures=(story.brief.style_picture or "",),
            kind="style",
            method=self.profile.concepts.method_for(own=False),
            text=STYLE_MARK,
            mark=STYLE_MARK,
            word=story.style.text if story.style else story.brief.style,
            described=False,
            seed=self.seed("style"),
        )
        concept = Concept(file=(await self.call(LEARN_CONCEPT, request)).file, weights=self.executor.weights)
        self.decide(story.but(style_concept=concept), "Learned the style of your picture.")

    async def _survey(self, story: Story) -> None:
        briefing = Briefing(story, self.profile)
        shown = [Shown(picture=p.image or "", cast=briefing.cast(p), scene=p.scene or "") for p in story.panels]
        found = await self.call(SURVEY, Survey(panels=tuple(shown)))
        sheets = [s.but(picture=s.picture or found.sheets.get(s.subject)) for s in story.sheets.values()]
        story = story.with_sheets(*sheets).but(to_survey=False)
        for panel, boxes in zip(story.panels, found.boxes, strict=True):
            # The page's words are only a guess at which props a picture shows.
            cast = [
                a.but(box=boxes.get(a.subject), holding=None)
                for a in panel.appearances
                if a.subject in boxes or story.character(a.subject)
            ]
            story = story.with_panels(panel.but(cast=tuple(sorted(cast, key=lambda a: a.box.left if a.box else 1))))
        self.decide(
            story, "\n".join(["Took each sheet from the look that most of your pictures agree on.", *found.notes])
        )
