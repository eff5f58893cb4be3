"""`storyboard.json`: the present state of a story, for other programs to read."""

from typing import Any

from panelwright.memory.graph import sheets_in_use
from panelwright.memory.story import Status, Story
from panelwright.values import files_in

FORMAT = 1
"""Of this view alone. The store has a format of its own."""
SCRIPT = {"scene", "heading", "shot", "camera", "seconds", "notes"}
APPEARANCE = {"subject", "sheet", "action", "pose", "mood", "holding", "box"}


def undrawn(story: Story) -> list[str]:
    """What the story asks for and the image model could not draw."""
    notes = [f"Style: {note}" for note in (story.style.undrawn if story.style else ())]
    for sheet in sheets_in_use(story):
        if sheet.wording and sheet.wording.undrawn:
            name = story.name(sheet.subject)
            notes.append(f"{name[0].upper()}{name[1:]}: {', '.join(sheet.wording.undrawn)}")
    notes += [f"Panel {n}: {', '.join(panel.undrawn)}" for n, panel in enumerate(story.panels, 1) if panel.undrawn]
    if story.panels and all(panel.cast is not None for panel in story.panels):
        used = {file for sheet in story.sheets.values() for file in files_in(sheet)}
        notes += [
            f"Your reference for {name}, which matches nothing in the story"
            for name, reference in story.brief.references.items()
            if used.isdisjoint(files_in(reference))
        ]
    return list(dict.fromkeys(notes))


def storyboard(story: Story, status: Status) -> dict[str, Any]:
    pictures = {s.subject: s.picture for s in story.sheets.values() if s.id == story.main(s.subject)}
    cast = {character.id for character in story.characters}
    return {
        "format": FORMAT,
        "title": story.title,
        "status": status,
        "profile": story.brief.setup.name,
        "seed": story.brief.seed,
        "language": story.brief.language,
        "characters": [who.model_dump() | {"reference": pictures.get(who.id)} for who in story.characters],
        "props": [{"id": prop, "name": story.noun(prop), "reference": pictures.get(prop)} for prop in story.props()],
        "scenes": [scene.model_dump() | {"reference": pictures.get(scene.id)} for scene in story.scenes],
        "panels": [
            {
                "id": panel.id,
                "text": panel.text,
                "scene": panel.scene,
                "characters": story.cast_of(panel),
                "image": panel.delivered,
                "findings": [
                    {"character": finding.subject if finding.subject in cast else None} | finding.model_dump()
                    for finding in panel.findings
                ],
                "camera": {"shot": panel.shot, "angle": panel.angle},
                "script": panel.script and panel.script.model_dump(include=SCRIPT),
                "light": panel.light,
                "locked": panel.locked,
                "appearances": [
                    a.model_dump(include=APPEARANCE) | {"reference": story.sheets[a.sheet].picture}
                    for a in panel.appearances
                ],
                "takes": [take.image for take in panel.takes],
            }
            for panel in story.panels
        ],
        "consistency": {"dino_index": story.dino_index, "on_model": story.on_model},
        "not_drawn": undrawn(story),
    }
