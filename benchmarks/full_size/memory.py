"""Runs the whole job under a cap on the GPU's memory: `python -m benchmarks.full_size.memory CONFIGS OUT PROFILE GB`.

Every model is at full size, the language and vision ones too. Steps are cut, since more of them take no more memory.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import torch

from benchmarks.full_size import weights
from benchmarks.plans import plan
from benchmarks.runs import branched
from panelwright import Project, changes
from panelwright.configs.profile import overlay

BRIEF = {
    "diffusion": {"steps": 2},
    "concepts": {"steps": 3, "picture_steps": 3, "scene_steps": 3, "sheet_takes": 1},
    "merge": {"branch_takes": 1},
    "loop": {"rounds": 1, "tries": 1},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("profile")
    parser.add_argument("gigabytes", type=float)
    parser.add_argument("--panels", type=int, default=3)
    options = parser.parse_args()
    setup = weights.setup(options.configs, options.out, options.profile, helpers=True)
    if torch.cuda.is_available():
        torch.cuda.set_per_process_memory_fraction(options.gigabytes * 1e9 / torch.cuda.mem_get_info()[1])
        torch.cuda.reset_peak_memory_stats()
    story = plan(0, varied=False)[0]
    story["Story"] = [story["Story"][page % len(story["Story"])] for page in range(options.panels)]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "plan.json")).write_text(json.dumps(story))
        made = Project.create(Path(folder, "made"), plan=path, profile=options.profile)
        branched(made, Path(folder, "story"), overlay(setup.changes, BRIEF))
        project, began = Project(Path(folder, "story")), time.monotonic()
        try:
            project.run()
            project.edit(changes.Dress(who=project.story.characters[0].name, trait="red cape"))
        finally:
            print(dict(Counter(entry.text for entry in project.transcript() if entry.kind == "call")))
    peak = torch.cuda.max_memory_allocated() / 1e9, torch.cuda.max_memory_reserved() / 1e9
    print(f"{options.profile}: {peak[0]:.1f} GB in use, {peak[1]:.1f} reserved, in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
