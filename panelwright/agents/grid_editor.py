from panelwright.agents.auditor import audit
from panelwright.agents.base import Agent
from panelwright.agents.briefing import Briefing, reach
from panelwright.agents.turns import Assignment
from panelwright.memory.panels import Appearance, Panel, Take
from panelwright.memory.sheets import Sheet
from panelwright.memory.story import Story
from panelwright.tools.catalogue import EDIT_IN_GRIDS, ERASE_FIGURE, INSPECT_PANEL, REPAINT, RETOUCH
from panelwright.tools.requests import Erase, GridEdit, Patched, Reach, Repaint, Retouch

Shown = list[tuple[Panel, Appearance]]


def patched(panel: Panel, appearance: Appearance, patch: Patched) -> Panel:
    placed = appearance.settled().but(box=patch.box or appearance.box)
    return panel.with_appearance(placed).but(image=patch.file, audit=None)


class GridEditor(Agent):
    """Makes one edit across many panels: the consistency pass, a change of look or of style, or a removal."""

    role = "grid_editor"
    tools = (EDIT_IN_GRIDS, ERASE_FIGURE, INSPECT_PANEL, REPAINT, RETOUCH)

    async def work(self, assignment: Assignment) -> None:
        story, self._briefing = self.story, Briefing(self.story, self.profile)
        panels = [story.panel(one) for one in assignment.ids]
        if assignment.sheet:
            shown = [(panel, a) for panel in panels for a in panel.appearances if a.sheet == assignment.sheet]
            on_figures = self._edit if assignment.task == "edit" else self._polish
            await on_figures(story, story.sheets[assignment.sheet], shown)
        else:
            on_panels = {"erase": self._erase, "retouch": self._retouch, "repaint": self._repaint}
            await on_panels[assignment.task](story, panels)

    async def _in_grids(self, sheet: Sheet, shown: Shown, reach: Reach, strength: float) -> tuple[Patched, ...]:
        # Figures that are redrawn all over come in batches of one pose, which the standing sheet would contradict.
        posed, prompts = shown[0][1].pending == "edit" and shown[0][1].all_over, self._briefing.prompts
        request = GridEdit(
            frames=tuple(self._briefing.frame(*one) for one in shown),
            prompt=prompts.alone(*shown[0]) if posed else prompts.for_grid(sheet),
            label=sheet.words.label,
            reach=reach,
            strength=strength,
            control_scale=self.profile.grid.control_scale,
            pinned=None if posed else sheet.picture,
            seed=self.seed(sheet.id, [panel.id for panel, _ in shown]),
        )
        patches = (await self.call(EDIT_IN_GRIDS, request)).panels
        for (panel, _), patch in zip(shown, patches, strict=True):
            self.trace(patch.file, panel.image, request.prompt.text, request.seed)
        return patches

    async def _polish(self, story: Story, sheet: Sheet, shown: Shown) -> None:
        settings, kept = self.profile.grid, []
        story = story.with_panels(*(panel.with_appearance(appearance.settled()) for panel, appearance in shown))
        if settings.keep == "better":
            # A flawless figure cannot audit better. A faulty one would only be smoothed over, and is the Repairer's.
            shown = [
                (panel, a) for panel, a in shown if 0 < (await audit(self, panel)).mismatch.get(a.subject, 0) < 0.5
            ]
        patches = await self._in_grids(sheet, shown, Reach(), settings.strength) if shown else ()
        for (panel, appearance), patch in zip(shown, patches, strict=True):
            before, after = panel.with_appearance(appearance.settled()), patched(panel, appearance, patch)
            if patch.mask and await self._worth_keeping(before, after):
                kept.append(after)
        story = story.with_panels(*kept)
        self.decide(story, f"Kept the consistency pass on {story.name(sheet.subject)} in {story.where(kept)}.")

    async def _worth_keeping(self, before: Panel, after: Panel) -> bool:
        if (keep := self.profile.grid.keep) == "always":
            return True
        was, now = (await audit(self, before)).badness, (await audit(self, after)).badness
        return now < was or (now == was and keep == "no worse")

    async def _edit(self, story: Story, sheet: Sheet, shown: Shown) -> None:
        changed, old = shown[0][1].changed, story.sheets[shown[0][1].was or sheet.id]
        if old != sheet and old.picture == sheet.picture:
            story = story.with_panels(*(panel.with_appearance(appearance.settled()) for panel, appearance in shown))
            self.decide(story, f"The sheet for {story.name(sheet.subject)} is as it was, and so are the panels.")
            return
        patches = await self._in_grids(sheet, shown, reach(changed, sheet, old), self.profile.grid.edit_strength)
        took: list[Panel] = []
        failed: list[Panel] = []
        for (panel, appearance), patch in zip(shown, patches, strict=True):
            (took if patch.mask else failed).append(panel)
            redraw = not patch.mask and not panel.own
            story = story.with_panels(
                panel.with_appearance(appearance.but(pending="draw")) if redraw else patched(panel, appearance, patch)
            )
        missed = f" It did not take in {story.where(failed)}." * bool(failed)
        self.decide(story, f"Gave {story.name(sheet.subject)} the new look in {story.where(took)}.{missed}")

    async def _erase(self, story: Story, panels: list[Panel]) -> None:
        [panel] = panels
        gone = next(appearance for appearance in panel.appearances if appearance.pending == "erase")
        request = Erase(frame=self._briefing.frame(panel, gone), seed=self.seed(panel.id, gone.subject))
        patch = await self.call(ERASE_FIGURE, request)
        self.trace(patch.file, panel.image, self._briefing.prompts.scene(panel).text, request.seed)
        panel = panel.but(image=patch.file, cast=tuple(a for a in panel.appearances if a != gone))
        did = "Took {} out of {}." if patch.mask else "Did not find {} in {}, which is as it was."
        self.decide(story.with_panels(panel), did.format(story.name(gone.subject), story.where(panels)))

    async def _retouch(self, story: Story, panels: list[Panel]) -> None:
        [panel] = panels
        asked, *later = panel.retouchings
        request = Retouch(
            picture=panel.image or "",
            mask=asked.mask,
            behind=self._briefing.behind(panel),
            prompt=self._briefing.prompts.thing(panel, asked.prompt) if asked.prompt else None,
            seed=self.seed(panel.id, panel.image),
        )
        patch = await self.call(RETOUCH, request)
        self.trace(patch.file, panel.image, asked.prompt or "", request.seed)
        panel = panel.but(image=patch.file, backdrop=None, own=True, accepted=None, retouchings=tuple(later))
        self.decide(story.with_panels(panel), f"Drew inside your mask in {story.where(panels)}.")

    async def _repaint(self, story: Story, panels: list[Panel]) -> None:
        request = Repaint(canvases=tuple(map(self._briefing.canvas, panels)))
        repainted = await self.call(REPAINT, request)
        for panel, canvas, new in zip(panels, request.canvases, repainted.panels, strict=True):
            self.trace(new.file, panel.image, canvas.prompt.text, canvas.seed)
            take = Take(number=panel.take, image=new.file, backdrop=new.backdrop, boxes=new.boxes)
            story = story.with_panels(panel.showing(take).but(owed=()))
        self.decide(story, f"Repainted {story.where(panels)} under depth control.")
