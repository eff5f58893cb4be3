"""Runs the whole job under a cap on the GPU's memory: `python -m benchmarks.full_size.memory CONFIGS OUT PROFILE GB`.

Every model is at full size, the language and vision ones too. Steps are cut, since more of them take no more memory.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

import torch
from PIL import Image

from benchmarks import vocabularies
from benchmarks.full_size import weights
from benchmarks.full_size.ours import Middle, Studio
from benchmarks.plans import plan
from benchmarks.runs import branched
from panelwright import Project, changes
from panelwright.agents.turns import PANELS_AT_ONCE
from panelwright.configs.profile import Setup
from panelwright.tools.language import local
from panelwright.tools.language.looks import trait_from
from panelwright.tools.vision import finder, viewer

QUOTE = vocabularies.of_bytes().convert_tokens_to_ids('"')
BRIEF = {
    "diffusion": {"steps": 2},
    "concepts": {"steps": 3, "picture_steps": 3, "scene_steps": 3, "sheet_takes": 1},
    "merge": {"branch_takes": 1},
    "loop": {"rounds": 1, "tries": 1},
}


class Disregarded(finder.GroundedFinder):
    """Runs its networks. What random ones find would leave nothing to edit, so a figure in the middle stands for it."""

    def find(self, picture: Image.Image, labels: Sequence[str]) -> list[finder.Found]:
        super().find(picture, labels)
        self.fill(picture, [[0, 0, *picture.size]])
        return Middle().find(picture, labels)


def _terse(scores: torch.Tensor, *_: object) -> int:
    """A random model would write until it is stopped."""
    return QUOTE if scores[QUOTE].isfinite() else int(scores.argmax())


def _peak() -> str:
    used, reserved = torch.cuda.max_memory_allocated(), torch.cuda.max_memory_reserved()
    return f"{used / 1e9:.2f} GB in use, {reserved / 1e9:.2f} reserved"


def whole_job(setup: Setup, folder: Path) -> None:
    story = plan(0)[0]
    (path := folder / "plan.json").write_text(json.dumps(story | {"Story": story["Story"][:PANELS_AT_ONCE]}))
    branched(Project.create(folder / "made", plan=path, profile=setup.name), folder / "story", setup.changes)
    project = Project(folder / "story")
    project.on_progress = lambda progress: print(time.strftime("%X"), progress.agent, progress.text[:60], _peak())
    with (
        mock.patch.object(local, "_sample", _terse),
        mock.patch.object(finder, "GroundedFinder", Disregarded),
        mock.patch.object(viewer, "MOST_TOKENS", 4),
    ):
        project.run()
        print("Drawn:", _peak())
        project.edit(changes.Dress(who=project.story.characters[0].name, trait=trait_from("red cape")))
    print(dict(Counter(entry.text for entry in project.transcript() if entry.kind == "call")))
    print(setup.name, project.status, _peak())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("profile")
    parser.add_argument("gigabytes", type=float, help="PyTorch gets this, less half a gigabyte for CUDA itself")
    parser.add_argument("--panels", type=int, nargs="+", help="instead, the picture tools alone on stories this long")
    options = parser.parse_args()
    setup = weights.setup(options.configs, options.out, options.profile, helpers=not options.panels).changed(BRIEF)
    if torch.cuda.is_available():
        torch.cuda.set_per_process_memory_fraction((options.gigabytes - 0.5) * 1e9 / torch.cuda.mem_get_info()[1])
        torch.cuda.reset_peak_memory_stats()
    if options.panels:
        studio = Studio(setup.profile())
        for panels in options.panels:
            studio.story(panels)
            print(f"{options.profile}, up to {panels} panels: {_peak()}")
    else:
        with tempfile.TemporaryDirectory() as folder:
            whole_job(setup, Path(folder))


if __name__ == "__main__":
    main()
