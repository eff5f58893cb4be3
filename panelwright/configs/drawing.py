"""The settings of the image model and of the kernels that run on it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from panelwright.values import Method, Start, Value


class LoraFile(Value):
    """A style or few-step LoRA, folded into the model's weights."""

    model: str
    """A safetensors file; or a folder or hub id, with `weights` naming the file in it."""
    weights: str | None = None
    scale: float = 1


class Source(Value):
    """What the image model is loaded by."""

    family: Literal["sd", "sdxl", "flux", "klein", "openai"]
    model: str
    configs: str | None = None
    """For a single file: the model whose configs and tokenizers it uses, if not its family's own."""
    variant: str | None = None
    vae: str | None = None
    controlnet: str | None = None
    control_mode: int = 2
    """Depth's number, in a ControlNet-Union."""
    loras: tuple[LoraFile, ...] = ()
    sampler: Literal["ddim", "trailing", "lcm"] = "ddim"
    embedded_guidance: float = Field(default=3.5, ge=0)
    fused: bool = True


class Diffusion(Source):
    size: int = Field(ge=32, le=2048, multiple_of=8)
    steps: int = Field(ge=2, le=200)
    guidance: float = Field(ge=1)
    guided_share: float = Field(ge=0, le=1)
    deep_every: int = Field(default=1, ge=1)
    """A U-Net runs its inner layers at only one step in this many."""
    batch: int = Field(ge=1)
    style: str
    negative: str
    backdrop: str
    paper: str = Field(pattern="^#[0-9a-fA-F]{6}$")
    """The colour that `backdrop` gives."""
    facing: str = ""
    """Words that make a figure face right, if the model obeys any."""
    centring: float = Field(default=1, gt=0.4, le=1)
    """How far the first estimates of a figure alone are narrowed, so that it forms in one place and not in two."""
    vocabulary: str | None = None
    from_references: bool = False
    """It has no room for the merge or the grid, and draws and edits from the sheets in their place."""

    @property
    def flows(self) -> bool:
        return self.family in ("flux", "klein")

    @model_validator(mode="after")
    def _suits_the_family(self) -> Self:
        if self.flows and (self.deep_every > 1 or self.sampler != "ddim"):
            raise ValueError("deep_every and sampler are for the families sd and sdxl")
        if self.from_references and self.family not in ("klein", "openai"):
            raise ValueError("only the families klein and openai can draw from_references")
        return self

    @property
    def source(self) -> Source:
        return Source.model_construct(**{name: getattr(self, name) for name in Source.model_fields})

    def scaled(self, scale: float) -> int:
        """A side that is still a whole number of patches."""
        return self.size if scale == 1 else max(1, round(self.size * scale / 16)) * 16


class Concepts(Value):
    enabled: bool
    method: Method | Literal["auto"]
    token: bool = True
    """Whether `lora` learns a token too, which keeps the text encoders on the GPU while it does."""
    spell_out_looks: bool
    scale: float = Field(default=1, ge=0.25, le=1)
    """Of the model's size, for the pictures that are learned from."""
    sheet_takes: int = Field(ge=1)
    rank: int = Field(ge=1)
    steps: int = Field(ge=1)
    picture_steps: int = Field(ge=1)
    scene_steps: int = Field(ge=1)
    batch: int = Field(ge=1)
    rate: float = Field(gt=0)
    lowest_noise: float = Field(ge=0, lt=1)
    poses: tuple[str, ...]
    stand_upright: bool
    show_picture: bool
    class_pictures: int = Field(ge=1)
    prior_weight: float = Field(ge=0)
    reference_weight: float = Field(gt=0)
    reference_noise: float = Field(ge=0, lt=1)

    def method_for(self, own: bool) -> Method:
        """`own` is a picture that the model drew itself. An adapter knows those, and only training knows the rest."""
        return ("ip-adapter" if own else "lora") if self.method == "auto" else self.method


class MethodSettings(Value):
    """What one method does differently. Whatever it leaves out comes from `merge.at` and `concepts`."""

    merge_at: float | None = Field(default=None, gt=0, lt=1)
    steps: int | None = Field(default=None, ge=1)
    """Stands for `concepts.picture_steps`. The shorter runs keep their proportion to it."""
    rate: float | None = Field(default=None, gt=0)
    token_rate: float | None = Field(default=None, gt=0)
    reference_weight: float | None = Field(default=None, gt=0)


class Style(Value):
    """How a style is learned from a picture."""

    starts: tuple[str, ...] = Field(min_length=1)
    steps: int = Field(ge=1)
    rate: float = Field(gt=0)
    rank: int = Field(ge=0)
    token_rate: float = Field(gt=0)
    content_steps: int = Field(ge=1)
    content_rate: float = Field(gt=0)


class IPAdapter(Value):
    model: str
    weights: str
    encoder: str
    """The image encoder's folder, in `encoder_model` or else in `model`."""
    encoder_model: str | None = None
    scale: float = Field(ge=0)


class Merge(Value):
    start: Start
    at: float = Field(gt=0, lt=1)
    alternate: bool
    scene_strength: float = Field(ge=0, le=1)
    prop_strength: float = Field(gt=0, le=1)
    face_inwards: bool
    branch_takes: int = Field(ge=1)


class Grid(Value):
    enabled: bool
    side: Literal[1, 2, 3]
    scale: float = Field(default=1, ge=0.25, le=1)
    """Of the model's size, for a cell."""
    steps: int | None = Field(default=None, ge=2, le=200)
    """For a local edit, if not as many as for drawing."""
    edit_strength: float = Field(gt=0, le=1)
    strength: float = Field(gt=0, le=1)
    control_scale: float = Field(ge=0)
    global_strength: float = Field(gt=0, le=1)
    global_control_scale: float = Field(ge=0)
    masks: Literal["finder", "attention"]
    blend: bool
    keep: Literal["better", "no worse", "always"]
