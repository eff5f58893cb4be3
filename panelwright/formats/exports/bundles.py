"""ZIP files: the whole project, or a story and its pictures where ViStoryBench looks for them."""

import json
import re
import zipfile
from datetime import datetime
from pathlib import Path
from typing import Any

from panelwright.errors import Mistake
from panelwright.formats import archive
from panelwright.formats.exports.job import Job
from panelwright.formats.exports.resampling import jpeg
from panelwright.formats.shots import Shot
from panelwright.memory.story import Character, Story
from panelwright.tools.language.looks import is_person


def _both(value: object) -> dict[str, Any]:
    """The format wants English and Chinese, and a story has one language."""
    return {"en": value, "ch": value}


def _key(name: str) -> str:
    """A character's key is also its folder."""
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]|^\.|\.$', "_", name)


def _character(story: Story, who: Character) -> dict[str, str]:
    human = "realistic_human" if re.search("(?i)photo|realis", story.brief.style) else "unrealistic_human"
    names = {"name_en": who.name, "name_ch": who.name, "prompt_en": who.description, "prompt_ch": who.description}
    return names | {"tag": human if is_person(who.category) else "non_human"}


def _shot(shot: Shot) -> dict[str, Any]:
    return {
        "index": shot.place,
        "Plot Correspondence": _both(shot.text),
        "Setting Description": _both(shot.panel.location),
        "Shot Perspective Design": _both(shot.camera),
        "Static Shot Description": _both(shot.alt),
        "Characters Appearing": _both(list(map(_key, shot.characters))),
    }


def _vistorybench(job: Job, path: Path) -> None:
    story, material = job.story, job.material
    if blank := [panel for panel in story.panels if not panel.delivered]:
        raise Mistake(f"Not yet drawn: {story.where(blank)}. First run: panelwright resume {job.store.folder}")
    number = next(one for one in (job.settings.story_id, story.brief.story_id, 1) if one is not None)
    source, language = f"dataset/ViStory/{number:02}", "ch" if story.brief.language.startswith("zh") else "en"
    results = f"outputs/panelwright/{story.brief.setup.name}/{language}/{datetime.now():%Y%m%d_%H%M%S}/{number:02}"
    told = {
        "Story_type": _both(story.brief.story_style),
        "Characters": {_key(who.name): _character(story, who) for who in story.characters},
        "Shots": list(map(_shot, material.shots)),
    }
    with zipfile.ZipFile(path, "w") as bundle:
        bundle.writestr(f"{source}/story.json", json.dumps(told, indent=1, ensure_ascii=False))
        for who in story.characters:
            if (sheet := story.sheets.get(story.main(who.id))) and sheet.picture:
                bundle.writestr(
                    f"{source}/image/{_key(who.name)}/00.jpg", jpeg(material.open(sheet.picture).convert("RGB"))
                )
        for index, panel in enumerate(story.panels, 1):
            bundle.writestr(f"{results}/shots/shot_{index:02}.png", job.store.read(panel.delivered or ""))


def write(job: Job, path: Path) -> None:
    if job.settings.layout == "project":
        job.notes += archive.pack(job.store, path)
    else:
        _vistorybench(job, path)
