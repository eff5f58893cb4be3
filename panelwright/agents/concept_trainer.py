from panelwright.agents.base import Agent
from panelwright.agents.prompts import Prompts
from panelwright.agents.turns import Assignment
from panelwright.memory.story import Concept, Sheet, Story
from panelwright.tools.catalogue import DRAW_SHEET, LEARN_CONCEPT
from panelwright.tools.requests import DrawSheet, LearnConcept


class ConceptTrainer(Agent):
    """Draws a sheet for each character, recurring prop and place, and learns each as a concept of its own."""

    role = "concept_trainer"
    tools = (DRAW_SHEET, LEARN_CONCEPT)

    async def work(self, assignment: Assignment) -> None:
        story = self.story
        sheet = story.sheets[assignment.ids[0]]
        word = sheet.wording.label if sheet.wording else ""
        label = None if sheet.kind == "scene" else word
        if assignment.task == "sheet":
            await self._draw(story, sheet, label)
        else:
            await self._learn(story, sheet, word, label)

    async def _draw(self, story: Story, sheet: Sheet, label: str | None) -> None:
        prompts, side = Prompts(story, self.profile), self.profile.diffusion.size
        # Every look of one character starts from the same noise, which keeps what the words leave open.
        request = DrawSheet(
            prompt=prompts.to_draw(sheet),
            label=label,
            size=(side, side) if label else prompts.size,
            seed=self.seed(sheet.subject),
        )
        picture = (await self.call(DRAW_SHEET, request)).file
        self.trace(picture, None, request.prompt.text, request.seed)
        self.decide(
            story.with_sheets(sheet.but(picture=picture)),
            f"Drew the {'sheet' if label else 'plate'} for {story.name(sheet.subject)}.",
        )

    async def _learn(self, story: Story, sheet: Sheet, word: str, label: str | None) -> None:
        request = LearnConcept(
            pictures=(sheet.picture or "",),
            kind=sheet.kind,
            method="lora",
            text=Prompts(story, self.profile).to_learn(sheet),
            mark=sheet.mark,
            word=word,
            described=self.profile.concepts.spell_out_looks and not sheet.supplied,
            seed=self.seed(sheet.id),
        )
        learned = await self.call(LEARN_CONCEPT, request)
        concept = Concept(file=learned.file, weights=self.executor.weights)
        self.decide(story.with_sheets(sheet.but(concept=concept)), f"Learned a token and a LoRA for {sheet.mark}.")
