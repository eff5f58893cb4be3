"""Scores whole runs whose characters come as pictures: `python -m benchmarks.one_picture OUT --seeds 600 605`.

Finished projects in OUT are scored without being drawn again. Every appearance that fails is put in failures.png.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks import scoring
from benchmarks.concepts import Case, case
from benchmarks.plans import draw_cast, plan
from benchmarks.runs import planned, run
from panelwright import Project
from panelwright.tools.bench import Bench
from panelwright.tools.models import Models


def _pictured(seed: int) -> dict[str, Case]:
    """One picture of each of a plan's characters, framed as a user's might be."""
    return {name: case(2 * seed + n, who) for n, (name, who) in enumerate(draw_cast(random.Random(seed)).items())}


def finished(out: Path, seed: int, models: Models) -> Project:
    pages, references = plan(seed)[0], {}
    pages["Main Characters"] = [who | {"Description": ""} for who in pages["Main Characters"]]
    for name, one in _pictured(seed).items():
        references[name] = out / f"{seed}-{name}.jpg"
        one.picture.save(references[name], quality=90)
    return run(planned(out / str(seed), pages, models, profile="pocket", seed=seed, references=references))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, metavar=("FIRST", "END"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    models, failures = Models(), []
    scores: scoring.Scores = defaultdict(list)
    for seed in range(*options.seeds):
        project, given = finished(options.out, seed, models), {name: one.read for name, one in _pictured(seed).items()}
        scored = scoring.score(Bench(project.story.brief.setup.profile(), models), project, plan(seed)[1], given)
        failures += scored.failures
        for name, values in scored.scores.items():
            scores[name] += values
    for name, values in scores.items():
        print(f"{name}: {fmean(values):.3f} (n = {len(values)})")
    scoring.page_of(failures).save(options.out / "failures.png")


if __name__ == "__main__":
    main()
