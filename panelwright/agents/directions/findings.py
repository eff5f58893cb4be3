"""The user's verdict on what the Auditor found."""

from panelwright import changes
from panelwright.agents.directions.desk import Desk, carry_out
from panelwright.memory.story import PLACE


@carry_out.register
def _mend(change: changes.Mend, desk: Desk) -> str:
    [panel] = desk.open([change.panel])
    finding = desk.finding(panel, change.finding)
    desk.to_mend[panel.id] = (*desk.to_mend.get(panel.id, ()), finding.subject or PLACE)
    return f"repair panel {change.panel}, where {finding.problem}"


@carry_out.register
def _dismiss(change: changes.Dismiss, desk: Desk) -> str:
    [panel] = desk.numbered([change.panel])
    finding = desk.finding(panel, change.finding)
    audit = panel.audit and panel.audit.but(findings=tuple(one for one in panel.findings if one != finding))
    desk.put(panel.but(audit=audit, accepted=(*(panel.accepted or ()), finding)))
    return f"let it pass in panel {change.panel} that {finding.problem}"
