"""The AutoGen team: whose turn it is, feedback between turns, and stopping."""

import threading
from collections.abc import Callable, Sequence
from itertools import islice

from autogen_agentchat.messages import BaseAgentEvent, BaseChatMessage, StructuredMessage
from autogen_agentchat.teams import SelectorGroupChat
from autogen_ext.models.replay import ReplayChatCompletionClient

from panelwright.agents.auditor import Auditor
from panelwright.agents.base import Report
from panelwright.agents.concept_trainer import ConceptTrainer
from panelwright.agents.consistency_director import ConsistencyDirector
from panelwright.agents.executor import Executor
from panelwright.agents.grid_editor import GridEditor
from panelwright.agents.merge_renderer import MergeRenderer
from panelwright.agents.repairer import Repairer
from panelwright.agents.splitter import Splitter
from panelwright.agents.story_planner import StoryPlanner
from panelwright.agents.turns import Assignment, Task, agenda, writing
from panelwright.errors import Cancelled
from panelwright.memory.records import Entry
from panelwright.memory.store import Store
from panelwright.memory.story import Gate
from panelwright.progress import Forecast, Progress
from panelwright.tools.calls import Workers
from panelwright.tools.catalogue import REACH_SERVER
from panelwright.tools.requests import Nothing

AGENTS = StoryPlanner, Splitter, ConceptTrainer, MergeRenderer, GridEditor, Auditor, Repairer, ConsistencyDirector
WRITERS = StoryPlanner.role, Splitter.role
PAINTERS = ConceptTrainer.role, MergeRenderer.role, GridEditor.role, Repairer.role
APART: tuple[Task, ...] = "sheet", "learn", "draw", "compose", "repaint"
"""Turns of one such task need nothing from each other, so their calls can run side by side."""
FEEDBACK = Assignment(agent=ConsistencyDirector.role, task="feedback")


def _addressee(messages: Sequence[BaseAgentEvent | BaseChatMessage]) -> str:
    message = messages[-1]
    assert isinstance(message, StructuredMessage)
    return str(message.content.agent)


class Orchestrator:
    """Runs one project, whose lock the caller holds. The store is the only state: the team forgets each turn."""

    def __init__(
        self, store: Store, workers: Workers, stop: threading.Event, report: Callable[[Progress], None]
    ) -> None:
        self._store, self._report = store, report
        self._executor = Executor(store, store.story.brief.setup.profile(), workers, stop)
        self._forecast = Forecast(self._executor.profile)
        self._agents = {agent.role: agent(self._executor) for agent in AGENTS}
        self._team = SelectorGroupChat(
            list(self._agents.values()),
            # The team demands a model, but the selector always answers first.
            ReplayChatCompletionClient([]),
            selector_func=_addressee,
            allow_repeated_speaker=True,
            max_turns=1,
            custom_message_types=[StructuredMessage[Assignment], StructuredMessage[Report]],
        )

    async def run(self) -> None:
        """Takes turns until the story is done or waits for the user."""
        self._store.set_status("running")
        try:
            while isinstance(turn := await self._next(), Assignment):
                await self._look_ahead(turn)
                await self._take(turn)
        except Cancelled:
            await self._executor.close(finish=True)
            self._store.set_status("cancelled")
            raise
        except Exception as error:
            self._store.record(Entry(agent="orchestrator", kind="failure", text=str(error)))
            self._store.set_status("failed")
            raise
        finally:
            await self._executor.close()
        self._store.set_status("waiting" if turn else "done")

    async def listen(self) -> None:
        """Takes in the feedback, and leaves the work that follows from it for a later run."""
        while self._can_listen():
            await self._take(FEEDBACK)

    def _can_listen(self) -> bool:
        """Feedback speaks of the cast, the scenes and the panels, so it waits until they exist."""
        return bool(self._store.unread()) and not any(writing(self._store.story))

    async def _next(self) -> Assignment | Gate | None:
        executor = self._executor
        executor.check()
        turn = next(agenda(self._store.story, executor.profile, executor.weights), None)
        agent = turn.agent if isinstance(turn, Assignment) else None
        if self._can_listen():
            return FEEDBACK
        story = self._store.story
        will_draw = not story.planned or not all(panel.image for panel in story.panels)
        paints = isinstance(turn, Assignment) and agent in PAINTERS and turn.task != "enlarge"
        if not executor.weights and (paints or (agent and will_draw)):
            executor.on_call = lambda purpose: self._report(Progress("orchestrator", purpose, 0))
            if executor.profile.language.url and agent in WRITERS:
                await executor.run(REACH_SERVER, Nothing())
            await executor.load()
            return await self._next()
        return turn

    async def _look_ahead(self, turn: Assignment) -> None:
        """Gives spare workers the calls of the next turns. Turns still commit in order, so the story is the same."""
        story, executor = self._store.story, self._executor
        if turn.task not in APART or executor.workers.width == 1:
            return
        turns = (one for one in agenda(story, executor.profile, executor.weights) if isinstance(one, Assignment))
        for later in islice((one for one in turns if one.task == turn.task), 1, executor.workers.width):
            # A sheet that is made from another has to wait for it.
            if later.task != "sheet" or not story.sheets[later.sheet].base:
                await self._agents[later.agent].rehearse(later)

    async def _take(self, turn: Assignment) -> None:
        self._forecast.begin(self._store.story, turn)
        self._executor.on_call = lambda purpose: self._report(
            Progress(turn.agent, purpose, self._forecast.seconds_left(), panels=turn.ids, sheet=turn.sheet)
        )
        result = await self._team.run(task=StructuredMessage[Assignment](source="orchestrator", content=turn))
        await self._team.reset()
        if failure := self._agents[turn.agent].failure:
            raise failure
        self._forecast.end(self._store.story)
        reply = result.messages[-1]
        assert isinstance(reply, StructuredMessage)
        for entry in reply.content.decisions:
            self._report(Progress(turn.agent, entry.text, self._forecast.seconds_left(), entry.kind))
