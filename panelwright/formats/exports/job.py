"""One export: the story as it stood at the start, what was asked for, and what the user is to be told."""

import functools

from panelwright.errors import Mistake
from panelwright.formats.exports.settings import Settings, page_size
from panelwright.formats.layout import book, comic, film, fonts, screens, sheet
from panelwright.formats.layout.material import Material
from panelwright.formats.layout.model import Document
from panelwright.memory.store import Store


class Job:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.story, self.settings = store, store.story, settings
        self.notes: list[str] = []
        if settings.layout not in ("project", "sheet") and not self.story.panels:
            raise Mistake(f"The story has no pages yet. First run: panelwright resume {store.folder}")
        if settings.layout != "project" and (blank := [panel for panel in self.story.panels if not panel.image]):
            self.notes.append(f"Not yet drawn, and so left blank: {self.story.where(blank)}.")

    @functools.cached_property
    def material(self) -> Material:
        return Material(self.story, self.store.read, self.settings.author, self.settings.font)

    def lay_out(self, bleed: float = 0) -> Document:
        material, settings = self.material, self.settings
        match settings.layout:
            case "book":
                return book.book(material, settings.trim, bleed)
            case "comic":
                return comic.comic(material, settings.trim, bleed)
            case "film":
                return film.film(material, page_size(settings.paper))
        return {"slides": screens.slides, "animatic": screens.animatic, "sheet": sheet.sheet}[settings.layout](material)

    def check_fonts(self) -> None:
        """For a format whose letters are drawn here. A lost symbol spoils no story, and every run ends in a sheet."""
        if missing := self.material.type.missing:
            if self.settings.layout != "sheet" and any(map(str.isalpha, missing)):
                raise Mistake(fonts.advice(missing))
            self.notes.append(fonts.advice(missing))
