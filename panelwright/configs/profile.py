"""A profile names the models and their settings. Profiles are TOML files, and one may extend another."""

import tomllib
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field, ValidationError

from panelwright.configs.drawing import Concepts, Diffusion, Grid, IPAdapter, Merge, MethodSettings, Style
from panelwright.configs.safeguards import Hosted, Reading, Screening
from panelwright.errors import Mistake
from panelwright.values import Method, Value

ProfileName = Literal["pocket", "sd15", "sd15-cpu", "sdxl", "flux", "klein", "openai"]
BUILT_IN: tuple[ProfileName, ...] = get_args(ProfileName)
Stage = Literal["drawing", "editing", "repairing"]
STAGES: tuple[Stage, ...] = get_args(Stage)
SHARED = "memory_gb", "language", "vision", "audit", "loop", "evaluation", "screening", "reading", "hosted"
"""The settings that stay the same where a stage has a model of its own."""
PACKAGE = Path(__file__).parents[1]


class Language(Value):
    writer: str
    reader: str
    embedder: str
    viewer: str | None = None
    """A model on the server that sees pictures, to be asked in place of `vision.viewer`."""
    restates: bool
    url: str | None = None
    timeout: float = Field(gt=0)


class Vision(Value):
    detector: str | None = None
    segmenter: str
    depth: str
    features: str
    outliner: str
    viewer: str
    upscaler: str | None = None


class Audit(Value):
    asks: Literal["nothing", "questions", "comparison"]
    frontal: bool
    colour_tolerance: float = Field(gt=0)
    smallest_fault: float = Field(gt=0, le=1)
    least_likeness: float
    scene_tolerance: float = Field(gt=0)


class Loop(Value):
    stop: Literal["findings", "index"]
    index_threshold: float
    rounds: int = Field(ge=0)
    tries: int = Field(ge=1)
    strength: float = Field(gt=0, le=1)
    control_scale: float = Field(ge=0)
    control_step: float = Field(ge=0)


class Evaluation(Value):
    clip: str
    lpips: Literal["alex", "vgg", "squeeze"]
    hps: str
    hps_architecture: str


class Profile(Value):
    memory_gb: float | None = Field(default=None, gt=0)
    diffusion: Diffusion
    language: Language
    vision: Vision
    concepts: Concepts
    methods: dict[Method, MethodSettings]
    style: Style
    ip_adapter: IPAdapter | None = None
    merge: Merge
    grid: Grid
    audit: Audit
    loop: Loop
    evaluation: Evaluation
    screening: Screening
    reading: Reading
    hosted: Hosted
    editing: "Profile | None" = None
    repairing: "Profile | None" = None

    def at(self, stage: Stage) -> "Profile":
        """The settings that a stage's picture tools run under: these very ones, unless it has a model of its own."""
        return {"editing": self.editing, "repairing": self.repairing}.get(stage) or self

    @property
    def paid(self) -> bool:
        return self.diffusion.family == "openai"

    @property
    def paid_models(self) -> tuple[str, ...]:
        """Of any stage."""
        return tuple(dict.fromkeys(one.diffusion.model for one in map(self.at, STAGES) if one.paid))

    def method(self, method: Method) -> MethodSettings:
        return self.methods.get(method, MethodSettings())

    def merge_at(self, method: Method) -> float:
        """How far through the schedule the branches join, for concepts of this method."""
        return self.method(method).merge_at or self.merge.at

    @property
    def edit_steps(self) -> int:
        return self.grid.steps or self.diffusion.steps

    def check_learns(self, option: str) -> None:
        if self.diffusion.from_references:
            raise Mistake(
                f"{option} cannot work on {self.diffusion.model}, which draws from reference pictures and has no "
                "concepts and no merge. Give pictures with --reference, or use the profile sd15 or sdxl."
            )

    def check_method(self, method: Method) -> None:
        if method == "reference" and self.diffusion.flows:
            raise Mistake('The method "reference" needs a U-Net. Use "lora" or "ip-adapter", or the profile sdxl.')
        if method == "ip-adapter" and self.ip_adapter is None:
            raise Mistake(
                "This profile's model has no IP-Adapter. "
                'Use the method "reference", which also draws from the picture itself, or the profile sd15 or sdxl.'
            )


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    nested = {
        k: overlay(base[k], v) for k, v in changes.items() if isinstance(v, dict) and isinstance(base.get(k), dict)
    }
    return base | changes | nested


def _built_in(name: str) -> dict[str, Any]:
    table = tomllib.loads((PACKAGE / "configs" / f"{name}.toml").read_text("utf-8"))
    return overlay(_built_in(table.pop("extends")), table) if "extends" in table else table


def _stage(stage: str, own: object, drawing: dict[str, Any], grid: object) -> dict[str, Any]:
    """The picture settings of the profile that a stage names, under the user's `grid` and the stage's own changes."""
    if not isinstance(own, dict) or own.get("extends") not in BUILT_IN:
        raise Mistake(f'The profile\'s [{stage}] needs a line such as extends = "sd15". Choose {", ".join(BUILT_IN)}.')
    if stray := [key for key in own if key in (*SHARED, *STAGES)]:
        raise Mistake(f"The profile's [{stage}] cannot have its own {stray[0]}. Set that for the whole profile.")
    table = overlay(overlay(_built_in(own["extends"]), {"grid": grid}), own)
    pictures = {key: value for key, value in table.items() if key not in ("extends", *SHARED)}
    return pictures | {key: drawing[key] for key in SHARED if key in drawing}


def _check(profile: Profile) -> None:
    for stage in STAGES:
        one = profile.at(stage)
        if one.paid and not one.diffusion.from_references:
            raise Mistake("The Images API has no latents. Set diffusion.from_references = true in the profile.")
        if one.diffusion.vocabulary not in (None, profile.diffusion.vocabulary):
            raise Mistake(f"The model in the profile's [{stage}] knows only its own closed world. Choose another.")
    if profile.diffusion.flows and (profile.merge.start == "shared-attention" or profile.concepts.show_picture):
        raise Mistake('Sharing attention with a picture needs a U-Net. Use the start "reference", or the profile sdxl.')
    if profile.diffusion.from_references and profile.concepts.enabled:
        raise Mistake("A model that draws from references learns nothing. Set concepts.enabled = false in the profile.")


class Setup(Value):
    """A built-in profile and the user's changes to it: what a project remembers, so that it travels whole."""

    name: ProfileName
    changes: dict[str, Any] = Field(default_factory=dict)

    def changed(self, changes: dict[str, Any]) -> "Setup":
        return self.but(changes=overlay(self.changes, changes))

    def profile(self) -> Profile:
        table, grid = overlay(_built_in(self.name), self.changes), self.changes.get("grid", {})
        table |= {stage: _stage(stage, table[stage], table, grid) for stage in STAGES[1:] if stage in table}
        try:
            profile = Profile.model_validate(table)
        except ValidationError as error:
            first = error.errors()[0]
            raise Mistake(f"The profile's {'.'.join(map(str, first['loc']))} is wrong: {first['msg']}.") from None
        _check(profile)
        return profile


def read_setup(name: str) -> Setup:
    """Takes a built-in name, or the path of a TOML file that extends one."""
    table: dict[str, Any] = {"extends": name}
    if name.endswith(".toml"):
        try:
            table = tomllib.loads(Path(name).read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise Mistake(f"Cannot read the profile {name}: {error}") from None
    if (base := table.pop("extends", None)) not in BUILT_IN:
        raise Mistake(
            f"{name} is not a profile. Choose {', '.join(BUILT_IN)}, "
            'or a TOML file that starts with a line such as: extends = "sd15"'
        )
    return Setup(name=base, changes=table)


def locate(model: str) -> str:
    """A hub id or a folder as it is; a name that starts with `package:` lies inside the installed package."""
    return str(PACKAGE / model.removeprefix("package:")) if model.startswith("package:") else model
