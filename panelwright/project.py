"""The operations on a project, shared by the command line, the service and Python callers."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from panelwright import revising
from panelwright.agents.directions import direct
from panelwright.agents.turns import agenda, writing
from panelwright.brief import Options, begin, check_text, with_cap, with_language
from panelwright.changes import Change, Undo
from panelwright.configs.profile import read_setup
from panelwright.configs.trust import require_trust, trust
from panelwright.errors import Busy, Mistake
from panelwright.formats import exports
from panelwright.formats.audit_page import audit_page
from panelwright.intake import Intake
from panelwright.memory.records import Entry
from panelwright.memory.spending import Account
from panelwright.memory.store import Files, Store, write_atomically
from panelwright.memory.story import Loop, Status, Story
from panelwright.memory.versions import Version, fork, versions
from panelwright.memory.view import storyboard
from panelwright.progress import Progress
from panelwright.promoting import promoted
from panelwright.tools.calls import InProcess, Workers
from panelwright.tools.models import Models
from panelwright.values import files_in

if TYPE_CHECKING:
    from panelwright.orchestrator import Orchestrator

CONTACT_SHEET = "contact-sheet.png"
AUDIT_PAGE = "audit.html"


class Project:
    def __init__(self, folder: str | Path, models: Models | None = None) -> None:
        """Opens a project. Several can share `models`, which then stay loaded between them."""
        self.folder = Path(folder)
        self.store = Store(self.folder)
        self.on_progress: Callable[[Progress], None] = lambda progress: None
        self._models = models or Models(self.story.brief.setup.profile().memory_gb)
        self.workers: Workers = InProcess(self._models)
        self._stop = threading.Event()

    @classmethod
    def create(
        cls,
        folder: str | Path,
        idea: str | None = None,
        *,
        plan: str | Path | None = None,
        models: Models | None = None,
        **options: Any,
    ) -> Self:
        """Makes a project from an idea or a plan, with the fields of `Options`. Nothing is drawn until `run`."""
        Store.check_vacant(Path(folder))
        with Intake() as intake:
            story, notes = begin(idea, None if plan is None else Path(plan), Options(**options), intake)
            return cls._found(Path(folder), story, intake.files(), notes, models)

    @classmethod
    def _found(cls, folder: Path, story: Story, files: Files, notes: list[str], models: Models | None) -> Self:
        """Whoever chose the profile has agreed to its spending cap."""
        Store.create(folder, story, files, [Entry(agent="orchestrator", kind="decision", text=note) for note in notes])
        project = cls(folder, models)
        if account := project.account:
            account.allow(story.brief.setup.profile().hosted.cap)
        return project

    @property
    def story(self) -> Story:
        return self.store.story

    @property
    def status(self) -> Status:
        return self.store.status

    @property
    def account(self) -> Account | None:
        """What it has `spent` and its `cap`, in dollars. None if it pays for nothing."""
        brief = self.story.brief
        return Account(self.folder, brief) if brief.setup.profile().paid_models else None

    def storyboard(self) -> dict[str, Any]:
        return storyboard(self.story, self.status)

    def transcript(self) -> list[Entry]:
        return self.store.transcript()

    def stop(self) -> None:
        """Makes a run in another thread raise `Cancelled` at its next step."""
        self._stop.set()

    def run(self) -> None:
        """Works until the story is done or waits for review."""
        self._run(lambda: None)

    def resume(self, llm: str | None = None, llm_url: str | None = None, spend: float | None = None) -> None:
        """Goes on after a stop, a failure or a wait for review, perhaps with another language model or spending cap."""

        def prepare() -> None:
            if spend is not None:
                self._allow(spend)
            story = self.story
            setup = with_language(story.brief.setup, llm, llm_url)
            if llm_url:
                trust(llm_url)
            if setup != story.brief.setup:
                self._commit(story.but(brief=story.brief.but(setup=setup)), "Changed the language model.")
            if self.status == "waiting" and story.gates:
                # First, or after a kill the next resume would approve a review that nobody has seen.
                self.store.set_status("running")
                self._commit(self.story.but(gates=story.gates[1:]), f"Approved the {story.gates[0]}.")

        self._run(prepare)

    def feedback(self, text: str) -> bool:
        """Acts on feedback. If another process is running the story, leaves it for that one and returns False."""
        self.post_feedback(text)
        return self._run_unless_busy()

    def edit(self, *changes: Change) -> bool:
        """Makes these changes as one step, which `undo` takes back. Returns False where `feedback` would."""
        self.post_changes(*changes)
        return self._run_unless_busy()

    def post_feedback(self, text: str) -> None:
        """Leaves feedback for whoever runs the story next, or is running it now."""
        self.store.post(check_text(text, "feedback"))

    def post_changes(self, *changes: Change) -> None:
        if not changes:
            raise Mistake("Give at least one change.")
        with Intake() as intake:
            taken = [intake.change(change, self.story, self.store.read) for change in changes]
            # What can be refused now is, before anything is written.
            if changes != (Undo(),) and not any(writing(self.story)) and not self.store.unread():
                direct(self.story, taken)
            self.store.keep(intake.files())
        self.store.post("; ".join(map(str, changes)), taken)

    def listen(self) -> None:
        """Takes in what has been posted, and draws nothing."""
        with self.store.writing():
            self._orchestrate(lambda orchestrator: orchestrator.listen())
            self._settle()

    def reopen(self, *, repair: bool) -> None:
        """Has the next run audit every panel again, and perhaps repair them."""
        with self.store.writing():
            self._reopen(repair)

    def versions(self) -> list[Version]:
        """The story as it stood after each change, oldest first."""
        return versions(self.store)

    def fork(self, folder: str | Path, version: int | None = None) -> Self:
        """Copies a version, by default the present one, into a new project."""
        fork(self.store, Path(folder), version)
        forked = type(self)(folder, self._models)
        if self.account and forked.account:
            forked.account.inherit(self.account)
        with forked.store.writing():
            forked._settle()
        return forked

    def promote(
        self,
        folder: str | Path,
        profile: str,
        *,
        style: str | None = None,
        llm: str | None = None,
        llm_url: str | None = None,
        spend: float | None = None,
        review: bool = False,
    ) -> Self:
        """Makes a project with this one's plan and layout on another profile. Nothing is drawn until its `run`."""
        Store.check_vacant(Path(folder))
        options = Options(profile=profile, style=style, llm=llm, llm_url=llm_url, spend=spend, review=review)
        story, notes = promoted(self.store, options)
        files = ((name, self.store.read(name)) for name in files_in(story))
        # Models are shared only under the budget that the new profile asks for.
        alike = story.brief.setup.profile().memory_gb == self.story.brief.setup.profile().memory_gb
        return self._found(Path(folder), story, files, notes, self._models if alike else None)

    def audit(self) -> None:
        """Checks every panel again, repairs nothing, and writes a page that shows the findings."""
        self._run(lambda: self._reopen(repair=False))
        write_atomically(self.folder / AUDIT_PAGE, audit_page(self.story, self.store.read).encode())

    def repair(self) -> None:
        """Runs the audit and repair loop from its first round."""
        self._run(lambda: self._reopen(repair=True))

    def undo(self) -> str:
        """Goes back to before the last feedback or repair, and returns its name."""
        with self.store.writing():
            undone = self.store.undo()
            self._settle()
        return undone

    def revise(self, plan: str | Path, panels: int | None = None) -> str:
        """Reads a revised file into the story, and says what has changed. Nothing is drawn until `run`."""
        with self.store.writing():
            told = revising.revise(self.store, Path(plan), panels)
            self._settle()
        return told

    def export(self, path: str | Path, *, replace: bool = False, **options: Any) -> list[str]:
        """Writes the story in the format that the extension names, and returns what the user should be told."""
        return exports.export(self.store, Path(path), replace=replace, **options)

    def _allow(self, dollars: float) -> None:
        brief = self.story.brief
        hosted = with_cap(brief.setup, dollars).profile().hosted
        if Account(self.folder, brief).cap is None:
            # It may come from someone else, whose low prices would make nothing of the cap.
            usual = read_setup("openai").profile().hosted.prices
            least = {name: max(price, getattr(hosted.prices, name)) for name, price in usual}
            brief = brief.but(setup=brief.setup.changed({"hosted": {"prices": least}}))
        Account(self.folder, brief).allow(dollars)
        self._commit(self.story.but(brief=brief), f"Allowed up to ${dollars:.2f} to be spent at {hosted.url}.")

    def _settle(self) -> None:
        """Brings the status and the contact sheet into line with a story that has jumped to another revision."""
        turn = next(agenda(self.story, self.story.brief.setup.profile()), None)
        self.store.set_status("done" if turn is None else "waiting" if isinstance(turn, str) else "cancelled")
        self._draw_contact_sheet()

    def _run_unless_busy(self) -> bool:
        try:
            self.run()
        except Busy:
            return False
        return True

    def _commit(self, story: Story, text: str, undoable: str | None = None) -> None:
        self.store.commit(story, Entry(agent="user", kind="decision", text=text), undoable=undoable)

    def _reopen(self, repair: bool) -> None:
        story, loop, undoable = self.story, Loop(closed=not repair), "repair" if repair else None
        if self.status != "done":
            raise Mistake(f"The story is not finished. First run: panelwright resume {self.folder}")
        story = story.with_panels(*(panel.but(audit=None) for panel in story.panels)).but(loop=loop)
        self._commit(story, f"Asked for {'a repair' if undoable else 'an audit'}.", undoable)

    def _draw_contact_sheet(self) -> None:
        self.export(self.folder / CONTACT_SHEET, replace=True)

    def _orchestrate(self, work: Callable[["Orchestrator"], Coroutine[None, None, None]]) -> None:
        from panelwright.orchestrator import Orchestrator

        require_trust(self.story.brief.setup.profile().language.url)
        try:
            asyncio.run(work(Orchestrator(self.store, self.workers, self._stop, self.on_progress)))
        finally:
            self._stop.clear()

    def _run(self, prepare: Callable[[], None]) -> None:
        with self.store.writing():
            prepare()
            self._orchestrate(lambda orchestrator: orchestrator.run())
            self._draw_contact_sheet()
        # Feedback that came as the run ended found the lock held, and its sender has left it to us.
        if self.store.unread():
            with suppress(Busy):
                self.run()
