"""Finds out at the start of a run, and not minutes into it, that a model or a server is not to be had."""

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
    from panelwright.tools.diffusion.backbone import backbone
    from panelwright.tools.vision import depth, features, finder

    weights = Weights(hash=backbone(bench).weights_hash)
    for load in (finder.finder, depth.estimator, features.dino):
        bench.check()
        load(bench)
    return weights
