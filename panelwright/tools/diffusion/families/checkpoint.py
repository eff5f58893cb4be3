"""Loads a model's networks from the hub, a folder or one safetensors file, with the profile's LoRAs folded in."""

import functools
import hashlib
import inspect
import re
from pathlib import Path
from typing import Any, NamedTuple

import diffusers
import torch
import transformers
from huggingface_hub import hf_hub_download, snapshot_download

from panelwright.configs.drawing import LoraFile, Source
from panelwright.configs.profile import locate


class Layout(NamedTuple):
    """How diffusers stores a family."""

    pipeline: str
    denoiser: tuple[str, str]
    """Its folder and its class."""
    encoders: tuple[str, ...]
    """The classes in text_encoder and text_encoder_2."""
    controlnet: str | None
    home: str
    """The model that gives a single file what it lacks."""

    def classes(self) -> dict[str, Any]:
        folders = zip(("text_encoder", "text_encoder_2"), self.encoders, strict=False)
        denoiser = {self.denoiser[0]: getattr(diffusers, self.denoiser[1])}
        return denoiser | {folder: getattr(transformers, kind) for folder, kind in folders}


def is_single_file(source: Source) -> bool:
    return source.model.endswith(".safetensors")


def home(source: Source, layout: Layout) -> str:
    """Where the model's configs are."""
    return locate((source.configs or layout.home) if is_single_file(source) else source.model)


def file_of(model: str, name: str | None) -> Path:
    """A file itself, or one in a folder or on the hub."""
    model = locate(model)
    return Path(model, name or "") if name is None or Path(model).is_dir() else Path(hf_hub_download(model, name))


def _digest(path: Path) -> bytes:
    # The hub's cache links to a file by its SHA-256. A further link, to its shared store, is by another hash.
    if path.is_symlink() and (blob := re.search("blobs/([0-9a-f]{64})$", path.readlink().as_posix())):
        return bytes.fromhex(blob[1])
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


class Checkpoint:
    def __init__(self, source: Source, layout: Layout, dtype: torch.dtype) -> None:
        self._source, self._layout, self._dtype, self._variant = source, layout, dtype, source.variant or None
        self._single, self._classes = is_single_file(source), layout.classes()
        # A U-Net's single file holds the whole model, and a transformer's only the transformer.
        whole = [*self._classes, "vae"]
        self._in_file = (whole if "unet" in whole else whole[:1]) * self._single
        ending = f".{self._variant}" if self._variant else ""
        self._patterns = [f"*model{ending}.safetensors", f"*model{ending}-*.safetensors"]
        self.folder = self._fetch([part for part in whole if part not in self._in_file])

    def _fetch(self, parts: list[str]) -> Path:
        """A folder as it is; from the hub, only the files that are used."""
        if self._single and not Path(self._source.model).is_file():
            raise FileNotFoundError("there is no such file")
        if Path(model := home(self._source, self._layout)).is_dir():
            return Path(model)
        small = ["*.json", "tokenizer*/*"]
        weights = [f"{part}/{pattern}" for part in parts for pattern in self._patterns]
        return Path(snapshot_download(model, allow_patterns=small + weights))

    def load(self, kind: Any, source: str | Path, variant: str | None = None) -> Any:
        return kind.from_pretrained(source, dtype=self._dtype, variant=variant, use_safetensors=True)

    def _autoencoder(self, folder: str | Path, variant: str | None) -> Any:
        kind = getattr(diffusers, diffusers.AutoencoderKL.load_config(folder)["_class_name"])
        return self.load(kind, folder, variant)

    def _from_file(self, given: dict[str, Any]) -> dict[str, Any]:
        options = {"config": str(self.folder), "dtype": self._dtype}
        if len(self._in_file) == 1:
            [name] = self._in_file
            return {name: self._classes[name].from_single_file(self._source.model, subfolder=name, **options)}
        pipeline = getattr(diffusers, self._layout.pipeline).from_single_file(self._source.model, **options, **given)
        return {name: getattr(pipeline, name) for name in self._in_file}

    def networks(self) -> dict[str, Any]:
        """By their folders' names, on the CPU."""
        parts = {"vae": self._autoencoder(locate(self._source.vae), None)} if self._source.vae else {}
        parts |= self._from_file(parts) if self._single else {}
        for name, kind in self._classes.items():
            parts[name] = parts.get(name) or self.load(kind, self.folder / name, self._variant)
        parts["vae"] = parts.get("vae") or self._autoencoder(self.folder / "vae", self._variant)
        for lora in self._source.loras:
            self._fold_in(parts, lora)
        if self._source.controlnet and self._layout.controlnet:
            kind = getattr(diffusers, self._layout.controlnet)
            parts["controlnet"] = self.load(kind, locate(self._source.controlnet))
        return parts

    def _fold_in(self, parts: dict[str, Any], lora: LoraFile) -> None:
        kind, path = getattr(diffusers, self._layout.pipeline), file_of(lora.model, lora.weights)
        wanted = inspect.signature(kind).parameters
        given = {name: parts.get(name) for name, one in wanted.items() if one.default is one.empty}
        pipeline = kind(**given, **{"requires_safety_checker": False} if "safety_checker" in wanted else {})
        pipeline.load_lora_weights(str(path.parent), weight_name=path.name, use_safetensors=True)
        if not pipeline.get_list_adapters():
            raise ValueError(f"the LoRA {path.name} was made for another model")
        pipeline.fuse_lora(lora_scale=lora.scale, safe_fusing=True)
        pipeline.unload_lora_weights()

    @functools.cached_property
    def hash(self) -> str:
        """Of all that a concept is learned against."""
        folders = [self.folder / name for name in self._classes if name not in self._in_file]
        files = [path for folder in folders for pattern in self._patterns for path in sorted(folder.glob(pattern))]
        digest = hashlib.sha256(b"".join(map(_digest, [Path(self._source.model)] * self._single + files)))
        for lora in self._source.loras:
            digest.update(_digest(file_of(lora.model, lora.weights)) + repr(lora.scale).encode())
        return digest.hexdigest()[:24]
