from panelwright.agents.base import Agent
from panelwright.agents.briefing import Briefing, reach
from panelwright.agents.prompts import STYLE_MARK
from panelwright.agents.turns import Assignment
from panelwright.memory.sheets import Base, Concept, Sheet
from panelwright.memory.story import Story
from panelwright.tools.briefs import Behind
from panelwright.tools.catalogue import DRAW_SHEET, EDIT_IN_GRIDS, LEARN_CONCEPT, REPAINT, SURVEY
from panelwright.tools.requests import Canvas, DrawSheet, Frame, GridEdit, LearnConcept, Repaint, Shown, Survey
from panelwright.values import File


class ConceptTrainer(Agent):
    """Makes a sheet for each character, recurring prop and place, and learns each as a concept of its own."""

    role = "concept_trainer"
    tools = (DRAW_SHEET, EDIT_IN_GRIDS, LEARN_CONCEPT, REPAINT, SURVEY)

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
        briefing, old = Briefing(story, self.profile), story.sheets[sheet.base.sheet] if sheet.base else None
        what = f"the {'plate' if sheet.kind == 'scene' else 'sheet'} for {story.name(sheet.subject)}"
        # Every look of one character starts from the same noise, which keeps what the words leave open.
        prompt, seed = briefing.prompts.to_draw(sheet), self.seed(sheet.subject, *[sheet.take] * bool(sheet.take))
        removal = sheet.supplied and sheet.base and sheet.base.traits and sheet.look == (old and old.look)
        if old and not removal and briefing.prompts.to_draw(old.but(concept=None)) == prompt:
            kept = sheet.but(picture=old.picture, concept=old.concept)
            self.decide(story.with_sheets(kept), f"The image model cannot draw that, so {what} stays.")
            return
        picture = await self._edit(briefing, sheet, sheet.base, seed) if sheet.base else None
        # An edit that did not take leaves a sheet that its own words can still draw.
        if picture is None or (old and picture == old.picture and not sheet.supplied):
            side, label = self.profile.diffusion.size, None if sheet.kind == "scene" else sheet.words.label
            request = DrawSheet(prompt=prompt, label=label, size=(side, side) if label else briefing.size, seed=seed)
            picture, old = (await self.call(DRAW_SHEET, request)).file, None
        self.trace(picture, old.picture if old else None, prompt.text, seed)
        self.decide(story.with_sheets(sheet.but(picture=picture)), f"{'Edited' if old else 'Drew'} {what}.")

    async def _edit(self, briefing: Briefing, sheet: Sheet, base: Base, seed: int) -> File:
        old, prompts, settings = self.story.sheets[base.sheet], briefing.prompts, self.profile.grid
        if not base.traits:
            prompt = prompts.to_draw(sheet if prompts.describes(sheet) else sheet.but(concept=old.concept))
            canvas = Canvas(picture=old.picture or "", prompt=prompt, seed=seed)
            return (await self.call(REPAINT, Repaint(canvases=(canvas,)))).panels[0].file
        frame = Frame(
            picture=old.picture or "", cast=(briefing.sheet_target(old),), subject=old.subject, behind=Behind()
        )
        request = GridEdit(
            frames=(frame,),
            prompt=prompts.to_draw(sheet),
            label=sheet.words.label,
            reach=reach(base.traits, sheet, old),
            strength=settings.edit_strength,
            control_scale=settings.control_scale,
            seed=seed,
        )
        return (await self.call(EDIT_IN_GRIDS, request)).panels[0].file

    async def _learn(self, story: Story, sheet: Sheet) -> None:
        prompts, method = Briefing(story, self.profile).prompts, sheet.method or self.profile.concepts.method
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
            method=self.profile.concepts.method,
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
