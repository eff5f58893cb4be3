"""Puts concepts' LoRAs on the shared denoiser for the length of one call, each batch row under its own."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import peft
import safetensors.torch
from peft.tuners.lora import LoraLayer
from torch import Tensor

from panelwright.tools.diffusion.backbone import Backbone

NO_ADAPTER = "__base__"


@dataclass
class Concept:
    vectors: list[Tensor]
    lora: dict[str, Tensor]

    @property
    def rank(self) -> int:
        return next(len(weight) for name, weight in self.lora.items() if "lora_A" in name)

    def to_bytes(self) -> bytes:
        tensors = {f"token.{i}": vector for i, vector in enumerate(self.vectors)} | self.lora
        return safetensors.torch.save({name: t.detach().half().cpu().contiguous() for name, t in tensors.items()})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Concept":
        tensors = safetensors.torch.load(data)
        return cls([tensors.pop(name) for name in sorted(tensors) if name.startswith("token.")], tensors)


@contextmanager
def adapted(backbone: Backbone, ranks: dict[str, int]) -> Iterator[Any]:
    """Yields the peft model that holds one fresh adapter for each name, and takes them all off afterwards."""
    model = None
    try:
        for name, rank in ranks.items():
            config = peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=backbone.lora_targets)
            if model is None:
                model = peft.get_peft_model(backbone.denoiser, config, name).eval()
            else:
                model.add_adapter(name, config)
        yield model and model.eval()
    finally:
        if model is not None:
            model.unload()


@contextmanager
def routed(backbone: Backbone, names: Sequence[str]) -> Iterator[None]:
    """Sends row `i` of every batch through the adapter `names[i]`, by peft's mixed-batch path."""

    def choose(layer: Any, arguments: Any, keywords: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        return arguments, keywords | {"adapter_names": list(names)}

    with ExitStack() as hooks:
        for layer in backbone.denoiser.modules():
            if isinstance(layer, LoraLayer):
                hooks.enter_context(layer.register_forward_pre_hook(choose, with_kwargs=True))
        yield
