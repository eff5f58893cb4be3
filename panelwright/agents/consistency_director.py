from panelwright.agents import changes
from panelwright.agents.base import Agent
from panelwright.agents.splitter import members
from panelwright.agents.turns import Assignment
from panelwright.memory.story import Loop, Story
from panelwright.tools.catalogue import UNDERSTAND
from panelwright.tools.language.feedback import Page, Understand


class ConsistencyDirector(Agent):
    """Runs audit and repair until it may stop, and turns the user's feedback into work for the others."""

    role = "consistency_director"
    tools = (UNDERSTAND,)

    async def work(self, assignment: Assignment) -> None:
        if assignment.task == "feedback":
            await self._direct(self.story)
        else:
            self._judge(self.story)

    def _judge(self, story: Story) -> None:
        settings, loop = self.profile.loop, story.loop
        faulty = tuple(panel.id for panel in story.panels if panel.findings and not panel.locked)
        if settings.stop == "index" and (story.dino_index or 0) >= settings.index_threshold:
            reason = f"the index has reached {settings.index_threshold:g}"
        elif not faulty:
            reason = (
                "the open findings are in locked panels"
                if any(p.findings for p in story.panels)
                else "no finding is open"
            )
        elif loop.round >= settings.rounds:
            reason = f"the limit of {settings.rounds} rounds is reached"
        else:
            numbers = ", ".join(str(story.number(one)) for one in faulty)
            self.decide(
                story.but(loop=Loop(round=loop.round + 1, to_repair=faulty)),
                f"Round {loop.round + 1}: repair panels {numbers}.",
            )
            return
        self.decide(story.but(loop=loop.but(closed=True)), f"Finished: {reason}.")

    async def _direct(self, story: Story) -> None:
        feedback = self.store.unread()[0]
        request = Understand(
            text=feedback.text,
            cast=members(story),
            looks={sheet.id: sheet.look for sheet in story.sheets.values() if sheet.look},
            scenes=tuple(scene.description for scene in story.scenes),
            pages=tuple(Page(text=p.text, scene=1, shows=tuple(story.cast_of(p))) for p in story.panels),
        )
        understood = await self.call(UNDERSTAND, request)
        if understood.question:
            self.decide(
                story,
                f'"{feedback.text}": {understood.question} Nothing was changed.',
                kind="question",
                answers=feedback,
            )
            return
        told = []
        for change in understood.changes:
            story, account = changes.apply(story, change)
            told.append(account)
        if story != self.story:
            story = story.but(loop=Loop())
        self.decide(story, f'Understood "{feedback.text}" as: {"; ".join(told)}.', answers=feedback)
