"""A profile names the models and their settings. Profiles are TOML files, and one may extend another."""

import tomllib
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field, ValidationError

from panelwright.configs.drawing import Concepts, Diffusion, Grid, IPAdapter, Merge, MethodSettings, Style
from panelwright.errors import Mistake
from panelwright.values import Method, Value

ProfileName = Literal["pocket", "sd15", "sd15-cpu", "sdxl", "flux", "klein"]
BUILT_IN: tuple[ProfileName, ...] = get_args(ProfileName)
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

    def method(self, method: Method) -> MethodSettings:
        return self.methods.get(method, MethodSettings())

    def merge_at(self, method: Method) -> float:
        """How far through the schedule the branches join, for concepts of this method."""
        return self.method(method).merge_at or self.merge.at

    def check_method(self, method: Method) -> None:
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


class Setup(Value):
    """A built-in profile and the user's changes to it: what a project remembers, so that it travels whole."""

    name: ProfileName
    changes: dict[str, Any] = Field(default_factory=dict)

    def changed(self, changes: dict[str, Any]) -> "Setup":
        return self.but(changes=overlay(self.changes, changes))

    def profile(self) -> Profile:
        try:
            return Profile.model_validate(overlay(_built_in(self.name), self.changes))
        except ValidationError as error:
            first = error.errors()[0]
            raise Mistake(f"The profile's {'.'.join(map(str, first['loc']))} is wrong: {first['msg']}.") from None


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
