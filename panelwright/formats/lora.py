"""Reads a user's LoRA file, in kohya's, diffusers' or peft's layout, into a concept file for the profile's model."""

import json
import math
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import diffusers
import safetensors.torch
import torch
from diffusers.loaders import lora_conversion_utils as kohya
from torch import Tensor, nn

from panelwright import limits
from panelwright.configs.profile import Profile
from panelwright.errors import Mistake, RunFailed
from panelwright.tools.diffusion.backbone import family
from panelwright.tools.diffusion.concept_file import HEADER, Concept, Header, Lora
from panelwright.tools.diffusion.families.base import text_width

KEY = re.compile(r"(.+?)[._](?:lora(?:_linear_layer)?[._](down|up|A|B)(?:\.\w+)?\.weight|(alpha))")
NETWORKS = {
    "lora_unet_": "unet.",
    "lora_te_": "text_encoder.",
    "lora_te1_": "text_encoder.",
    "lora_te2_": "text_encoder_2.",
}
VARIANTS = {
    "DoRA": "dora_scale|lora_magnitude_vector",
    "LoHa": "hada_w",
    "LoKr": "lokr_w",
    "OFT": "oft_",
    "Tucker LoCon": "lora_mid",
}
FAMILIES = {192: "pocket", 768: "SD 1.5", 1024: "SD 2", 2048: "SDXL", 4096: "FLUX", 7680: "FLUX.2 klein"}
"""By the width of the text that cross-attention reads."""
PROFILES = {"pocket": "pocket", "SD 1.5": "sd15", "SDXL": "sdxl", "FLUX": "flux"}
FIRST_QUERY = r"^text_encoder.*\.(layers\.0\.self_attn\.q_proj|block\.0\.layer\.0\.SelfAttention\.q)$"
"""A layer of each text encoder that is as wide as its tokens."""
TRANSFORMERS = {
    "FLUX": "double_blocks|single_blocks|single_transformer_blocks",
    "Qwen-Image": "img_mlp|img_mod",
    "SD 3 or another diffusion transformer": r"joint_blocks|^(transformer|diffusion_model)\.(transformer_)?blocks",
}


class _Unusable(Exception):
    """Ends a sentence that begins with the file's name."""


def read_lora(path: Path, profile: Profile, trigger: str = "") -> bytes:
    """The trigger words, or else the file's own, will stand where the concept's mark is. No model is loaded."""
    try:
        tensors, metadata = _open(path)
        own = HEADER in metadata or "token.0" in tensors
        concept = _own(path) if own else _foreign(tensors, metadata, profile)
        _check(concept, profile)
    except _Unusable as error:
        raise Mistake(f"{path} {error}") from None
    words = trigger.strip() or metadata.get("modelspec.trigger_phrase", "").strip()
    if len(words) > limits.TEXT:
        raise Mistake(f"The trigger words of {path} run past {limits.TEXT} characters. Give shorter ones.")
    if words and own and concept.vectors:
        raise Mistake(f"{path} is one of Panelwright's concepts and has its own token. Leave out the trigger words.")
    if words:
        concept.header = concept.header.but(words=words)
    return path.read_bytes() if own and not words else concept.to_bytes()


def _open(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    try:
        if not path.is_file():
            raise _Unusable("is not a file. Give the path of a LoRA's .safetensors file.")
        if (size := path.stat().st_size) > limits.LORA_BYTES:
            raise _Unusable(
                f"has more than {limits.LORA_BYTES / 1e9:g} GB, too much for a LoRA. "
                "If it is a whole model, name it in a profile as diffusion.model."
            )
        if not size:
            raise _Unusable("is empty. Download or export it again.")
        with path.open("rb") as raw:
            start = raw.read(9)
        pickled = start.startswith((b"PK\x03\x04", b"\x80")) or path.suffix.lower() in (".ckpt", ".pt", ".pth", ".pkl")
        if pickled and start[8:] != b"{":
            raise _Unusable("is a pickle, which can run code when it is opened. Use its .safetensors version.")
        with safetensors.safe_open(path, "pt") as file:
            names = file.keys()
            tensors, metadata = {name: file.get_tensor(name).half() for name in names}, file.metadata() or {}
    except OSError as error:
        raise _Unusable(f"cannot be read: {error.strerror or error}. Check its permissions.") from None
    except (safetensors.SafetensorError, RuntimeError):
        raise _Unusable("is damaged, or is not a safetensors file. Download or export it again.") from None
    if broken := next((name for name, tensor in tensors.items() if not tensor.isfinite().all()), None):
        raise _Unusable(f"has weights that are not finite, in {broken}. Its training diverged: use an earlier save.")
    return tensors, metadata


def _own(path: Path) -> Concept:
    try:
        return Concept.from_bytes(path.read_bytes(), dtype=torch.float16)
    except (KeyError, ValueError, RuntimeError):
        raise _Unusable("is a damaged concept, or one from a later Panelwright. Upgrade, or learn it again.") from None


def _skeleton(profile: Profile) -> tuple[Any, dict[str, nn.Module]]:
    try:
        return family(profile.diffusion).skeleton(profile.diffusion)
    except (OSError, ValueError) as error:
        raise RunFailed(
            f"Cannot read the configs of the model {profile.diffusion.model}, to check a LoRA against them: "
            f"{str(error).strip().splitlines()[0]}\nCheck its name and your access to the hub."
        ) from error


def _foreign(tensors: dict[str, Tensor], metadata: dict[str, str], profile: Profile) -> Concept:
    for variant, pattern in VARIANTS.items():
        if any(re.search(pattern, name) for name in tensors):
            raise _Unusable(f"is a {variant}, which Panelwright cannot apply. Export it as a plain LoRA.")
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    tensors = _in_diffusers_layers(tensors, profile)
    for name, tensor in tensors.items():
        if key := KEY.fullmatch(name):
            parts[key[1]][key[3] or {"A": "down", "B": "up"}.get(key[2], key[2])] = tensor
    if not any("down" in part for part in parts.values()):
        raise _Unusable("holds no LoRA. It may be a whole model, a VAE or an embedding. Give a LoRA's file.")
    if sum(map(len, parts.values())) < len(tensors):
        other = next((name for name in tensors if not KEY.fullmatch(name)), "a second adapter")
        raise _Unusable(f"holds more than a LoRA, such as {other}, which would be lost. Export the LoRA alone.")
    loras = {}
    for name, part in parts.items():
        if not {"down", "up"} <= set(part) or min(part["down"].ndim, part["up"].ndim) < 2 or not len(part["down"]):
            raise _Unusable(f"is damaged: half of {name} is missing. Download or export it again.")
        loras[name] = Lora(part["down"], part["up"], _scale(name, part, metadata))
    config, layers = _skeleton(profile)
    known = {_flat(name): name for name in layers}
    named = {known.get(_flat(_diffusers_name(name, config)), name): lora for name, lora in loras.items()}
    if len(named) < len(loras):
        raise _Unusable("names some layers twice, in two layouts. Export it again in one.")
    for name in named.keys() & layers.keys():
        named[name] = _shaped(named[name], layers[name])
    return Concept(Header(imported=True), lora=named)


def _in_diffusers_layers(tensors: dict[str, Tensor], profile: Profile) -> dict[str, Tensor]:
    """FLUX's own code keeps queries, keys and values in one layer, which diffusers knows how to part."""
    layout = family(profile.diffusion).layout
    if "unet" in layout.denoiser or not any(re.search("(double|single)_blocks", name) for name in tensors):
        return tensors
    try:
        parted: dict[str, Tensor] = getattr(diffusers, layout.pipeline).lora_state_dict(dict(tensors))
    except (KeyError, IndexError, ValueError, RuntimeError):
        return tensors
    return parted


def _scale(name: str, part: dict[str, Tensor], metadata: dict[str, str]) -> float:
    """Alpha over rank. kohya keeps an alpha beside each layer, and diffusers keeps peft's config in the header."""
    rank = len(part["down"])
    try:
        if "alpha" in part:
            return float(part["alpha"]) / rank
        table = json.loads(metadata.get("lora_adapter_metadata", "{}"))
        network = name.partition(".")[0]
        config = table | {key.removeprefix(f"{network}."): value for key, value in table.items()}
        patterns = (config.get("alpha_pattern") or {}).items()
        alpha = next((a for end, a in patterns if f".{name}".endswith(f".{end}")), config.get("lora_alpha", rank))
        scale = float(alpha) / (math.sqrt(rank) if config.get("use_rslora") else rank)
    except (AttributeError, TypeError, ValueError, RuntimeError):
        scale = math.nan
    if not math.isfinite(scale):
        raise _Unusable(f"is damaged: the alpha of {name} is not a number. Download or export it again.")
    return scale


def _diffusers_name(name: str, config: Any) -> str:
    """kohya names SDXL's layers as the original code does, which diffusers knows how to translate."""
    if not re.match(r"lora_unet_(input_blocks|middle_block|output_blocks|time_embed_|label_emb|out_2)", name):
        return name
    try:
        [key] = kohya._maybe_map_sgm_blocks_to_diffusers({f"{name}.lora_down.weight": None}, config)
    except (IndexError, ValueError):
        return name
    # Where a block has no attention, the upsampler takes its number, and diffusers mistakes it for attention.
    key = re.sub(r"attentions_\d+_conv\.", "upsamplers_0_conv.", key)
    return re.sub(r"[._]lora\.down\.weight$", "", kohya._convert_unet_lora_key(key))


def _flat(name: str) -> str:
    """One spelling for all layouts. kohya writes dots as underscores, which cannot be undone."""
    for theirs, ours in NETWORKS.items():
        name = name.replace(theirs, ours)
    name = re.sub(r"^(unet|transformer|denoiser)\.|base_model\.model\.|text_model[._]|\.processor", "", name)
    name = re.sub(r"(self_attn)\.to_(q|k|v|out)$", r"\1.\2_proj", name)
    return re.sub(r"to_out$", "to_out.0", name).replace(".", "_")


def _shaped(lora: Lora, layer: nn.Module) -> Lora:
    """Trainers differ on whether a 1x1 convolution's LoRA is stored as a linear layer's."""
    weight = layer.get_parameter("weight")
    if math.prod((*weight.shape[2:], *lora.down.shape[2:], *lora.up.shape[2:])) != 1:
        return lora
    down, up = (half.reshape(*half.shape[:2], *weight.shape[2:]) for half in (lora.down, lora.up))
    return Lora(down, up, lora.scale)


def _fits(lora: Lora, layer: nn.Module | None) -> bool:
    if layer is None or not lora.down.ndim:
        return False
    outputs, *inputs = layer.get_parameter("weight").shape
    rank = len(lora.down)
    return (lora.down.shape, lora.up.shape) == ((rank, *inputs), (outputs, rank, *[1] * (len(inputs) - 1)))


def _family(concept: Concept) -> str | None:
    for kind, pattern in TRANSFORMERS.items():
        if any(re.search(pattern, name) for name in concept.lora):
            return kind
    widths = [lora.down.shape[1] for name, lora in concept.lora.items() if re.search(r"attn2.*to_[kv]", name)]
    widths += [sum(vector.shape[-1] for vector in concept.vectors)] if concept.vectors else []
    widths += [] if concept.image_prompt is None else [concept.image_prompt.shape[-1]]
    widths += [2048 for name in concept.lora if re.search("lora_te2|text_encoder_2|transformer_blocks.[1-9]", name)]
    widths += [lora.down.shape[1] for name, lora in concept.lora.items() if "self_attn" in name]
    return FAMILIES.get(widths[0]) if widths else None


def _check(concept: Concept, profile: Profile) -> None:
    config, layers = _skeleton(profile)
    misfits = [name for name, lora in concept.lora.items() if not _fits(lora, layers.get(name))]
    text = [layer.get_parameter("weight") for name, layer in layers.items() if re.search(FIRST_QUERY, name)]
    if concept.vectors and [vector.shape[1:] for vector in concept.vectors] != [weight.shape[1:] for weight in text]:
        misfits.append("its token")
    if concept.reference is not None and concept.reference.shape[1:2] != (config.in_channels + 1,):
        misfits.append("its reference picture")
    if concept.image_prompt is not None and concept.image_prompt.shape[-1:] != (text_width(config),):
        misfits.append("its image prompt")
    if misfits:
        theirs, ours = _family(concept), FAMILIES.get(text_width(config), profile.diffusion.model)
        origin = f"seems to be made for {theirs}" if theirs and theirs != ours else "was made for another model"
        other = f", or the profile {PROFILES[theirs]}" if theirs in PROFILES and theirs != ours else ""
        raise _Unusable(
            f"{origin}, but this profile draws with {ours}, which {misfits[0]} does not fit. "
            f"Use a LoRA made for {ours}{other}."
        )
    if not (concept.lora or concept.vectors) and concept.image_prompt is None:
        raise _Unusable("holds no LoRA and no token. Learn the concept again.")
    profile.check_method(concept.header.method)
