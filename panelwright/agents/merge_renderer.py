from panelwright.agents.base import Agent
from panelwright.agents.briefing import Briefing
from panelwright.agents.turns import Assignment
from panelwright.memory.panels import Panel, Take
from panelwright.tools.catalogue import DRAW_WHOLE, MERGE_PANELS
from panelwright.tools.requests import MergePanels


async def render(agent: Agent, panels: list[Panel], retake: object = None) -> list[Take]:
    """Draws blank panels, and into the others what they are owed. Nothing is committed."""
    briefing = Briefing(agent.story, agent.profile)
    request = MergePanels(panels=tuple(briefing.staging(panel, retake) for panel in panels), size=briefing.size)
    # Only the merge can keep part of a picture, or follow the user's layout.
    whole = agent.profile.merge.start != "merge" and not any(panel.image or panel.guide for panel in panels)
    drawn, takes = await agent.call(DRAW_WHOLE if whole else MERGE_PANELS, request), []
    for panel, staging, merged in zip(panels, request.panels, drawn.panels, strict=True):
        branches = [*(figure.alone for figure in staging.figures), staging.scene]
        prompt = " | ".join(one.text for one in ([staging.whole] if whole else branches))
        agent.trace(merged.file, panel.image or staging.view.plate, prompt, staging.view.seed)
        takes.append(Take(number=panel.take, image=merged.file, backdrop=merged.backdrop, boxes=merged.boxes))
    return takes


def composed(panel: Panel, take: Take) -> Panel:
    drawn = panel.showing(take).recast(lambda a: a.settled() if a.pending == "draw" else a)
    return drawn.but(owed=tuple(owed for owed in panel.owed if owed in ("relight", "restyle")))


class MergeRenderer(Agent):
    """Draws each character and the scene apart, places them, merges part-way and finishes under alternate control."""

    role = "merge_renderer"
    tools = (DRAW_WHOLE, MERGE_PANELS)

    async def work(self, assignment: Assignment) -> None:
        story = self.story
        panels = [story.panel(one) for one in assignment.ids]
        wanted = [panel.but(take=panel.take + extra) for panel in panels for extra in range(panel.takes_wanted)]
        drawn, lines = iter(await render(self, wanted)), []
        for panel in panels:
            first, *others = [next(drawn) for _ in range(panel.takes_wanted)]
            panel = composed(panel, first)
            if others:
                panel = panel.but(takes=(first, *others), takes_wanted=1)
                number = story.number(panel.id)
                lines.append(f'Panel {number} shows take 1. For another, say "use take 2 of panel {number}".')
            elif assignment.task == "draw" and self.profile.grid.enabled:
                panel = panel.recast(lambda a: a.but(pending="polish") if self.story.character(a.subject) else a)
            story = story.with_panels(panel)
        did = "Drew" if assignment.task == "draw" else "Drew what has changed into"
        self.decide(story, "\n".join([f"{did} {story.where(panels)}.", *lines]))
