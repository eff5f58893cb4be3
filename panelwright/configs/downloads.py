"""The models that a profile needs, and what is known of their sizes and licences."""

import functools
import tomllib
from collections.abc import Iterator

from panelwright.configs.profile import PACKAGE, STAGES, Profile
from panelwright.values import Value


class Download(Value):
    gb: float
    licence: str
    gated: bool = False
    commercial: bool = True

    def __str__(self) -> str:
        marks = ["non-commercial"] * (not self.commercial) + ["gated"] * self.gated
        return ", ".join([f"about {self.gb:g} GB", self.licence, *marks])


class Need(Value):
    model: str
    file: str | None = None
    """The one file of it that is loaded, if it has no config."""
    only_for: str = ""


@functools.cache
def known() -> dict[str, Download]:
    table = tomllib.loads((PACKAGE / "configs" / "downloads.toml").read_text("utf-8"))
    return {name: Download(**facts) for name, facts in table.items()}


def _drawing(profile: Profile) -> Iterator[Need]:
    settings, adapter = profile.diffusion, profile.ip_adapter
    if not profile.paid:
        yield from (Need(model=name) for name in (settings.model, settings.vae, settings.controlnet) if name)
        yield from (Need(model=lora.model, file=lora.weights) for lora in settings.loras)
    if not settings.from_references:
        yield Need(model=profile.vision.depth)
    if adapter:
        yield Need(model=adapter.model, file=adapter.weights, only_for="an image prompt")
        if adapter.encoder_model:
            yield Need(model=adapter.encoder_model, only_for="an image prompt")


def needs(profile: Profile) -> list[Need]:
    language, vision = profile.language, profile.vision
    names = [vision.detector, vision.segmenter, vision.features]
    names += [profile.screening.model] * profile.screening.enabled
    names += [vision.viewer] * (profile.audit.asks != "nothing" and not language.viewer)
    names += [language.writer, language.reader] * (not language.url)
    found = [need for stage in STAGES for need in _drawing(profile.at(stage))]
    found += [Need(model=name) for name in names if name]
    found += [Need(model=vision.outliner, only_for="pictures made elsewhere")] * (not vision.detector)
    found.append(Need(model=language.embedder, only_for="" if profile.diffusion.vocabulary else "feedback in words"))
    return list(dict.fromkeys(found))


def restrictions(profile: Profile) -> Iterator[str]:
    """What the user must know before drawing with it."""
    listed = {need.model: known()[need.model] for need in needs(profile) if need.model in known() and not need.only_for}
    if names := [name for name, facts in listed.items() if not facts.commercial]:
        yield f"For non-commercial use only: {', '.join(names)}."
    if names := [name for name, facts in listed.items() if facts.gated]:
        yield f"Gated: {', '.join(names)}. Accept the licence on the model's page on the hub, then run: hf auth login"
