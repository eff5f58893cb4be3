"""Loads vision models, from safetensors only and with no remote code. `Models` takes them to the device."""

from typing import Any

import torch
import transformers

from panelwright.configs.profile import locate
from panelwright.tools.device import best_device, half_precision


def load_network(kind: Any, name: str, half: bool = False, **options: Any) -> Any:
    dtype = half_precision(best_device()) if half else torch.float32
    model = kind.from_pretrained(locate(name), dtype=dtype, use_safetensors=True, trust_remote_code=False, **options)
    return model.requires_grad_(False)


def load_processor(name: str, kind: Any = transformers.AutoImageProcessor) -> Any:
    return kind.from_pretrained(locate(name), trust_remote_code=False)
