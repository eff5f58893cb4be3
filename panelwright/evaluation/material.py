"""What the metrics look at: a project's panels, the figures in them, and the panels as they were before any edit."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from PIL import Image

from panelwright.agents.briefing import Briefing
from panelwright.configs.trust import require_trust
from panelwright.memory.panels import Panel
from panelwright.project import Project
from panelwright.tools.bench import Bench
from panelwright.tools.models import Models
from panelwright.tools.vision import masks, references
from panelwright.tools.vision.locate import match
from panelwright.tools.vision.masks import Mask
from panelwright.tools.vision.scale import reduced
from panelwright.values import File, files_in

SIDE = 224
EDITORS = ("grid_editor", "repairer")


class Cutout(NamedTuple):
    picture: Image.Image
    mask: Mask


class Figures(NamedTuple):
    by_sheet: dict[str, list[Cutout]]
    """Each look of each character, wherever it was found."""
    counts_agree: list[bool]
    """For each panel, whether it shows its cast and nobody else."""


def _cutout(picture: Image.Image, mask: Mask) -> Cutout:
    return Cutout(*masks.cut_out(picture, mask, SIDE, 0.94, "black"))


class Material:
    def __init__(self, project: Project, models: Models) -> None:
        self.story, self._store = project.story, project.store
        files = {name: self._store.read(name) for name in files_in(self.story) if name.endswith(".png")}
        self.bench = Bench(self.story.brief.setup.profile(), models, files)
        self.briefing = Briefing(self.story, self.bench.profile)
        if self.bench.profile.language.viewer:
            require_trust(self.bench.profile.language.url)

    def picture(self, name: File | None) -> Image.Image:
        if (name := name or "") not in self.bench.files:
            self.bench.files[name] = self._store.read(name)
        return reduced(self.bench.picture(name))

    @cached_property
    def panels(self) -> list[Image.Image]:
        return [self.picture(panel.image) for panel in self.story.panels]

    @cached_property
    def figures(self) -> Figures:
        figures = Figures(defaultdict(list), [])
        for panel, picture in zip(self.story.panels, self.panels, strict=True):
            cast = self.briefing.inspection(panel).cast
            located, strangers = match(self.bench, picture, cast)
            figures.counts_agree.append(all(located) and not strangers)
            for appearance, found in zip(panel.appearances, located, strict=True):
                if found and self.story.character(appearance.subject):
                    figures.by_sheet[appearance.sheet].append(_cutout(picture, found.mask))
        return figures

    def sheet(self, sheet_id: str) -> Cutout:
        sheet = self.story.sheets[sheet_id]
        shown = references.figure(self.bench, sheet.picture or "", sheet.words.label)
        return _cutout(shown.picture, shown.mask)

    def _unedited(self, panel: Panel) -> File | None:
        seen = [panel.image]
        while (origin := self._store.origin(seen[-1] or "")) and origin.agent in EDITORS and origin.parent not in seen:
            seen.append(origin.parent)
        return seen[-1]

    @cached_property
    def edits(self) -> list[tuple[Image.Image, Image.Image]]:
        """Before and after, for each panel that has been edited or repaired."""
        pairs = zip(map(self._unedited, self.story.panels), self.story.panels, self.panels, strict=True)
        return [(self.picture(before), after) for before, panel, after in pairs if before and before != panel.image]
