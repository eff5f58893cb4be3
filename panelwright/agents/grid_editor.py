from panelwright.agents.auditor import audit
from panelwright.agents.base import Agent
from panelwright.agents.prompts import Prompts
from panelwright.agents.turns import Assignment
from panelwright.tools.catalogue import EDIT_IN_GRIDS, INSPECT_PANEL
from panelwright.tools.requests import GridEdit


class GridEditor(Agent):
    """Makes one edit across many panels: the consistency pass, or a change of look."""

    role = "grid_editor"
    tools = (EDIT_IN_GRIDS, INSPECT_PANEL)

    async def work(self, assignment: Assignment) -> None:
        story, settings = self.story, self.profile.grid
        sheet_id, *panel_ids = assignment.ids
        sheet, panels, prompts = (
            story.sheets[sheet_id],
            [story.panel(one) for one in panel_ids],
            Prompts(story, self.profile),
        )
        request = GridEdit(
            frames=tuple(prompts.frame(panel, sheet.subject) for panel in panels),
            prompt=prompts.for_grid(sheet),
            strength=settings.strength if assignment.task == "polish" else settings.edit_strength,
            control_scale=settings.control_scale,
            pinned=sheet.picture,
            seed=self.seed(assignment.ids),
        )
        kept = []
        for panel, image in zip(panels, (await self.call(EDIT_IN_GRIDS, request)).files, strict=True):
            done = panel.but(cast=tuple(a.but(pending=None) if a.sheet == sheet_id else a for a in panel.appearances))
            edited = done.but(image=image, audit=None)
            self.trace(image, panel.image, request.prompt.text, request.seed)
            no_worse = (await audit(self, edited)).badness <= (await audit(self, done)).badness
            story = story.with_panels(edited if no_worse else done)
            kept += [str(story.number(panel.id))] * no_worse
        what = "the consistency pass on" if assignment.task == "polish" else "the new look of"
        dropped = f" It audited worse in {len(panels) - len(kept)} and was thrown away." * (len(kept) < len(panels))
        self.decide(story, f"Kept {what} {story.name(sheet.subject)} in panels: {', '.join(kept) or 'none'}.{dropped}")
