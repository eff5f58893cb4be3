from collections.abc import Sequence

from panelwright.agents.auditor import audit
from panelwright.agents.base import Agent
from panelwright.agents.briefing import Briefing, reach
from panelwright.agents.hands import hand
from panelwright.agents.turns import Assignment
from panelwright.memory.panels import Appearance, Panel
from panelwright.memory.sheets import Sheet
from panelwright.memory.story import Story
from panelwright.tools.requests import Patched, Reach

Shown = list[tuple[Panel, Appearance]]


def patched(panel: Panel, appearance: Appearance, patch: Patched) -> Panel:
    placed = appearance.settled().but(box=patch.box or appearance.box)
    return panel.with_appearance(placed).but(image=patch.file, audit=None)


class GridEditor(Agent):
    """Makes one edit across many panels: the consistency pass, a change of look or of style, or a removal."""

    role = "grid_editor"

    async def work(self, assignment: Assignment) -> None:
        story, self._hand, self._settings = self.story, hand(self, "editing"), self.profile.at("editing").grid
        panels = [story.panel(one) for one in assignment.ids]
        if assignment.sheet:
            shown = [(panel, a) for panel in panels for a in panel.appearances if a.sheet == assignment.sheet]
            on_figures = self._edit if assignment.task == "edit" else self._polish
            await on_figures(story, story.sheets[assignment.sheet], shown)
        else:
            on_panels = {"erase": self._erase, "retouch": self._retouch, "repaint": self._repaint}
            await on_panels[assignment.task](story, panels)

    async def _match(self, sheet: Sheet, shown: Shown, reach: Reach) -> Sequence[Patched]:
        return await self._hand.match_sheet(sheet, shown, reach, self.seed(sheet.id, [panel.id for panel, _ in shown]))

    async def _polish(self, story: Story, sheet: Sheet, shown: Shown) -> None:
        kept = []
        story = story.with_panels(*(panel.with_appearance(appearance.settled()) for panel, appearance in shown))
        if self._settings.keep == "better":
            # A flawless figure cannot audit better. A faulty one would only be smoothed over, and is the Repairer's.
            shown = [
                (panel, a) for panel, a in shown if 0 < (await audit(self, panel)).mismatch.get(a.subject, 0) < 0.5
            ]
        patches = await self._match(sheet, shown, Reach()) if shown else ()
        for (panel, appearance), patch in zip(shown, patches, strict=True):
            before, after = panel.with_appearance(appearance.settled()), patched(panel, appearance, patch)
            if patch.mask and await self._worth_keeping(before, after):
                kept.append(after)
        story, name = story.with_panels(*kept), story.name(sheet.subject)
        self.decide(story, f"Kept the consistency pass on {name} in {story.where(kept)}.{self._hand.how}")

    async def _worth_keeping(self, before: Panel, after: Panel) -> bool:
        if (keep := self._settings.keep) == "always":
            return True
        was, now = (await audit(self, before)).badness, (await audit(self, after)).badness
        return now < was or (now == was and keep == "no worse")

    async def _edit(self, story: Story, sheet: Sheet, shown: Shown) -> None:
        changed, old = shown[0][1].changed, story.sheets[shown[0][1].was or sheet.id]
        if old != sheet and old.picture == sheet.picture:
            story = story.with_panels(*(panel.with_appearance(appearance.settled()) for panel, appearance in shown))
            self.decide(story, f"The sheet for {story.name(sheet.subject)} is as it was, and so are the panels.")
            return
        patches = await self._match(sheet, shown, reach(changed, sheet, old))
        took: list[Panel] = []
        failed: list[Panel] = []
        for (panel, appearance), patch in zip(shown, patches, strict=True):
            (took if patch.mask else failed).append(panel)
            redraw = not patch.mask and not panel.own
            story = story.with_panels(
                panel.with_appearance(appearance.but(pending="draw")) if redraw else patched(panel, appearance, patch)
            )
        more = f" It did not take in {story.where(failed)}." * bool(failed) + self._hand.how
        self.decide(story, f"Gave {story.name(sheet.subject)} the new look in {story.where(took)}.{more}")

    async def _erase(self, story: Story, panels: list[Panel]) -> None:
        [panel] = panels
        gone = next(appearance for appearance in panel.appearances if appearance.pending == "erase")
        frame = Briefing(story, self.profile).frame(panel, gone)
        patch = await self._hand.erase(panel, frame, self.seed(panel.id, gone.subject))
        panel = panel.but(image=patch.file, cast=tuple(a for a in panel.appearances if a != gone))
        did = "Took {} out of {}." if patch.mask else "Did not find {} in {}, which is as it was."
        self.decide(
            story.with_panels(panel), did.format(story.name(gone.subject), story.where(panels)) + self._hand.how
        )

    async def _retouch(self, story: Story, panels: list[Panel]) -> None:
        [panel] = panels
        asked, *later = panel.retouchings
        patch = await self._hand.retouch(panel, asked, self.seed(panel.id, panel.image))
        panel = panel.but(image=patch.file, backdrop=None, own=True, accepted=None, retouchings=tuple(later))
        self.decide(story.with_panels(panel), f"Drew inside your mask in {story.where(panels)}.{self._hand.how}")

    async def _repaint(self, story: Story, panels: list[Panel]) -> None:
        for panel, take in zip(panels, await self._hand.repaint(panels), strict=True):
            story = story.with_panels(panel.showing(take).but(owed=()))
        control = " under depth control" * (not self.profile.at("editing").diffusion.from_references)
        self.decide(story, f"Repainted {story.where(panels)}{control}.{self._hand.how}")
