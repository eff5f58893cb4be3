"""The animatic as an OpenTimelineIO timeline: a clip for each shot, and a marker for each subtitle."""

from pathlib import Path
from typing import Any

import opentimelineio as otio

from panelwright.formats import timing
from panelwright.formats.exports.job import Job
from panelwright.formats.shots import Shot, shots, title_of


def _span(start: int, frames: int) -> Any:
    return otio.opentime.TimeRange(*(otio.opentime.RationalTime(count, timing.RATE) for count in (start, frames)))


def _clip(job: Job, shot: Shot) -> Any:
    whole = _span(0, timing.frames(shot))
    facts = {"scene": shot.scene, "heading": shot.heading, "camera": shot.camera, "text": shot.text}
    clip = otio.schema.Clip(f"Shot {shot.number}", source_range=whole, metadata={"panelwright": facts})
    if shot.panel.delivered:
        job.store.read(shot.panel.delivered)  # a damaged picture is found now, and not in the editing room
        clip.media_reference = otio.schema.ExternalReference(
            (job.store.folder.resolve() / shot.panel.delivered).as_uri(), whole
        )
    start = 0
    for cue in timing.cues(shot):
        clip.markers.append(otio.schema.Marker(cue.text, _span(start, cue.frames)))
        start += cue.frames
    return clip


def _timeline(job: Job) -> Any:
    track = otio.schema.Track("Storyboard", [_clip(job, shot) for shot in shots(job.story)])
    return otio.schema.Timeline(title_of(job.story), [track], otio.opentime.RationalTime(0, timing.RATE))


def write(job: Job, path: Path) -> None:
    path.write_text(otio.adapters.write_to_string(_timeline(job)), "utf-8")
    job.notes.append("The timeline points at the project's pictures. To send it with them inside, export a .otioz.")


def write_bundle(job: Job, path: Path) -> None:
    otio.adapters.write_to_file(_timeline(job), str(path), "otioz")
