"""Times full-size models against stock diffusers on one GPU: `python -m benchmarks.full_size CONFIGS OUT`.

Name some of sdxl, sd15, flux and klein to time only those.
"""

import argparse
import json
import math
from pathlib import Path

from benchmarks.full_size.turns import run
from benchmarks.full_size.work import CHARACTERS, PANELS, PLACES, REPAIRS
from panelwright.configs.profile import Profile, read_setup

JOBS = {
    "sdxl:compiled:training": 16,
    "sdxl:compiled:grid": 24,
    "sdxl:compiled:panel": 10,
    "sd15:compiled:edit": 9,
    "sdxl:ours:panel,story,story_with_shortcuts": 27,
    "sd15:ours:edit": 9,
    "sd15:eager:edit": 9,
    "sdxl:eager:panel,panel_under_a_lora,training,grid": 50,
    **{f"flux:{side}:panel": 38 for side in ("compiled", "ours", "eager")},
    **{f"klein:{side}:panel": 20 for side in ("compiled", "ours", "eager")},
}
"""With the gigabytes that each needs."""


def stock_story(profile: Profile, seconds: dict[str, float]) -> float:
    """From the measured time of each step of the papers, and how often a story takes it. A repair counts as a panel."""
    drawing, merge = seconds.get("panel under a LoRA", seconds["panel"]), profile.merge
    plain = CHARACTERS + PLACES + REPAIRS
    steps = CHARACTERS * profile.concepts.steps + PLACES * profile.concepts.scene_steps
    grids = CHARACTERS * math.ceil((PANELS + 1) / profile.grid.side**2)
    panels = PANELS * (CHARACTERS + merge.scene_strength + 1 - merge.at) * drawing
    return plain * seconds["panel"] + steps * seconds["training step"] + panels + grids * seconds["grid"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", type=Path)
    parser.add_argument("out", type=Path, help="for the random weights, 70 GB in all")
    parser.add_argument("profiles", nargs="*")
    parser.add_argument("--gigabytes", type=float, default=76, help="of the GPU's memory")
    options, sdxl = parser.parse_args(), {"eager": dict[str, float](), "compiled": {}, "ours": {}}
    jobs = {job: needs for job, needs in JOBS.items() if job.startswith(tuple(options.profiles) or "")}
    for job, found in run(options.configs, options.out, jobs, options.gigabytes):
        print(job, json.dumps({label: round(seconds, 3) for label, seconds in found.items()}), flush=True)
        sdxl[job.split(":")[1]] |= found if job.startswith("sdxl") else {}
    for side, seconds in sdxl.items():
        if {"panel", "training step", "grid"} <= set(seconds):
            print(f"sdxl:{side}:story, summed: {stock_story(read_setup('sdxl').profile(), seconds):.1f}")


if __name__ == "__main__":
    main()
