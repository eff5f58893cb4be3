"""Reruns the papers' comparisons and ablations: `python -m benchmarks.ablations OUT --seeds 3000 3008`.

It prints a table and draws OUT/ablations.png. What OUT already holds is not done again.
"""

import argparse
import functools
import json
import multiprocessing
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from benchmarks import scoring
from benchmarks.arms import ARMS
from benchmarks.plans import plan
from benchmarks.runs import branched, planned, run
from benchmarks.scoring import Scores
from panelwright import Project, evaluation
from panelwright.tools.bench import Bench
from panelwright.tools.models import Models

GROUPS = list(dict.fromkeys(arm.group for arm in ARMS.values() if arm.group))
_models = functools.cache(Models)


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        digits = 2 if self.high <= 1 else 1
        return f"{self.mean:.{digits}f} ({self.low:.{digits}f} to {self.high:.{digits}f})"


def estimate(stories: Sequence[Sequence[float]]) -> Estimate:
    """The pooled mean with its 95% bootstrap interval. Stories are resampled whole, since their panels go together."""
    sums, counts = (np.array([measure(story) for story in stories if story]) for measure in (sum, len))
    picks = np.random.default_rng(0).integers(len(sums), size=(4000, len(sums)))
    return Estimate(sums.sum() / counts.sum(), *np.quantile(sums[picks].sum(1) / counts[picks].sum(1), [0.025, 0.975]))


def reached(out: Path, profile: str, seed: int, name: str) -> Project:
    """The story at the end of an arm."""
    folder = out / str(seed) / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    if name == "staged":
        return run(planned(folder, plan(seed, varied=True)[0], _models(), profile=profile, seed=seed), ("sheet",))
    arm = ARMS[name]
    if not folder.exists():
        branched(reached(out, profile, seed, arm.parent), folder, arm.changes)
    return run(Project(folder, _models()), arm.until)


def scores(out: Path, profile: str, metrics: Sequence[str], seed: int, name: str) -> Scores:
    kept = out / str(seed) / f"{name}.scores.json"
    if not kept.exists():
        project, found = reached(out, profile, seed, name), Scores()
        if project.story.brief.setup.name == "pocket":
            bench = Bench(project.story.brief.setup.profile(), _models())
            found, failures = scoring.score(bench, project, plan(seed, varied=True)[1])
            scoring.page_of(failures).save(out / str(seed) / f"{name}.failures.png")
        found |= evaluation.samples(project, metrics, _models()).values if metrics else {}
        kept.write_text(json.dumps(found))
    read: Scores = json.loads(kept.read_text())
    return read


def _story(out: Path, profile: str, metrics: Sequence[str], names: list[str], seed: int) -> dict[str, Scores]:
    return {name: scores(out, profile, metrics, seed, name) for name in names}


def _table(results: dict[str, dict[str, Estimate]]) -> Iterator[str]:
    for group in dict.fromkeys(ARMS[name].group for name in results):
        arms = {name: found for name, found in results.items() if ARMS[name].group == group}
        measures = list(dict.fromkeys(measure for found in arms.values() for measure in found))
        yield f"\n| {group} | {' | '.join(measures)} |\n{'|---' * (len(measures) + 1)}|"
        for name, found in arms.items():
            yield f"| {name} | {' | '.join(str(found.get(measure, 'not run')) for measure in measures)} |"


def _plot(results: dict[str, dict[str, Estimate]], path: Path) -> None:
    measures = list(next(iter(results.values())))[:4]
    figure = Figure((11, 1 + 0.22 * len(results)), dpi=90, layout="constrained")
    colours = [f"C{GROUPS.index(ARMS[name].group)}" for name in results]
    for axes, measure in zip(figure.subplots(1, len(measures), sharey=True, squeeze=False)[0], measures, strict=True):
        means, lows, highs = np.array([found[measure] for found in results.values()]).T
        axes.hlines(list(results), lows, highs, colours)
        axes.scatter(means, list(results), 20, colours)
        axes.set(title=measure, ylim=(len(results) - 0.4, -0.6))
        axes.grid(axis="x", alpha=0.3)
    figure.savefig(path)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, metavar=("FIRST", "END"))
    parser.add_argument("--profile", default="pocket")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument(
        "--metrics", nargs="*", choices=evaluation.METRICS, default=["on-model", "dino"], help="of `evaluate`"
    )
    parser.add_argument("--workers", type=int, default=1, help="stories at once")
    options = parser.parse_args(arguments)
    names = [name for name, arm in ARMS.items() if arm.group in options.groups]
    work = functools.partial(_story, options.out, options.profile, options.metrics, names)
    with ProcessPoolExecutor(options.workers, multiprocessing.get_context("spawn")) as pool:
        stories = list(pool.map(work, range(*options.seeds)))
    results: dict[str, dict[str, Estimate]] = defaultdict(dict)
    for name in names:
        for measure in dict.fromkeys(measure for story in stories for measure, values in story[name].items() if values):
            results[name][measure] = estimate([story[name].get(measure, []) for story in stories])
    print(*_table(results), sep="\n")
    _plot(results, options.out / "ablations.png")


if __name__ == "__main__":
    main()
