from panelwright.agents.base import Agent
from panelwright.agents.briefing import Briefing
from panelwright.agents.turns import Assignment
from panelwright.memory.panels import Audit, Panel
from panelwright.tools.catalogue import INSPECT_PANEL
from panelwright.tools.requests import Inspected
from panelwright.values import Fault


def _gist(fault: Fault) -> tuple[object, ...]:
    return fault.subject, fault.kind, fault.expected, fault.seen


async def _inspect(agent: Agent, panel: Panel) -> Inspected:
    return await agent.call(INSPECT_PANEL, Briefing(agent.story, agent.profile).inspection(panel))


def _audit(panel: Panel, seen: Inspected) -> Audit:
    """What the user painted is meant, however it differs from the sheet."""
    meant = set(map(_gist, seen.faults if panel.accepted is None else panel.accepted))
    findings = tuple(fault for fault in seen.faults if _gist(fault) not in meant)
    return Audit(findings=findings, mismatch=seen.mismatch, likeness=seen.likeness)


async def audit(agent: Agent, panel: Panel) -> Audit:
    """The one measure that the Auditor reports and that every pass over a finished panel must answer to."""
    return _audit(panel, await _inspect(agent, panel))


class Auditor(Agent):
    """Matches every figure to its sheet, lists the mismatches that survive verification, and computes the indices."""

    role = "auditor"

    async def work(self, assignment: Assignment) -> None:
        story, lines = self.story, []
        for panel in map(story.panel, assignment.ids):
            seen, number = await _inspect(self, panel), story.number(panel.id)
            panel = panel.but(
                audit=_audit(panel, seen), accepted=seen.faults if panel.accepted is None else panel.accepted
            )
            story = story.with_panels(panel)
            by_hand = [f"{fault.problem}, but you made it so" for fault in seen.faults if fault not in panel.findings]
            lines += [f"Panel {number}: {fault.problem}." for fault in panel.findings]
            lines += [f"Panel {number}, let pass: {reason}." for reason in (*seen.dismissed, *by_hand)]
        on_model = "" if story.on_model is None else f"{story.on_model:.0%} of appearances on model; "
        self.decide(
            story, "\n".join([f"Checked {len(assignment.ids)}: {on_model}DINO index {story.dino_index}.", *lines])
        )
