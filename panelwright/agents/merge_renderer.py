from panelwright.agents.base import Agent
from panelwright.agents.hands import hand
from panelwright.agents.turns import Assignment
from panelwright.memory.panels import Panel, Take
from panelwright.tools.briefs import Enlarged
from panelwright.tools.catalogue import ENLARGE
from panelwright.tools.requests import Enlarge


def composed(panel: Panel, take: Take) -> Panel:
    drawn = panel.showing(take).recast(lambda a: a.settled() if a.pending == "draw" else a)
    return drawn.but(owed=tuple(owed for owed in panel.owed if owed in ("relight", "restyle")))


class MergeRenderer(Agent):
    """Draws each character and the scene apart, places them, merges part-way and finishes under alternate control."""

    role = "merge_renderer"

    async def work(self, assignment: Assignment) -> None:
        panels = [self.story.panel(one) for one in assignment.ids]
        await (self._enlarge(panels) if assignment.task == "enlarge" else self._draw(panels, assignment))

    async def _enlarge(self, panels: list[Panel]) -> None:
        story = self.story
        for panel in panels:
            large = await self.call(ENLARGE, Enlarge(picture=panel.image or "", earlier=panel.enlarged))
            self.trace(large.file, panel.image, "", 0, model=self.profile.vision.upscaler)
            story = story.with_panels(panel.but(enlarged=Enlarged(of=panel.image or "", file=large.file)))
        self.decide(story, f"Enlarged {story.where(panels)}.")

    async def _draw(self, panels: list[Panel], assignment: Assignment) -> None:
        story, drawing = self.story, hand(self)
        wanted = [panel.but(take=panel.take + extra) for panel in panels for extra in range(panel.takes_wanted)]
        drawn, lines = iter(await drawing.render(wanted)), []
        for panel in panels:
            first, *others = [next(drawn) for _ in range(panel.takes_wanted)]
            panel = composed(panel, first)
            if others:
                panel = panel.but(takes=(first, *others), takes_wanted=1)
                number = story.number(panel.id)
                lines.append(f'Panel {number} shows take 1. For another, say "use take 2 of panel {number}".')
            elif assignment.task == "draw" and self.profile.at("editing").grid.enabled:
                panel = panel.recast(lambda a: a.but(pending="polish") if self.story.character(a.subject) else a)
            story = story.with_panels(panel)
        did = "Drew" if assignment.task == "draw" else "Drew what has changed into"
        self.decide(story, "\n".join([f"{did} {story.where(panels)}.{drawing.how}", *lines]))
