"""Time for each panel and peak memory, in a short story and a long one.

    OMP_NUM_THREADS=1 python -m tests.scale 6 60

The models are tiny, so anything in the agents or the store that grows with the story stands out.
"""

import json
import resource
import sys
import tempfile
import time
from pathlib import Path

from panelwright import Project
from tests.conftest import PLAN
from tests.kills import Workshop


def measure(workshop, panels):
    plan, folder = workshop.root / "long.json", workshop.root / f"panels-{panels}"
    plan.write_text(json.dumps(PLAN | {"Story": [PLAN["Story"][number % 3] for number in range(panels)]}))
    began = time.process_time()
    Project.create(folder, plan=plan, profile=workshop.profile, models=workshop.models).run()
    seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    stored = (folder / "project.sqlite").stat().st_size // 1000
    print(f"{panels} panels: {seconds / panels:.2f} CPU s a panel, {peak} MB at most, {stored} kB stored", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        workshop = Workshop(Path(root))
        sys.exit(any(workshop.fork(measure, workshop, int(panels)) for panels in sys.argv[1:]))
