"""Loads vision models, from safetensors only and with no remote code."""

from typing import Any

import torch
import transformers

from panelwright.configs.profile import locate
from panelwright.tools.device import best_device


def load_network(kind: Any, name: str, **options: Any) -> Any:
    model = kind.from_pretrained(
        locate(name), dtype=torch.float32, use_safetensors=True, trust_remote_code=False, **options
    )
    return model.requires_grad_(False).to(best_device())


def load_processor(name: str, kind: Any = transformers.AutoImageProcessor) -> Any:
    return kind.from_pretrained(locate(name), trust_remote_code=False)
