"""Stepping in. Each request is stored before it is answered, and is acted on at the story's next step."""

from collections.abc import Callable

from fastapi import APIRouter
from pydantic import Field

from panelwright.changes import Approve, Change, Undo, Words
from panelwright.errors import Busy, Mistake
from panelwright.project import Project
from panelwright.service import history, limits
from panelwright.service.core import Service
from panelwright.service.errors import Full
from panelwright.service.routes.given import TheService
from panelwright.service.views import Receipt
from panelwright.values import Value

router = APIRouter(prefix="/api/projects/{name}", tags=["directing"])


class Feedback(Value):
    text: Words = Field(examples=["make scene 2 night"])


class Changes(Value):
    """They are made as one step, or not at all. Where one takes a file, give an upload's id."""

    changes: list[Change] = Field(min_length=1, max_length=50)


def _ask(service: Service, name: str, post: Callable[[Project], None], *, resume: bool = False) -> Receipt:
    project = Project(service.library.folder(name))
    if not resume and len(project.store.unread()) >= limits.INBOX:
        raise Full(f"This story has {limits.INBOX} requests still to read. Let it catch up.")
    receipt = Receipt(after=history.last_line(project.store))
    with service.scheduler.asking(name, resume=resume):
        post(project)
    return receipt


def _reopen(service: Service, name: str, *, repair: bool) -> Receipt:
    if name in service.scheduler.jobs or Project(service.library.folder(name)).status != "done":
        raise Busy("The story is not finished. Ask again when it is.")
    return _ask(service, name, lambda project: project.reopen(repair=repair))


@router.post("/feedback", status_code=202)
def give_feedback(service: TheService, name: str, feedback: Feedback) -> Receipt:
    """Plain words. The Director answers in the transcript, with how it understood them or with a question."""
    return _ask(service, name, lambda project: project.post_feedback(feedback.text))


@router.post("/changes", status_code=202)
def make_changes(service: TheService, name: str, asked: Changes) -> Receipt:
    """Exact operations, as `panelwright edit` has them."""
    return _ask(service, name, lambda project: project.post_changes(*map(service.uploads.resolve, asked.changes)))


@router.post("/undo", status_code=202)
def undo(service: TheService, name: str) -> Receipt:
    """Goes back to before the last change or repair."""

    def post(project: Project) -> None:
        if len(project.versions()) == 1 and not project.store.unread():
            raise Mistake("There is no change to undo.")
        project.post_changes(Undo())

    return _ask(service, name, post)


@router.post("/pause", status_code=204)
def pause(service: TheService, name: str) -> None:
    """Lets the tool call in hand finish. Changes are still taken in, and nothing is drawn until you resume."""
    service.library.folder(name)
    service.scheduler.pause(name)


@router.post("/resume", status_code=202)
def resume(service: TheService, name: str) -> Receipt:
    """Goes on after a pause, a cancellation or a failure, or approves what is under review."""

    def post(project: Project) -> None:
        job, unread = service.scheduler.jobs[name], project.store.unread()
        # A second click must not approve the next review unseen.
        if project.status == "waiting" and not job.paused and all(one.changes != (Approve(),) for one in unread):
            project.post_changes(Approve())

    return _ask(service, name, post, resume=True)


@router.post("/cancel", status_code=204)
def cancel(service: TheService, name: str) -> None:
    """Stops at the next denoising step, and leaves the queue. Finished work is kept."""
    service.library.folder(name)
    service.scheduler.cancel(name)


@router.post("/audit", status_code=202)
def audit(service: TheService, name: str) -> Receipt:
    """Checks every panel again, and changes no picture."""
    return _reopen(service, name, repair=False)


@router.post("/repair", status_code=202)
def repair(service: TheService, name: str) -> Receipt:
    """Runs the audit and repair loop from its first round."""
    return _reopen(service, name, repair=True)
