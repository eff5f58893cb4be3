"""One export: the story as it stood at the start, what was asked for, and what the user is to be told."""

from panelwright.formats.exports.settings import Settings
from panelwright.memory.store import Store


class Job:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.story, self.settings = store, store.story, settings
        self.notes: list[str] = []
