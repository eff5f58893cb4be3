"""Finds out at the start of a run, and not minutes into it, that a model or a server is not to be had."""

from collections.abc import Callable

from panelwright.tools.bench import Bench
from panelwright.tools.requests import Nothing, Weights


def reach_server(bench: Bench, request: Nothing) -> Nothing:
    from panelwright.tools.language.server import ServerChat

    settings = bench.profile.language
    if settings.url:
        ServerChat(settings.writer, settings.url, settings.timeout).reach()
    return request


def load_painter(bench: Bench, request: Nothing) -> Weights:
    """Loads the picture models, and returns the hash of the weights that concepts are learned against."""
    from panelwright.tools import screening
    from panelwright.tools.referenced.illustrator import illustrator
    from panelwright.tools.vision import depth, features, finder

    loads: list[Callable[[Bench], object]] = [finder.finder, features.dino]
    if bench.profile.diffusion.from_references:
        weights = illustrator(bench).weights_hash
    else:
        from panelwright.tools.diffusion.backbone import backbone

        weights = backbone(bench).weights_hash
        loads.append(depth.estimator)
    for load in loads + [screening.classifier] * bench.profile.screening.enabled:
        bench.check()
        load(bench)
    return Weights(hash=weights)
