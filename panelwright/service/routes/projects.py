"""Making, listing, copying and deleting projects."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import Field, StringConstraints

from panelwright import limits as story_limits
from panelwright.changes import Name, Words
from panelwright.project import Project
from panelwright.service import limits, uploads
from panelwright.service.core import Service
from panelwright.service.routes.given import LARGEST, TheReader, TheService
from panelwright.service.sources import arranged
from panelwright.service.views import Listing, ProjectView, Upload
from panelwright.values import Value

router = APIRouter(prefix="/api", tags=["projects"])
ProfileName = Annotated[str, Field(max_length=255, description="One that GET /api/service offers")]
UploadId = Annotated[str, StringConstraints(pattern=uploads.ID)]


class NewProject(Value):
    """An idea, or an uploaded `source`. The profiles on offer and their servers are the operator's to choose."""

    idea: Words | None = Field(default=None, examples=["A fox finds a lantern"])
    source: UploadId | None = Field(default=None, description="A plan, prose, a screenplay or a shot list")
    pictures: list[UploadId] = Field(
        default=[], max_length=story_limits.PANELS, description="Finished panels for the source's pages, in order"
    )
    panels: int | None = Field(default=None, ge=1, le=story_limits.PANELS)
    profile: ProfileName | None = None
    style: Words | None = None
    story_style: Words | None = None
    language: str | None = Field(default=None, max_length=20, description="Such as fr; by default it is detected")
    aspect: str = Field(default="1:1", max_length=20)
    seed: int = Field(default=0, ge=0, le=LARGEST)
    review: bool = Field(default=False, description="Wait for approval after the plan and after the sheets")
    references: dict[Name, Annotated[list[UploadId], Field(max_length=story_limits.REFERENCES)]] = Field(
        default={}, max_length=story_limits.CAST, description="Pictures of characters, props or places, by name"
    )
    style_picture: UploadId | None = None
    cast: str | None = Field(default=None, description="A project in this library whose characters return")


class Fork(Value):
    version: int | None = Field(default=None, ge=1, description="By default the present one")


class Promotion(Value):
    profile: ProfileName
    style: Words | None = None
    review: bool = Field(default=False, description="Wait for approval after the sheets")


async def shown(service: Service, name: str, status: int = 200) -> Response:
    # The job first: if it ends meanwhile, the answer is "running" once more, and never a store's older "done".
    job, reader = service.scheduler.jobs.get(name), await service.reader(name)
    return Response(reader.json(await reader.snapshot(), job), status, media_type="application/json")


def _create(service: Service, asked: NewProject) -> str:
    path, options = service.uploads.path, service.options_for(asked.profile)
    source = path(asked.source) if asked.source else None
    name = service.library.fresh_name(asked.idea or (source.stem if source else ""))
    with service.scheduler.asking(name), arranged(source, list(map(path, asked.pictures))) as pictures:
        Project.create(
            service.library.root / name,
            asked.idea,
            plan=source,
            pictures=pictures,
            references={who: list(map(path, ids)) for who, ids in asked.references.items()},
            style_picture=path(asked.style_picture) if asked.style_picture else None,
            cast=service.library.folder(asked.cast) if asked.cast else None,
            **options,
            **asked.model_dump(include={"panels", "style", "story_style", "language", "aspect", "seed", "review"}),
        )
    return name


@router.get("/projects/{name}", response_model=ProjectView)
async def read_project(service: TheService, name: str) -> Response:
    return await shown(service, name)


@router.get("/projects")
async def list_projects(
    service: TheService,
    offset: Annotated[int, Query(ge=0, le=LARGEST)] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE)] = limits.PAGE,
    deleted: bool = False,
) -> Listing:
    """The most recently changed first. Projects that the command line made in the library are among them."""
    jobs = dict(service.scheduler.jobs)
    found = await asyncio.to_thread(service.library.projects, deleted=deleted)
    page = [one.but(state=jobs[one.name].state) if one.name in jobs else one for one in found[offset : offset + limit]]
    return Listing(total=len(found), projects=page)


@router.post("/projects", status_code=201, response_model=ProjectView)
async def create_project(service: TheService, asked: NewProject) -> Response:
    """Makes a project and puts it in the queue."""
    return await shown(service, await asyncio.to_thread(_create, service, asked), 201)


@router.post("/projects/{name}/fork", status_code=201, response_model=ProjectView)
async def fork_project(service: TheService, reader: TheReader, asked: Fork) -> Response:
    """Copies a version into a new project."""
    copy = service.library.fresh_name((await reader.snapshot()).view.storyboard["title"])
    await asyncio.to_thread(lambda: Project(reader.store.folder).fork(service.library.root / copy, asked.version))
    return await shown(service, copy, 201)


@router.post("/projects/{name}/promote", status_code=201, response_model=ProjectView)
async def promote_project(service: TheService, reader: TheReader, asked: Promotion) -> Response:
    """Makes a project with this one's plan and layout on another profile, and puts it in the queue."""
    name = service.library.fresh_name((await reader.snapshot()).view.storyboard["title"])
    options = service.options_for(asked.profile) | asked.model_dump(exclude={"profile"})

    def promote() -> None:
        with service.scheduler.asking(name):
            Project(reader.store.folder).promote(service.library.root / name, **options)

    await asyncio.to_thread(promote)
    return await shown(service, name, 201)


@router.delete("/projects/{name}", status_code=204)
def delete_project(service: TheService, name: str) -> None:
    """Cancels its run and moves it to the library's `.trash` folder, from which it can be restored."""
    service.scheduler.cancel(name)
    service.library.delete(name)


@router.post("/projects/{name}/restore", response_model=ProjectView)
async def restore_project(service: TheService, name: str) -> Response:
    service.library.restore(name)
    return await shown(service, name)


@router.post("/uploads", status_code=201, max_body_size=limits.UPLOAD_BYTES)
def upload(service: TheService, file: UploadFile) -> Upload:
    """Keeps a picture or a story for an hour. Its id goes wherever a request takes a file."""
    return Upload(id=service.uploads.keep(file.filename or "", file.file))
