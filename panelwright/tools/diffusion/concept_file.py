"""A concept as one safetensors file, which says of itself all that is needed to draw with it."""

import json
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import safetensors.torch
import torch
from torch import Tensor

from panelwright.values import Method, Value

HEADER = "panelwright"
"""The one key of the file's metadata: several would be written in any order, and a file is named by its bytes."""


class Header(Value):
    """The defaults describe the first files, which had no header."""

    format: Literal[1] = 1
    method: Method = "lora"
    style: bool = False
    words: str = ""
    """They stand for the mark, where no token was learned."""
    imported: bool = False
    """A LoRA made elsewhere was tuned on both sides of guidance. One learned here pushes away from the bare model."""
    weights: str = ""
    """The hash of the model that it was learned on."""


class Lora(NamedTuple):
    """Adds `scale * up @ down` to one layer's weight."""

    down: Tensor
    up: Tensor
    scale: float = 1


def _moved(tensors: dict[str, Tensor], device: torch.device | None, dtype: torch.dtype) -> dict[str, Tensor]:
    """In one piece, for a LoRA has a thousand small ones. Odd sizes go last, so that the rest stay aligned."""
    names = sorted(tensors, key=lambda name: tensors[name].numel() % 8)
    if not names:
        return {}
    whole = torch.cat([tensors[name].flatten() for name in names]).to(device, dtype)
    parts = whole.split([tensors[name].numel() for name in names])
    return {name: part.view(tensors[name].shape) for name, part in zip(names, parts, strict=True)}


@dataclass(eq=False)
class Concept:
    header: Header = field(default_factory=Header)
    vectors: list[Tensor] = field(default_factory=list)
    """The token: for each text encoder, a row for each place that it takes in the text."""
    lora: dict[str, Lora] = field(default_factory=dict)
    """By the names of `Backbone.layers`."""
    reference: Tensor | None = None
    """Each reference picture's latents, with the figure's mask as one more channel."""
    image_prompt: Tensor | None = None
    """IP-Adapter's tokens for the pictures, and then for as many blank ones."""

    def to_bytes(self) -> bytes:
        tensors: dict[str, Tensor | None] = {"reference": self.reference, "image_prompt": self.image_prompt}
        tensors |= {f"token.{index}": vector for index, vector in enumerate(self.vectors)}
        for layer, lora in self.lora.items():
            tensors |= {f"{layer}.lora_A.weight": lora.down, f"{layer}.lora_B.weight": lora.up}
        stored = _moved({n: t.detach() for n, t in tensors.items() if t is not None}, torch.device("cpu"), torch.half)
        stored = {name: tensor.clone() for name, tensor in stored.items()}
        # Kept apart, since small weights times a small scale would round to nothing.
        stored |= {
            f"{layer}.scale": torch.tensor(float(one.scale)) for layer, one in self.lora.items() if one.scale != 1
        }
        return safetensors.torch.save(stored, {HEADER: self.header.model_dump_json()})

    @classmethod
    def from_bytes(
        cls, data: bytes, device: torch.device | None = None, dtype: torch.dtype = torch.float32
    ) -> "Concept":
        stored = {name.replace("base_model.model.", "denoiser."): t for name, t in safetensors.torch.load(data).items()}
        tensors = _moved({name: t for name, t in stored.items() if not name.endswith(".scale")}, device, dtype)
        layers = sorted(name.removesuffix(".lora_A.weight") for name in tensors if name.endswith(".lora_A.weight"))
        return cls(
            read_header(data),
            [torch.atleast_2d(tensors[name]) for name in sorted(tensors) if name.startswith("token.")],
            {
                n: Lora(
                    tensors[f"{n}.lora_A.weight"], tensors[f"{n}.lora_B.weight"], float(stored.get(f"{n}.scale", 1))
                )
                for n in layers
            },
            tensors.get("reference"),
            tensors.get("image_prompt"),
        )


def read_header(data: bytes) -> Header:
    table = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return Header.model_validate_json((table.get("__metadata__") or {}).get(HEADER, "{}"))
