from typing import Literal

from panelwright.agents.auditor import audit
from panelwright.agents.base import Agent
from panelwright.agents.merge_renderer import render
from panelwright.agents.prompts import Prompts
from panelwright.agents.turns import Assignment
from panelwright.configs.profile import Loop
from panelwright.memory.story import Attempt, Panel
from panelwright.tools.catalogue import EDIT_IN_GRIDS, INSPECT_PANEL, MERGE_PANELS
from panelwright.tools.requests import GridEdit


def next_scale(attempts: tuple[Attempt, ...], settings: Loop) -> float:
    """Audit & Repair 3.1: less control after an edit that did too little, more after one that did too much."""
    last = next((attempt for attempt in reversed(attempts) if attempt.method == "edit"), None)
    if last is None:
        return settings.control_scale
    change = {"too subtle": -settings.control_step, "over-edited": settings.control_step}.get(last.outcome, 0)
    return round(min(1, max(0, last.scale + change)), 3)


class Repairer(Agent):
    """Mends one faulty panel, keeps the result only if it audits better, and gives up after a few tries."""

    role = "repairer"
    tools = (EDIT_IN_GRIDS, INSPECT_PANEL, MERGE_PANELS)

    async def work(self, assignment: Assignment) -> None:
        story, settings = self.story, self.profile.loop
        original = panel = story.panel(assignment.ids[0])
        best, lines = await audit(self, panel), []
        for attempt in range(settings.tries):
            if not best.findings:
                break
            panel, scale = panel.but(audit=best), next_scale(panel.attempts, settings)
            # An edit cannot bring back a figure or a place; and where edits have failed, the last try starts afresh.
            local = all(finding.kind in ("gained", "lost", "identity") for finding in best.findings)
            method: Literal["edit", "redraw"] = (
                "edit" if local and (attempt == 0 or attempt < settings.tries - 1) else "redraw"
            )
            mended = await (self._edit(panel, scale) if method == "edit" else self._redraw(panel))
            after = await audit(self, mended)
            outcome: Literal["kept", "too subtle", "over-edited", "no better"]
            if after.badness[:2] < best.badness[:2]:
                outcome, panel, best = "kept", mended, after
            elif method == "edit":
                outcome = "over-edited" if after.badness > best.badness else "too subtle"
            else:
                outcome = "no better"
            panel = panel.but(
                attempts=(*panel.attempts, Attempt(round=story.loop.round, method=method, scale=scale, outcome=outcome))
            )
            lines.append(f"{f'edit at scale {scale}' if method == 'edit' else method}: {outcome}")
        panel = panel.but(audit=original.audit if panel.image == original.image else None)
        story = story.with_panels(panel).but(loop=story.loop.but(to_repair=story.loop.to_repair[1:]))
        skipped = " Skipped until the next audit." * bool(best.findings)
        self.decide(story, f"Panel {story.number(panel.id)}: {'; '.join(lines) or 'nothing to mend'}.{skipped}")

    async def _edit(self, panel: Panel, scale: float) -> Panel:
        """Every faulty figure, each under its own concept, judged together as one edit."""
        prompts, faulty = Prompts(self.story, self.profile), {finding.subject for finding in panel.findings}
        for appearance in (a for a in panel.appearances if a.subject in faulty):
            request = GridEdit(
                frames=(prompts.frame(panel, appearance.subject),),
                prompt=prompts.in_scene(panel, appearance),
                strength=self.profile.loop.strength,
                control_scale=scale,
                seed=self.seed(panel.id, len(panel.attempts)),
            )
            [image] = (await self.call(EDIT_IN_GRIDS, request)).files
            self.trace(image, panel.image, request.prompt.text, request.seed)
            panel = panel.but(image=image)
        return panel

    async def _redraw(self, panel: Panel) -> Panel:
        """New branches for whatever is at fault. The others keep their seeds, and so their poses."""
        retakes: dict[str, object] = {finding.subject or "": len(panel.attempts) + 1 for finding in panel.findings}
        [drawn] = await render(self, {panel.id: Prompts(self.story, self.profile).staging(panel, retakes)})
        return drawn.but(attempts=panel.attempts)
