from panelwright.agents.base import Agent
from panelwright.agents.directions import direct
from panelwright.agents.splitter import members
from panelwright.agents.turns import Assignment
from panelwright.changes import Change, Undo
from panelwright.errors import Mistake
from panelwright.memory.graph import sheets_of
from panelwright.memory.panels import Panel
from panelwright.memory.records import Feedback
from panelwright.memory.story import Story
from panelwright.tools.catalogue import UNDERSTAND
from panelwright.tools.language.feedback import Page, Understand
from panelwright.tools.language.mentions import Member


def _page(story: Story, panel: Panel) -> Page:
    sheets = [story.sheets[sheet] for sheet in sheets_of(panel)]
    return Page(
        text=panel.text,
        scene=story.scenes.index(story.scene(panel.scene)) + 1,
        shows=tuple(sheet.subject for sheet in sheets if sheet.kind != "scene"),
        takes=len(panel.takes),
    )


class ConsistencyDirector(Agent):
    """Runs audit and repair until it may stop, and turns the user's feedback into work for the others."""

    role = "consistency_director"

    async def work(self, assignment: Assignment) -> None:
        if assignment.task == "verdict":
            self._judge(self.story)
            return
        feedback = self.store.unread()[0]
        try:
            self._act(feedback, feedback.changes or await self._understand(self.story, feedback.text))
        except Mistake as doubt:
            self.ask(feedback, f'"{feedback.text}": {doubt} Nothing was changed.')

    def _judge(self, story: Story) -> None:
        settings, loop = self.profile.loop, story.loop
        faulty = [panel for panel in story.panels if loop.findings(panel)]
        if settings.stop == "index" and (story.dino_index or 0) >= settings.index_threshold:
            reason = f"the index has reached {settings.index_threshold:g}"
        elif not faulty:
            elsewhere = any(panel.findings for panel in story.panels)
            reason = "the open findings are locked, or apart from your change" if elsewhere else "no finding is open"
        elif loop.round >= settings.rounds:
            reason = f"the limit of {settings.rounds} rounds is reached"
        else:
            loop = loop.but(round=loop.round + 1, to_repair=tuple(panel.id for panel in faulty))
            self.decide(story.but(loop=loop), f"Round {loop.round}: repair {story.where(faulty)}.")
            return
        self.decide(story.but(loop=loop.but(closed=True)), f"Finished: {reason}.")

    async def _understand(self, story: Story, text: str) -> tuple[Change, ...]:
        pages = tuple(_page(story, panel) for panel in story.panels)
        props = [prop for prop in story.props() if any(prop in page.shows for page in pages)]
        # What someone wears in only some panels is theirs too.
        looks = {who.id: look for who in story.characters if (look := story.sheets[story.main(who.id)].look)}
        for panel in story.panels:
            for appearance in panel.appearances:
                if appearance.subject in looks and (worn := story.sheets[appearance.sheet].look):
                    look = looks[appearance.subject]
                    extra = tuple(trait for trait in worn.traits if not look.trait(trait.part))
                    looks[appearance.subject] = look.but(traits=look.traits + extra)
        request = Understand(
            text=text,
            cast=members(story),
            props=tuple(Member(id=prop, name=story.noun(prop), category=story.noun(prop)) for prop in props),
            looks=looks,
            scenes=tuple(scene.description for scene in story.scenes),
            pages=pages,
            asked=self.store.last_question(),
            seed=self.seed("feedback"),
        )
        understood = await self.call(UNDERSTAND, request)
        if understood.question:
            raise Mistake(understood.question)
        return understood.changes

    def _act(self, feedback: Feedback, changes: tuple[Change, ...]) -> None:
        if changes == (Undo(),):
            self.tell(f"Undid: {self.store.undo(feedback)}")
        else:
            story, account = direct(self.story, changes)
            self.decide(story, f'Understood "{feedback.text}" as: {account}.', answers=feedback)
