"""Times full-size models against stock diffusers on one GPU: `python -m benchmarks.full_size CONFIGS OUT [JOB]...`.

A job is PROFILE:SIDE:WORK, such as sdxl:compiled:panel.
"""

import argparse
import json
import math
from pathlib import Path

from benchmarks.full_size.turns import run
from benchmarks.full_size.work import CHARACTERS, PANELS, PLACES, REPAIRS
from panelwright.configs.profile import Profile, read_setup

STOCK = ["sdxl:training", "sdxl:grid", "sdxl:repair", "sdxl:panel", "sd15:edit", "flux:panel", "klein:panel"]
OURS = ["sdxl:story", "sdxl:story_with_shortcuts", "sdxl:panel", "sd15:edit", "flux:panel", "klein:panel"]
JOBS = [
    *(job.replace(":", ":compiled:") for job in STOCK),
    *(job.replace(":", ":ours:") for job in OURS),
    *(job.replace(":", ":eager:") for job in [*STOCK, "sdxl:panel_under_a_lora"]),
]


def stock_story(profile: Profile, seconds: dict[str, float]) -> float:
    """From the measured time of each step of the papers, and how often a story takes it."""
    drawing, merge = seconds.get("panel under a LoRA", seconds["panel"]), profile.merge
    sheets = CHARACTERS * profile.concepts.sheet_takes + PLACES
    steps = CHARACTERS * profile.concepts.steps + PLACES * profile.concepts.scene_steps
    grids = CHARACTERS * math.ceil((PANELS + 1) / profile.grid.side**2)
    panels = PANELS * (CHARACTERS + merge.scene_strength + 1 - merge.at) * drawing
    return (
        sheets * seconds["panel"] + steps * seconds["training step"] + panels + grids * seconds["grid"]
    ) + REPAIRS * seconds["repair"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", type=Path)
    parser.add_argument("out", type=Path, help="for the random weights, 70 GB in all")
    parser.add_argument("jobs", nargs="*", default=JOBS)
    parser.add_argument("--gigabytes", type=float, default=76, help="of the GPU's memory")
    options, sdxl = parser.parse_args(), {"eager": dict[str, float](), "compiled": {}, "ours": {}}
    for job, found in run(options.configs, options.out, list(options.jobs), options.gigabytes):
        print(job, json.dumps({label: round(seconds, 3) for label, seconds in found.items()}), flush=True)
        sdxl[job.split(":")[1]] |= found if job.startswith("sdxl") else {}
    for side, seconds in sdxl.items():
        if {"panel", "training step", "grid", "repair"} <= set(seconds):
            print(f"sdxl:{side}:story, summed: {stock_story(read_setup('sdxl').profile(), seconds):.1f}")


if __name__ == "__main__":
    main()
