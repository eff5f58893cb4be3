from panelwright.agents.auditor import audit
from panelwright.agents.base import Agent
from panelwright.agents.briefing import Briefing
from panelwright.agents.grid_editor import patched
from panelwright.agents.merge_renderer import composed, render
from panelwright.agents.turns import Assignment
from panelwright.configs.profile import Loop
from panelwright.memory.panels import Attempt, Audit, Outcome, Panel
from panelwright.tools.catalogue import EDIT_IN_GRIDS, INSPECT_PANEL, MERGE_PANELS
from panelwright.tools.requests import GridEdit
from panelwright.values import Fault


def next_scale(attempts: tuple[Attempt, ...], settings: Loop) -> float:
    """Audit & Repair 3.1: less control after an edit that did too little, more after one that did too much."""
    last = next((attempt for attempt in reversed(attempts) if attempt.method == "edit"), None)
    if last is None:
        return settings.control_scale
    change = {"too subtle": -settings.control_step, "over-edited": settings.control_step}.get(last.outcome, 0)
    return round(min(1, max(0, last.scale + change)), 3)


def _outcome(before: Audit, after: Audit, edited: bool) -> Outcome:
    if after.badness[:2] < before.badness[:2]:
        return "kept"
    return "no better" if not edited else "over-edited" if after.badness > before.badness else "too subtle"


class Repairer(Agent):
    """Mends one faulty panel, keeps the result only if it audits better, and gives up after a few tries."""

    role = "repairer"
    tools = (EDIT_IN_GRIDS, INSPECT_PANEL, MERGE_PANELS)

    async def work(self, assignment: Assignment) -> None:
        story, settings = self.story, self.profile.loop
        original = panel = story.panel(assignment.ids[0])
        best, lines = await audit(self, panel), []
        for tried in range(settings.tries):
            if not (faults := story.loop.findings(panel.but(audit=best))):
                break
            # An edit cannot bring back a figure or a place; and where edits have failed, the last try starts afresh.
            local = all(fault.kind in ("gained", "lost", "identity") for fault in faults)
            edit, scale = (
                local and (panel.own or tried < max(1, settings.tries - 1)),
                next_scale(panel.attempts, settings),
            )
            mended = await (self._edit(panel, faults, scale) if edit else self._redraw(panel, faults))
            after = await audit(self, mended)
            attempt = Attempt(
                round=story.loop.round,
                method="edit" if edit else "redraw",
                scale=scale,
                outcome=_outcome(best, after, edit),
            )
            attempts = (*panel.attempts, attempt)
            panel, best = (mended, after) if attempt.outcome == "kept" else (panel, best)
            panel = panel.but(attempts=attempts)
            lines.append(f"{f'edit at scale {scale}' if edit else 'redraw'}: {attempt.outcome}")
        panel = panel.but(audit=original.audit if panel.image == original.image else None)
        story = story.with_panels(panel).but(loop=story.loop.but(to_repair=story.loop.to_repair[1:]))
        skipped = " Skipped until the next audit." * bool(best.findings)
        self.decide(story, f"Panel {story.number(panel.id)}: {'; '.join(lines) or 'nothing to mend'}.{skipped}")

    async def _edit(self, panel: Panel, faults: list[Fault], scale: float) -> Panel:
        """Every faulty figure, each under its own concept, judged together as one edit."""
        briefing, faulty = Briefing(self.story, self.profile), {fault.subject for fault in faults}
        for appearance in [a for a in panel.appearances if a.subject in faulty]:
            request = GridEdit(
                frames=(briefing.frame(panel, appearance),),
                prompt=briefing.prompts.alone(panel, appearance),
                label=self.story.sheets[appearance.sheet].words.label,
                strength=self.profile.loop.strength,
                control_scale=scale,
                seed=self.seed(panel.id, len(panel.attempts)),
            )
            [patch] = (await self.call(EDIT_IN_GRIDS, request)).panels
            self.trace(patch.file, panel.image, request.prompt.text, request.seed)
            panel = patched(panel, appearance, patch)
        return panel

    async def _redraw(self, panel: Panel, faults: list[Fault]) -> Panel:
        """New branches for whatever is at fault; the rest keep their pixels. The user's own place always stays."""
        faulty = {fault.subject for fault in faults}
        panel = panel.recast(lambda a: a.but(pending="draw") if a.subject in faulty else a)
        panel = panel.but(owed=("backdrop",) if None in faulty and not panel.own else ())
        [take] = await render(self, [panel], retake=len(panel.attempts) + 1)
        return composed(panel, take)
