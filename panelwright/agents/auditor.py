from panelwright.agents.base import Agent
from panelwright.agents.prompts import Prompts
from panelwright.agents.turns import Assignment
from panelwright.memory.story import Audit, Panel
from panelwright.tools.catalogue import INSPECT_PANEL
from panelwright.tools.requests import Inspected


async def _inspect(agent: Agent, panel: Panel) -> Inspected:
    return await agent.call(INSPECT_PANEL, Prompts(agent.story, agent.profile).inspection(panel))


async def audit(agent: Agent, panel: Panel) -> Audit:
    """The one measure that the Auditor reports and that every pass over a finished panel must answer to."""
    return _audit(await _inspect(agent, panel))


def _audit(seen: Inspected) -> Audit:
    return Audit(findings=seen.faults, mismatch=seen.mismatch, likeness=seen.likeness)


class Auditor(Agent):
    """Matches every figure to its sheet, lists the mismatches that survive verification, and computes the indices."""

    role = "auditor"
    tools = (INSPECT_PANEL,)

    async def work(self, assignment: Assignment) -> None:
        story, lines = self.story, []
        for panel in map(story.panel, assignment.ids):
            seen = await _inspect(self, panel)
            story = story.with_panels(panel.but(audit=_audit(seen)))
            lines += [f"Panel {story.number(panel.id)}: {fault.problem}." for fault in seen.faults]
            lines += [f"Panel {story.number(panel.id)}, let pass: {reason}." for reason in seen.dismissed]
        on_model = "" if story.on_model is None else f"{story.on_model:.0%} of appearances on model; "
        self.decide(
            story, "\n".join([f"Checked {len(assignment.ids)}: {on_model}DINO index {story.dino_index}.", *lines])
        )
