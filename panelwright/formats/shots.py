"""The story as every export tells it: numbered shots, each with its scene, camera, action and dialogue."""

import re
from dataclasses import dataclass

from panelwright.formats.numbering import following
from panelwright.formats.speech import Speech, read_speech
from panelwright.memory.panels import Panel, Script
from panelwright.memory.story import Story
from panelwright.tools.language.mentions import Member


@dataclass(frozen=True)
class Shot:
    panel: Panel
    place: int
    """From 1, in the story's order."""
    number: str
    scene: str
    heading: str
    camera: str
    text: str
    speech: tuple[Speech, ...]
    characters: tuple[str, ...]

    @property
    def action(self) -> str:
        return "\n".join(one.words for one in self.speech if one.name is None)

    @property
    def lines(self) -> list[Speech]:
        return [one for one in self.speech if one.name is not None]

    @property
    def alt(self) -> str:
        """For those who cannot see the picture."""
        return plain(self.panel.picture) or self.text


def plain(text: str) -> str:
    """Without the control characters that XML forbids and no font draws."""
    lines = (re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", "", line.replace("\t", " ")) for line in text.splitlines())
    return "\n".join(lines).strip()


def title_of(story: Story) -> str:
    return " ".join(plain(story.title).split()) or "Untitled"


def cast_of(story: Story) -> list[Member]:
    return [Member(id=who.id, name=who.name, category=who.category) for who in story.characters]


def _heading(story: Story, panel: Panel) -> str:
    place = story.scene(panel.scene).description if panel.scene else panel.location
    return place.rstrip(". ") + f" - {panel.light}" * (panel.light != "day" and panel.light not in place)


def shots(story: Story) -> list[Shot]:
    """A script's own numbers are kept. A panel added among them takes the number before it, with a letter."""
    cast, found = cast_of(story), list[Shot]()
    taken = {panel.script.shot for panel in story.panels if panel.script and panel.script.shot}
    scenes = {scene.id: str(number) for number, scene in enumerate(story.scenes, 1)}
    for place, panel in enumerate(story.panels, 1):
        script, before, text = panel.script or Script(), found[-1] if found else None, plain(panel.text)
        number = script.shot or (following(before.number if before else "", taken) if taken else str(place))
        taken |= {number} if taken else set()
        scene, heading = script.scene or scenes.get(panel.scene or "", ""), script.heading or _heading(story, panel)
        if taken and not panel.script and before and before.panel.scene == panel.scene:
            scene, heading = before.scene, before.heading
        camera = script.camera or f"{panel.shot}, {panel.angle}".capitalize()
        names = [who.name for who in cast if panel.appearance(who.id)]
        speech = tuple(read_speech(text, cast, script.voices))
        found.append(
            Shot(panel, place, plain(number), plain(scene), plain(heading), plain(camera), text, speech, tuple(names))
        )
    return found
