"""The story while a request's changes are being made to it, and what the user's names and numbers mean there."""

from collections.abc import Iterable, Sequence
from functools import singledispatch
from pathlib import Path

from panelwright.errors import Mistake
from panelwright.memory.graph import touched
from panelwright.memory.panels import Panel
from panelwright.memory.story import Story
from panelwright.tools.language.words import content
from panelwright.values import Fault, File


class Desk:
    def __init__(self, story: Story) -> None:
        self.story = story
        self.spared: dict[str, Panel] = {}
        """Locked panels that a change would otherwise have reached."""
        self.to_mend: dict[str, tuple[str, ...]] = {}
        """Panels whose findings the user has accepted, and whom in them."""
        self._seen = story
        """Numbers mean what they did when the user wrote them."""

    def where(self, panels: Iterable[Panel]) -> str:
        return self._seen.where(panels)

    def numbered(self, numbers: Sequence[int]) -> list[Panel]:
        count = len(self._seen.panels)
        if outside := [number for number in numbers if not 1 <= number <= count]:
            raise Mistake(f"There is no panel {outside[0]}; the story has {count}.")
        ids = [self._seen.panels[number - 1].id for number in dict.fromkeys(numbers or range(1, count + 1))]
        return [panel for one in ids for panel in self.story.panels if panel.id == one]

    def open(self, numbers: Sequence[int], showing: str | None = None) -> list[Panel]:
        """The unlocked panels among these, or among all; there is at least one."""
        panels = self.numbered(numbers)
        if showing:
            ids = {panel.id for panel in touched(self.story, showing)}
            if not (panels := [panel for panel in panels if panel.id in ids]):
                raise Mistake(f"{self.story.name(showing)} is not in {'those panels' if numbers else 'any panel'}.")
        if all(panel.locked for panel in panels):
            raise Mistake(f"A lock is on {self.where(panels)}. Unlock first.")
        self.spared |= {panel.id: panel for panel in panels if panel.locked}
        return [panel for panel in panels if not panel.locked]

    def in_scenes(self, scenes: Sequence[int], numbers: Sequence[int]) -> list[Panel]:
        """The unlocked panels of these scenes and these numbers."""
        seen = self._seen
        if outside := [number for number in scenes if not 1 <= number <= len(seen.scenes)]:
            raise Mistake(f"There is no scene {outside[0]}; the story has {len(seen.scenes)}.")
        ids = {seen.scenes[number - 1].id for number in scenes}
        return self.open(sorted({*numbers, *(seen.number(panel.id) for panel in seen.panels if panel.scene in ids)}))

    def finding(self, panel: Panel, number: int) -> Fault:
        findings = self._seen.panel(panel.id).findings
        if not 1 <= number <= len(findings):
            raise Mistake(f"There is no finding {number} in {self.where([panel])}, which has {len(findings)}.")
        return findings[number - 1]

    def find(self, who: str) -> str | None:
        """The id of the character or prop that has this id, name or kind."""
        story = self._seen
        subjects, said = [*(character.id for character in story.characters), *story.props()], content(who)
        for fits in (
            [one for one in subjects if story.name(one).casefold() == who.casefold()],
            [one for one in subjects if one == who],
            [one for one in subjects if said and said == content(story.noun(one))],
            [one for one in subjects if said and said <= content(story.name(one))],
        ):
            if len(fits) > 1:
                raise Mistake(f'"{who}" could be {" or ".join(map(story.name, fits))}. Which do you mean?')
            if fits:
                return fits[0]
        return None

    def subject(self, who: str, *, character: bool = False) -> str:
        found = self.find(who)
        if found is None or (character and not self.story.character(found)):
            known = [one.id for one in self.story.characters] + self.story.props() * (not character)
            raise Mistake(f'"{who}" is not in the cast, which is {", ".join(map(self.story.name, known)) or "empty"}.')
        return found

    def put(self, *panels: Panel) -> None:
        self.story = self.story.with_panels(*panels)


def stored(picture: Path) -> File:
    """By the time that a change is carried out, its pictures have been taken into the project."""
    return picture.as_posix()


@singledispatch
def carry_out(change: object, desk: Desk) -> str:
    """Makes the change on the desk, and says what it did."""
    raise Mistake("Ask to undo by itself.")
