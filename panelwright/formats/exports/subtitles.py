"""The animatic's subtitles, as SubRip."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from panelwright.formats import timing
from panelwright.formats.exports.job import Job
from panelwright.formats.shots import Shot, shots

GAP = 40
"""Milliseconds between two subtitles, which lets the eye see the change."""


def timed(shots: Sequence[Shot]) -> Iterator[tuple[int, int, str]]:
    """Each subtitle's start and end in milliseconds, and its words."""
    frame = 0
    for cue in (cue for shot in shots for cue in timing.cues(shot)):
        yield 1000 * frame // timing.RATE, 1000 * (frame + cue.frames) // timing.RATE - GAP, cue.text
        frame += cue.frames


def _clock(milliseconds: int) -> str:
    seconds = milliseconds // 1000
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds % 1000:03}"


def write(job: Job, path: Path) -> None:
    # SubRip has no escapes. An invisible word joiner keeps a player from taking the words for a tag or a time.
    inert = str.maketrans({mark: f"{mark}\u2060" for mark in "<{\\"})
    cues = [cue for cue in timed(shots(job.story)) if cue[2]]
    blocks = (
        f"{number}\n{_clock(start)} --> {_clock(end)}\n" + words.translate(inert).replace("-->", "--\u2060>") + "\n\n"
        for number, (start, end, words) in enumerate(cues, 1)
    )
    path.write_text("".join(blocks), "utf-8")
