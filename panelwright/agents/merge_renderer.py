from panelwright.agents.base import Agent
from panelwright.agents.prompts import Prompts
from panelwright.agents.turns import Assignment
from panelwright.memory.story import Panel
from panelwright.tools.briefs import Staging
from panelwright.tools.catalogue import MERGE_PANELS
from panelwright.tools.requests import MergePanels


async def render(agent: Agent, stagings: dict[str, Staging]) -> list[Panel]:
    """The panels of these ids, newly drawn. Nothing is committed."""
    story = agent.story
    request = MergePanels(panels=tuple(stagings.values()), size=Prompts(story, agent.profile).size)
    drawn = []
    for (panel_id, staging), merged in zip(
        stagings.items(), (await agent.call(MERGE_PANELS, request)).panels, strict=True
    ):
        panel = story.panel(panel_id)
        prompt = " | ".join([*(figure.alone.text for figure in staging.figures), staging.scene.text])
        agent.trace(merged.file, panel.image or staging.plate, prompt, staging.seed)
        cast = tuple(appearance.but(box=merged.boxes[appearance.subject]) for appearance in panel.appearances)
        drawn.append(panel.but(image=merged.file, audit=None, cast=cast))
    return drawn


class MergeRenderer(Agent):
    """Draws each character and the scene apart, places them, merges part-way and finishes under alternate control."""

    role = "merge_renderer"
    tools = (MERGE_PANELS,)

    async def work(self, assignment: Assignment) -> None:
        story = self.story
        prompts = Prompts(story, self.profile)
        panels = await render(self, {one: prompts.staging(story.panel(one)) for one in assignment.ids})
        if self.profile.grid.enabled:
            cast = {character.id for character in story.characters}
            panels = [
                panel.but(cast=tuple(a.but(pending="polish") if a.subject in cast else a for a in panel.appearances))
                for panel in panels
            ]
        numbers = ", ".join(str(story.number(panel.id)) for panel in panels)
        self.decide(story.with_panels(*panels), f"Drew panel{'s' * (len(panels) > 1)} {numbers}.")
