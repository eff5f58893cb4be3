from collections.abc import Sequence

from panelwright.agents.auditor import audit
from panelwright.agents.base import Agent
from panelwright.agents.briefing import Briefing
from panelwright.agents.grid_editor import patched
from panelwright.agents.hands import Hand, hand
from panelwright.agents.merge_renderer import composed
from panelwright.agents.turns import Assignment
from panelwright.configs.profile import Loop, Stage
from panelwright.memory.panels import Attempt, Audit, Outcome, Panel
from panelwright.values import Fault

LOCAL = ("gained", "lost")


def next_scale(attempts: tuple[Attempt, ...], settings: Loop) -> float:
    """Audit & Repair 3.1: less control after an edit that did too little, more after one that did too much."""
    last = next((attempt for attempt in reversed(attempts) if attempt.method == "edit"), None)
    if last is None:
        return settings.control_scale
    change = {"too subtle": -settings.control_step, "over-edited": settings.control_step}.get(last.outcome, 0)
    return round(min(1, max(0, last.scale + change)), 3)


def _outcome(before: Audit, after: Audit, edited: bool) -> Outcome:
    """Mending one figure is no excuse for spoiling another."""
    spoiled = {finding.subject for finding in after.findings} - {finding.subject for finding in before.findings}
    if after.badness[:2] < before.badness[:2] and not spoiled:
        return "kept"
    worse = spoiled or len(after.findings) > len(before.findings)
    return "no better" if not edited else "over-edited" if worse else "too subtle"


class Repairer(Agent):
    """Mends one faulty panel, keeps the result only if it audits better, and gives up after a few tries."""

    role = "repairer"

    async def work(self, assignment: Assignment) -> None:
        story, settings, self._hows = self.story, self.profile.loop, dict[str, None]()
        original = panel = story.panel(assignment.ids[0])
        best, lines = await audit(self, panel), []
        for tried in range(settings.tries):
            # The user's own place always stays.
            if not (
                faults := [f for f in story.loop.findings(panel.but(audit=best)) if f.kind != "scene" or not panel.own]
            ):
                break
            # Where edits have failed, the last try starts afresh; in the user's own picture, only in a later round.
            afresh = 0 < tried == settings.tries - 1 and (not panel.own or story.loop.round > 1)
            # A local edit works from the sheet, and so needs a figure that is seen as its sheet is.
            cast = Briefing(story, self.profile).cast(panel)
            unlike = {one.id for one in cast if (one.turned or one.covered or one.prop) and not panel.own}
            anew = {
                f.subject
                for f in faults
                if f.kind != "extra" and (afresh or f.kind not in LOCAL or f.subject in unlike)
            }
            local, scale = (
                [f for f in faults if f.kind in LOCAL and f.subject not in anew],
                next_scale(panel.attempts, settings),
            )
            mended = await self._erase(panel, [fault for fault in faults if fault.kind == "extra"])
            mended = await self._edit(await self._redraw(mended, anew), local, scale)
            after = await audit(self, mended)
            outcome = _outcome(best, after, bool(local))
            attempt = Attempt(
                round=story.loop.round, method="edit" if local else "redraw", scale=scale, outcome=outcome
            )
            attempts = (*panel.attempts, attempt)
            panel, best = (mended, after) if outcome == "kept" else (panel, best)
            panel = panel.but(attempts=attempts)
            lines.append(f"{f'edit at scale {scale}' if local else 'redraw'}: {outcome}")
        panel = panel.but(audit=original.audit if panel.image == original.image else None)
        story = story.with_panels(panel).but(loop=story.loop.but(to_repair=story.loop.to_repair[1:]))
        skipped = " Skipped until the next audit." * bool(best.findings)
        how = "".join(self._hows)
        self.decide(story, f"Panel {story.number(panel.id)}: {'; '.join(lines) or 'nothing to mend'}.{how}{skipped}")

    def _hand(self, stage: Stage) -> Hand:
        chosen = hand(self, stage)
        self._hows[chosen.how] = None
        return chosen

    async def _erase(self, panel: Panel, extras: Sequence[Fault]) -> Panel:
        for fault in extras:
            frame = Briefing(self.story, self.profile).stranger(panel, fault.region)
            patch = await self._hand("repairing").erase(panel, frame, self.seed(panel.id, len(panel.attempts)))
            panel = panel.but(image=patch.file)
        return panel

    async def _edit(self, panel: Panel, faults: Sequence[Fault], scale: float) -> Panel:
        """Every faulty figure, each under its own concept, judged together as one edit."""
        for appearance in panel.appearances:
            if own := tuple(fault for fault in faults if fault.subject == appearance.subject):
                patch = await self._hand("repairing").mend(
                    panel, appearance, own, scale, self.seed(panel.id, len(panel.attempts))
                )
                panel = patched(panel, appearance, patch)
        return panel

    async def _redraw(self, panel: Panel, subjects: set[str | None]) -> Panel:
        """New branches for these, where None is the place, by the model that has their concepts."""
        if not subjects:
            return panel
        panel = panel.recast(lambda a: a.but(pending="draw") if a.subject in subjects else a)
        [take] = await self._hand("drawing").render(
            [panel.but(owed=("backdrop",) * (None in subjects))], len(panel.attempts) + 1
        )
        return composed(panel, take)
