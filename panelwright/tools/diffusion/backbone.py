"""The profile's image model, behind the one interface that every kernel is written for."""

import pkgutil

from panelwright.configs.drawing import Source
from panelwright.errors import Mistake
from panelwright.tools.bench import Bench
from panelwright.tools.diffusion.families.base import Backbone

__all__ = ["Backbone", "backbone", "family"]

FAMILIES = {"sd": "unet:StableDiffusion", "sdxl": "unet:StableDiffusionXL", "flux": "flux:Flux", "klein": "klein:Klein"}


def family(source: Source) -> type[Backbone]:
    if source.family not in FAMILIES:
        raise Mistake(
            f"{source.model} runs on a server, which takes no LoRA and gives no latents. Use another profile."
        )
    kind: type[Backbone] = pkgutil.resolve_name(f"panelwright.tools.diffusion.families.{FAMILIES[source.family]}")
    return kind


def backbone(bench: Bench) -> Backbone:
    source = bench.profile.diffusion.source
    return bench.models.get(source.model, family(source), source, bench.models.residence)
