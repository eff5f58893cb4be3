"""Pictures from an instruction and the sheets, one call to each, for a profile that declares `from_references`."""

import io
from collections.abc import Sequence

from PIL import Image

from panelwright.agents.base import Agent
from panelwright.agents.briefing import Briefing
from panelwright.agents.instructions import Instructor
from panelwright.configs.departures import why_references
from panelwright.configs.profile import Stage
from panelwright.memory.panels import Appearance, Panel, Retouching, Take
from panelwright.memory.sheets import Sheet
from panelwright.tools.briefs import Staging
from panelwright.tools.catalogue import DRAW_FROM_REFERENCES, EDIT_FROM_REFERENCES
from panelwright.tools.diffusion.layout import free_span
from panelwright.tools.referenced.requests import Amend, Extent, Illustrate, Illustrated, Instruction
from panelwright.tools.requests import Frame, Patched, Reach
from panelwright.values import Box, Fault, File, Trait

CLOSE, ROOMY = 0.04, 0.14
"""Margins, of a panel's shorter side: for an outline that stays, and for a new hat or pose."""
NARROWEST = 0.18
"""Of a panel's width. With less room for a newcomer, everyone is arranged anew."""


def _others(panel: Panel, *subjects: str) -> tuple[str, ...]:
    return tuple(one.subject for one in panel.appearances if one.subject not in subjects)


def _rooms(panel: Panel) -> dict[str, Box]:
    """A stretch of the panel for each who is to be drawn into it and has no place yet."""
    taken, rooms = [one.box for one in panel.appearances if one.box], dict[str, Box]()
    for one in (a for a in panel.appearances if a.pending == "draw" and not a.box):
        left, right = free_span([*taken, *rooms.values()], None)
        rooms[one.subject] = Box(left=left, top=0, right=right, bottom=1)
    return rooms


def _marked(mask: bytes) -> Box:
    picture = Image.open(io.BytesIO(mask))
    (left, top, right, bottom), (width, height) = picture.getbbox() or (0, 0, *picture.size), picture.size
    return Box(left=left / width, top=top / height, right=right / width, bottom=bottom / height)


def _take(panel: Panel, drawn: Illustrated) -> Take:
    return Take(number=panel.take, image=drawn.file, backdrop=None, boxes=drawn.boxes)


def _patch(edited: Illustrated, subject: str = "") -> Patched:
    return Patched(file=edited.file, mask=edited.mask, box=edited.boxes.get(subject))


class Instructing:
    def __init__(self, agent: Agent, stage: Stage) -> None:
        self._agent, self._stage, self._story, self._profile = agent, stage, agent.story, agent.profile.at(stage)
        self._briefing = Briefing(self._story, self._profile)

    @property
    def how(self) -> str:
        model = self._profile.diffusion.model
        return f" Used {model} with the sheets as references, because {why_references(self._profile)}."

    def _editor(self) -> Instructor:
        return Instructor(self._story, editing=True)

    async def _draw(self, request: Illustrate, parent: File | None) -> Illustrated:
        drawn = await self._agent.call(DRAW_FROM_REFERENCES, request, self._stage)
        self._agent.trace(drawn.file, parent, request.instruction.text, request.seed, self._stage)
        return drawn

    async def _edit(self, request: Amend) -> Illustrated:
        edited = await self._agent.call(EDIT_FROM_REFERENCES, request, self._stage)
        self._agent.trace(edited.file, request.picture, request.instruction.text, request.seed, self._stage)
        return edited

    def _amend(self, panel: Panel, instruction: Instruction, extent: Extent, seed: int) -> Amend:
        shown, cast = self._briefing.cast(panel), self._briefing.cast_to_be(panel)
        return Amend(
            picture=panel.image or "", instruction=instruction, extent=extent, shown=shown, cast=cast, seed=seed
        )

    def alike(self, old: Sheet, new: Sheet) -> bool:
        return Instructor(self._story).sheet(old) == Instructor(self._story).sheet(new)

    async def draw_sheet(self, sheet: Sheet, seed: int) -> File:
        size = self._briefing.size if sheet.kind == "scene" else (self._profile.diffusion.size,) * 2
        request = Illustrate(instruction=Instructor(self._story).sheet(sheet), size=size, seed=seed)
        return (await self._draw(request, None)).file

    async def edit_sheet(self, sheet: Sheet, old: Sheet, traits: tuple[Trait, ...], seed: int) -> File:
        instruction = self._editor().changed_sheet(sheet, old, traits)
        return (await self._edit(Amend(picture=old.picture or "", instruction=instruction, seed=seed))).file

    async def render(self, panels: Sequence[Panel], retake: object = None) -> list[Take]:
        takes = []
        for panel in panels:
            staging = self._briefing.staging(panel, retake)
            takes.append(_take(panel, await (self._compose if panel.image else self._afresh)(panel, staging)))
        return takes

    async def _afresh(self, panel: Panel, staging: Staging) -> Illustrated:
        request = Illustrate(
            instruction=Instructor(self._story).panel(panel),
            size=self._briefing.size,
            cast=self._briefing.cast_to_be(panel),
            seed=staging.view.seed,
        )
        return await self._draw(request, staging.view.plate)

    async def _compose(self, panel: Panel, staging: Staging) -> Illustrated:
        anew, rooms = tuple(one.subject for one in panel.appearances if one.pending == "draw"), _rooms(panel)
        rearrange = "layout" in panel.owed or any(room.right - room.left < NARROWEST for room in rooms.values())
        extent = Extent() if rearrange else Extent(spared=_others(panel, *anew))
        if not rearrange and "backdrop" not in panel.owed:
            extent = extent.but(figures=anew, boxes=tuple(rooms.values()), margin=ROOMY)
        request = self._amend(panel, self._editor().composed(panel, rooms, rearrange), extent, staging.view.seed)
        # Once they have moved, the old boxes would only mislead.
        return await self._edit(request.but(cast=tuple(f.target for f in staging.figures)) if rearrange else request)

    async def match_sheet(
        self, sheet: Sheet, shown: Sequence[tuple[Panel, Appearance]], reach: Reach, seed: int
    ) -> Sequence[Patched]:
        patches = []
        for panel, one in shown:
            margin = ROOMY if one.pending == "edit" and reach.reshapes else CLOSE
            extent = Extent(figures=(one.subject,), margin=margin, spared=_others(panel, one.subject))
            request = self._amend(
                panel, self._editor().matched(one), Extent(mask=one.mask) if one.mask else extent, seed
            )
            patches.append(_patch(await self._edit(request), one.subject))
        return patches

    async def mend(
        self, panel: Panel, appearance: Appearance, faults: tuple[Fault, ...], scale: float, seed: int
    ) -> Patched:
        """There is no depth control to adapt, so a lower `scale` frees more around the findings."""
        margin = CLOSE + max(0, self._profile.loop.control_scale - scale) / 2
        extent = Extent(boxes=tuple(f.region for f in faults), margin=margin, spared=_others(panel, appearance.subject))
        request = self._amend(panel, self._editor().matched(appearance, faults), extent, seed)
        return _patch(await self._edit(request), appearance.subject)

    async def erase(self, panel: Panel, frame: Frame, seed: int) -> Patched:
        gone = next(target for target in frame.cast if target.id == frame.subject)
        request = Amend(
            picture=frame.picture,
            instruction=self._editor().without(panel, gone.label if gone.id else "extra figure", gone.box),
            extent=Extent(figures=(gone.id,), margin=CLOSE, spared=_others(panel, gone.id)),
            shown=frame.cast,
            seed=seed,
        )
        return _patch(await self._edit(request))

    async def retouch(self, panel: Panel, asked: Retouching, seed: int) -> Patched:
        area = _marked(self._agent.store.read(asked.mask))
        instruction, extent = self._editor().retouched(panel, asked.prompt, area), Extent(mask=asked.mask)
        request = Amend(picture=panel.image or "", instruction=instruction, extent=extent, seed=seed)
        return _patch(await self._edit(request))

    async def repaint(self, panels: Sequence[Panel]) -> list[Take]:
        takes = []
        for panel in panels:
            extent = Extent() if "restyle" in panel.owed else Extent(spared=_others(panel))
            request = self._amend(panel, self._editor().repainted(panel), extent, self._briefing.canvas(panel).seed)
            takes.append(_take(panel, await self._edit(request)))
        return takes
