"""Pictures by the papers' kernels: the merge, alternate control and the grid."""

from collections.abc import Sequence
from functools import partial

from panelwright.agents.base import Agent
from panelwright.agents.briefing import Briefing, reach
from panelwright.configs.profile import Stage
from panelwright.memory.panels import Appearance, Panel, Retouching, Take
from panelwright.memory.sheets import Sheet
from panelwright.memory.story import Story
from panelwright.tools import catalogue
from panelwright.tools.briefs import Behind
from panelwright.tools.requests import (
    Canvas,
    DrawSheet,
    Erase,
    Frame,
    GridEdit,
    Mending,
    MergePanels,
    Patched,
    Reach,
    Repaint,
    Retouch,
)
from panelwright.values import Fault, File, Trait


def _without_concepts(story: Story) -> Story:
    return story.with_sheets(*(sheet.but(concept=None) for sheet in story.sheets.values())).but(style_concept=None)


class Denoising:
    def __init__(self, agent: Agent, stage: Stage) -> None:
        self._agent, self._stage, self._profile = agent, stage, agent.profile.at(stage)
        self._trace = partial(agent.trace, stage=stage)
        self._other_model = self._profile is not agent.profile
        self._briefing = Briefing(_without_concepts(agent.story) if self._other_model else agent.story, self._profile)
        self._prompts = self._briefing.prompts

    @property
    def how(self) -> str:
        return (
            f" Used {self._profile.diffusion.model}, with the words and the sheet but no concept." * self._other_model
        )

    async def _call(
        self, tool: catalogue.Tool[catalogue.Request, catalogue.Result], request: catalogue.Request
    ) -> catalogue.Result:
        return await self._agent.call(tool, request, self._stage)

    def alike(self, old: Sheet, new: Sheet) -> bool:
        return self._prompts.to_draw(old.but(concept=None)) == self._prompts.to_draw(new)

    async def draw_sheet(self, sheet: Sheet, seed: int) -> File:
        side, label = self._profile.diffusion.size, None if sheet.kind == "scene" else sheet.words.label
        prompt, size = self._prompts.to_draw(sheet), (side, side) if label else self._briefing.size
        drawn = await self._call(catalogue.DRAW_SHEET, DrawSheet(prompt=prompt, label=label, size=size, seed=seed))
        self._trace(drawn.file, None, prompt.text, seed)
        return drawn.file

    async def edit_sheet(self, sheet: Sheet, old: Sheet, traits: tuple[Trait, ...], seed: int) -> File:
        prompts, settings, picture = self._prompts, self._profile.grid, old.picture or ""
        if traits:
            prompt, cast = prompts.to_draw(sheet), (self._briefing.sheet_target(old),)
            request = GridEdit(
                frames=(Frame(picture=picture, cast=cast, subject=old.subject, behind=Behind()),),
                prompt=prompt,
                label=sheet.words.label,
                reach=reach(traits, sheet, old),
                strength=settings.edit_strength,
                control_scale=settings.control_scale,
                seed=seed,
            )
            file = (await self._call(catalogue.EDIT_IN_GRIDS, request)).panels[0].file
        else:
            prompt = prompts.to_draw(sheet if prompts.describes(sheet) else sheet.but(concept=old.concept))
            canvas = Canvas(picture=picture, prompt=prompt, seed=seed)
            file = (await self._call(catalogue.REPAINT, Repaint(canvases=(canvas,)))).panels[0].file
        self._trace(file, picture, prompt.text, seed)
        return file

    async def render(self, panels: Sequence[Panel], retake: object = None) -> list[Take]:
        briefing = self._briefing
        request = MergePanels(panels=tuple(briefing.staging(panel, retake) for panel in panels), size=briefing.size)
        # Only the merge can keep part of a picture, or follow the user's layout.
        whole = self._profile.merge.start != "merge" and not any(panel.image or panel.guide for panel in panels)
        drawn, takes = await self._call(catalogue.DRAW_WHOLE if whole else catalogue.MERGE_PANELS, request), []
        for panel, staging, merged in zip(panels, request.panels, drawn.panels, strict=True):
            branches = [*(figure.alone for figure in staging.everyone), staging.scene]
            prompt = " | ".join(one.text for one in ([staging.whole] if whole else branches))
            self._trace(merged.file, panel.image or staging.view.plate, prompt, staging.view.seed)
            takes.append(Take(number=panel.take, image=merged.file, backdrop=merged.backdrop, boxes=merged.boxes))
        return takes

    async def _in_grids(self, request: GridEdit) -> tuple[Patched, ...]:
        patches = (await self._call(catalogue.EDIT_IN_GRIDS, request)).panels
        for frame, patch in zip(request.frames, patches, strict=True):
            self._trace(patch.file, frame.picture, request.prompt.text, request.seed)
        return patches

    async def match_sheet(
        self, sheet: Sheet, shown: Sequence[tuple[Panel, Appearance]], reach: Reach, seed: int
    ) -> Sequence[Patched]:
        (panel, first), settings = shown[0], self._profile.grid
        # Figures that are redrawn all over come in batches of one pose, which the standing sheet would contradict.
        posed = first.pending == "edit" and first.all_over
        request = GridEdit(
            frames=tuple(self._briefing.frame(*one) for one in shown),
            prompt=self._prompts.alone(panel, first)
            if posed
            else self._prompts.for_grid(sheet.but(concept=None) if self._other_model else sheet),
            label=sheet.words.label,
            reach=reach,
            strength=settings.edit_strength if first.pending == "edit" else settings.strength,
            control_scale=settings.control_scale,
            pinned=None if posed and not self._other_model else sheet.picture,
            seed=seed,
        )
        return await self._in_grids(request)

    async def mend(
        self, panel: Panel, appearance: Appearance, faults: tuple[Fault, ...], scale: float, seed: int
    ) -> Patched:
        sheet, edits = self._agent.story.sheets[appearance.sheet], sum(one.method == "edit" for one in panel.attempts)
        request = GridEdit(
            frames=(self._briefing.frame(panel, appearance),),
            prompt=self._prompts.alone(panel, appearance),
            label=sheet.words.label,
            # A graft comes out the same each time, so every other try does without.
            reach=Reach(mends=Mending(faults=faults, sheet=sheet.picture or "", graft=edits % 2 == 0)),
            strength=self._profile.loop.strength,
            control_scale=scale,
            pinned=sheet.picture if self._other_model else None,
            seed=seed,
        )
        return (await self._in_grids(request))[0]

    async def erase(self, panel: Panel, frame: Frame, seed: int) -> Patched:
        request = Erase(frame=frame.but(behind=self._briefing.behind(panel)), seed=seed)
        patch = await self._call(catalogue.ERASE_FIGURE, request)
        self._trace(patch.file, panel.image, self._prompts.scene(panel).text, seed)
        return patch

    async def retouch(self, panel: Panel, asked: Retouching, seed: int) -> Patched:
        request = Retouch(
            picture=panel.image or "",
            mask=asked.mask,
            behind=self._briefing.behind(panel),
            prompt=self._prompts.thing(panel, asked.prompt) if asked.prompt else None,
            seed=seed,
        )
        patch = await self._call(catalogue.RETOUCH, request)
        self._trace(patch.file, panel.image, asked.prompt or "", seed)
        return patch

    async def repaint(self, panels: Sequence[Panel]) -> list[Take]:
        request, takes = Repaint(canvases=tuple(map(self._briefing.canvas, panels))), []
        repainted = await self._call(catalogue.REPAINT, request)
        for panel, canvas, new in zip(panels, request.canvases, repainted.panels, strict=True):
            self._trace(new.file, panel.image, canvas.prompt.text, canvas.seed)
            takes.append(Take(number=panel.take, image=new.file, backdrop=new.backdrop, boxes=new.boxes))
        return takes
