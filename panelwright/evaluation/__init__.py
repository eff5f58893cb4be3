"""The papers' metrics and our own, on any projects. Nothing is written to them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, stdev

from panelwright.errors import Mistake, RunFailed
from panelwright.evaluation.material import Material
from panelwright.evaluation.metrics import METRICS
from panelwright.project import Project
from panelwright.tools.models import Models
from panelwright.values import Value

__all__ = ["METRICS", "Report", "evaluate", "samples"]


class Samples(Value):
    values: dict[str, list[float]]
    models: dict[str, str]
    """Figures from different backbones cannot be compared."""
    not_run: dict[str, str]
    """With the reason."""


class Report(Value):
    projects: dict[str, dict[str, float]]
    models: dict[str, str]
    not_run: dict[str, str]

    def lines(self) -> list[str]:
        """Means over the projects, with their standard deviations, as the papers give them."""
        means = defaultdict(list)
        for figures in self.projects.values():
            for name, value in figures.items():
                means[name].append(value)
        return [
            f"{name:18}{fmean(own):.3f}" + (f" ± {stdev(own):.3f} over {len(own)} projects" if len(own) > 1 else "")
            for name, own in means.items()
        ] + [f"{name:18}not run: {reason}" for name, reason in self.not_run.items()]


def samples(project: Project, metrics: Sequence[str], models: Models, absent: dict[str, str] | None = None) -> Samples:
    """Every value of each metric. `absent` remembers which models would not load, so that none is tried twice."""
    material, absent = Material(project, models), {} if absent is None else absent
    found = Samples(values={}, models={}, not_run={})
    for name in metrics:
        model = METRICS[name].model(material.bench.profile)
        try:
            if model not in absent:
                values = models.call(partial(METRICS[name].measure, material))
                found.values.update({f"{name}{form}": own for form, own in values.items() if own})
                found.models[name] = model
        except RunFailed as failure:
            absent[model] = str(failure).splitlines()[0]
        if model in absent:
            found.not_run[name] = absent[model]
    return found


def evaluate(
    folders: Sequence[str | Path], metrics: Sequence[str] | None = None, models: Models | None = None
) -> Report:
    if unknown := [name for name in metrics or () if name not in METRICS]:
        raise Mistake(f"There is no metric {unknown[0]}. Choose from {', '.join(METRICS)}.")
    models, report = models or Models(), Report(projects={}, models={}, not_run={})
    projects = [Project(folder, models) for folder in folders]
    for project in projects:
        if not project.story.panels or not all(panel.image for panel in project.story.panels):
            raise Mistake(f"{project.folder} is not drawn yet. First run: panelwright resume {project.folder}")
    absent: dict[str, str] = {}
    for project in projects:
        found = samples(project, metrics or list(METRICS), models, absent)
        report.projects[str(project.folder)] = {name: round(fmean(own), 4) for name, own in found.values.items()}
        report.models.update(found.models)
        report.not_run.update(found.not_run)
    return report
