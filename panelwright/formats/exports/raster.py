"""Pages as pictures."""

from pathlib import Path

from panelwright.formats.contact_sheet import contact_sheet
from panelwright.formats.exports.job import Job


def write_png(job: Job, path: Path) -> None:
    contact_sheet(job.story, job.store.read).save(path, "PNG", compress_level=3)
