"""Folders of weights. A checkpoint has the shipped layout at full precision, so either can start a run."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

SHIPPED = Path(__file__).parents[1] / "panelwright/pocket"
PARTS = ("model", "adapter", "finder", "depth", "upscaler")
LIMIT = 45_000_000
"""Bytes of weights that the package may hold."""

LARGE = 30_000
"""A tensor with more values than this ships as float8."""
DELICATE = {"vae", "upscaler", "judge"}
"""These stay in float16. The first two give pixels that are used as they are, and the judge does not ship."""


def copy_parts(source: Path, target: Path) -> None:
    for part in PARTS:
        if (source / part).is_dir():
            shutil.copytree(source / part, target / part, copy_function=shutil.copyfile, dirs_exist_ok=True)


def save(model: Any, folder: Path) -> None:
    """`save_pretrained`, such that a run which is killed leaves whole files."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        model.save_pretrained(scratch)
        for file in Path(scratch).iterdir():
            file.replace(folder / file.name)


def narrow(tensor: Tensor, delicate: bool) -> Tensor:
    if not tensor.is_floating_point():
        return tensor
    return tensor.to(torch.float8_e4m3fn if tensor.numel() > LARGE and not delicate else torch.float16)


def export(checkpoint: Path, out: Path) -> int:
    """Writes the folder as it would ship, and returns the bytes of weights in it."""
    shutil.copytree(checkpoint, out, ignore=shutil.ignore_patterns("*.safetensors"), dirs_exist_ok=True)
    for file in checkpoint.rglob("*.safetensors"):
        tensors = {name: narrow(value, file.parent.name in DELICATE) for name, value in load_file(file).items()}
        save_file(tensors, out / file.relative_to(checkpoint), {"format": "pt"})
    for file in out.glob("model/*/config.json"):  # diffusers notes the folder that a model was loaded from
        config = {name: value for name, value in json.loads(file.read_text()).items() if name != "_name_or_path"}
        file.write_text(json.dumps(config, indent=2) + "\n")
    return sum(file.stat().st_size for part in PARTS for file in (out / part).rglob("*.safetensors"))
