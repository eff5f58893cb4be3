"""What the eight agents share, and the only place besides the orchestrator that knows AutoGen."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import BaseChatMessage, StructuredMessage
from autogen_core import CancellationToken
from autogen_core.tools import FunctionTool

from panelwright.agents.executor import Executor
from panelwright.agents.turns import AgentName, Assignment
from panelwright.configs.profile import Stage
from panelwright.errors import Flagged
from panelwright.memory.records import Entry, Feedback, Origin
from panelwright.memory.story import Story
from panelwright.tools.catalogue import Request, Result, Tool
from panelwright.values import File, Value, derive_seed, files_in


class Report(Value):
    """An agent's answer to an assignment. What it made is in the store."""

    ids: tuple[str, ...]
    decisions: tuple[Entry, ...]


class _Rehearsed(Exception):
    """Ends a rehearsal, before it can change anything."""


def _measured(story: Story) -> bool:
    return bool(story.panels) and all(panel.audit for panel in story.panels) and not story.loop.to_repair


def _effect(before: Story, after: Story) -> dict[str, Any]:
    """Which panels a decision changed, and the indices if it ended an audit or a round of repairs."""
    earlier = {panel.id: panel for panel in before.panels}
    changed = [panel for panel in after.panels if panel != earlier.get(panel.id)]
    effect: dict[str, Any] = {"panels": [panel.id for panel in changed]} if changed else {}
    if _measured(after) and not _measured(before):
        effect["consistency"] = {"round": after.loop.round, "dino_index": after.dino_index, "on_model": after.on_model}
    return effect


def _reply_to(feedback: Feedback | None) -> dict[str, Any]:
    return {"asked": feedback.text, "exact": feedback.changes is not None} if feedback else {}


def _reseeded(request: Any, attempt: int) -> Any:
    """A request, as plain data, with another seed wherever it has one."""
    if isinstance(request, dict):
        seeds = {"seed": derive_seed(request["seed"], attempt)} if isinstance(request.get("seed"), int) else {}
        return {name: _reseeded(value, attempt) for name, value in request.items()} | seeds
    return [_reseeded(one, attempt) for one in request] if isinstance(request, list | tuple) else request


class Agent(BaseChatAgent):
    role: ClassVar[AgentName]

    def __init__(self, executor: Executor) -> None:
        super().__init__(self.role, self.__doc__ or "")
        self.executor, self.store, self.profile = executor, executor.store, executor.profile
        self.failure: Exception | None = None
        """AutoGen would flatten an exception into text, so it waits here for the orchestrator."""
        self._functions: dict[tuple[Tool[Any, Any], Stage], FunctionTool] = {}
        self._redrawn: dict[File, int] = {}
        """The attempt that each picture of this turn took, where the screen turned the first down."""
        self._decisions: list[Entry] = []
        self._rehearsing = False

    async def work(self, assignment: Assignment) -> None:
        raise NotImplementedError

    async def rehearse(self, assignment: Assignment) -> None:
        """Works a later assignment as far as its first tool call, and starts that call. Nothing is written."""
        self._rehearsing = True
        try:
            with suppress(_Rehearsed):
                await self.work(assignment)
        finally:
            self._rehearsing = False

    @property
    def produced_message_types(self) -> Sequence[type[BaseChatMessage]]:
        return [StructuredMessage[Report]]

    async def on_messages(self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken) -> Response:
        message = messages[-1]
        assert isinstance(message, StructuredMessage)
        assignment: Assignment = message.content
        self._assignment, self._decisions, self._redrawn = assignment, [], {}
        self.store.record(
            Entry(
                agent=self.role,
                kind="assignment",
                text=assignment.task,
                inputs={"ids": [*filter(None, [assignment.sheet]), *assignment.ids]},
            )
        )
        try:
            await self.work(assignment)
        except Exception as error:
            self.failure = error
        report = Report(ids=assignment.ids, decisions=tuple(self._decisions))
        return Response(chat_message=StructuredMessage[Report](source=self.name, content=report))

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        """Agents keep no state of their own."""

    def _function_tool(self, tool: Tool[Request, Result], stage: Stage) -> FunctionTool:
        async def call(request: Request) -> Any:
            result, seconds = await self.executor.run(tool, request, stage)
            entry = Entry(
                agent=self.role,
                kind="call",
                text=tool.name,
                inputs=request.model_dump(mode="json"),
                result=result.model_dump(mode="json"),
                seconds=round(seconds or 0, 2),
                reused=seconds is None,
                pictures=tuple(name for name in files_in(result) if name.endswith(".png")),
            )
            self.store.record(entry)
            return result

        call.__annotations__["request"] = tool.request
        return FunctionTool(call, tool.purpose, tool.name)

    async def call(self, tool: Tool[Request, Result], request: Request, stage: Stage = "drawing") -> Result:
        """What the screen flags is drawn again with other seeds, a few times."""
        if self._rehearsing:
            self.executor.start(tool, request, stage)
            raise _Rehearsed
        if (tool, stage) not in self._functions:
            self._functions[tool, stage] = self._function_tool(tool, stage)
        asked, tries = request.model_dump(), self.profile.screening.tries
        for attempt in range(tries):
            arguments = {"request": _reseeded(asked, attempt) if attempt else asked}
            try:
                result: Result = await self._functions[tool, stage].run_json(arguments, CancellationToken())
            except Flagged:
                self.decide(self.story, f"Threw away try {attempt + 1} of {tries}: flagged as sexual content.")
                continue
            self._redrawn |= dict.fromkeys(files_in(result), attempt) if attempt else {}
            return result
        story, turn = self.story, self._assignment
        what = story.where(map(story.panel, turn.ids)) if turn.ids else story.name(story.sheets[turn.sheet].subject)
        raise Flagged(
            f"The screen for sexual content flagged all {tries} tries at {what}, and none was kept. Change the words, "
            "or ask for another drawing, with: panelwright feedback"
        )

    @property
    def story(self) -> Story:
        return self.store.story

    def seed(self, *parts: object) -> int:
        return derive_seed(self.story.brief.seed, self.role, *parts)

    def decide(self, story: Story, text: str, *, answers: Feedback | None = None) -> None:
        """Commits the story together with the reason for it."""
        if self._rehearsing:
            raise _Rehearsed
        before = set(files_in(self.story))
        pictures = tuple(name for name in files_in(story) if name.endswith(".png") and name not in before)
        result = _effect(self.story, story) | _reply_to(answers)
        entry = Entry(agent=self.role, kind="decision", text=text, result=result or None, pictures=pictures)
        self._decisions.append(entry)
        if story == self.story:
            self.store.record(entry, answers=answers)
        else:
            self.store.commit(story, entry, undoable=answers.text if answers else None, answers=answers)

    def ask(self, feedback: Feedback, question: str) -> None:
        entry = Entry(
            agent=self.role, kind="question", text=question, inputs={"text": feedback.text}, result=_reply_to(feedback)
        )
        self._decisions.append(entry)
        self.store.record(entry, answers=feedback)

    def tell(self, text: str) -> None:
        """Reports what the store has recorded already."""
        self._decisions.append(Entry(agent=self.role, kind="decision", text=text))

    def trace(
        self,
        file: File,
        parent: File | None,
        prompt: str,
        seed: int,
        stage: Stage = "drawing",
        model: str | None = None,
    ) -> None:
        """An edit that changed nothing has made no picture."""
        if file != parent:
            model = model or self.profile.at(stage).diffusion.model
            seed = derive_seed(seed, self._redrawn[file]) if file in self._redrawn else seed
            self.store.trace(Origin(file=file, parent=parent, agent=self.role, prompt=prompt, seed=seed, model=model))
