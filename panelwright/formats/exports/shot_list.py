"""The shot list as CSV, with columns that `--from` reads back."""

import csv
from pathlib import Path

from panelwright.formats import timing
from panelwright.formats.cells import as_text
from panelwright.formats.exports.job import Job
from panelwright.formats.shots import Shot, plain, shots


def _row(shot: Shot) -> dict[str, str]:
    panel = shot.panel
    return {
        "Scene": shot.scene,
        "Shot": shot.number,
        "Heading": shot.heading,
        "Location": panel.location,
        "Light": panel.light,
        "Camera": shot.camera,
        "Characters": ", ".join(shot.characters),
        "Action": shot.action,
        "Dialogue": "\n".join(map(str, shot.lines)),
        "Picture": panel.picture,
        "Seconds": f"{timing.frames(shot) / timing.RATE:.2f}",
        "Notes": panel.script.notes if panel.script else "",
        "File": panel.delivered or "",
    }


def write(job: Job, path: Path) -> None:
    rows = [{name: as_text(plain(words)) for name, words in _row(shot).items()} for shot in shots(job.story)]
    # Excel takes a file for UTF-8 only if it has the byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)
