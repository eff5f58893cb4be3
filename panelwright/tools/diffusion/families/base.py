"""The small interface that a model family implements, so that each kernel is written once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

import numpy as np
import torch
import transformers
from diffusers.hooks import apply_layerwise_casting
from PIL import Image
from torch import Tensor, nn

from panelwright.configs.drawing import Source
from panelwright.tools.device import best_device, half_precision
from panelwright.tools.diffusion import fused
from panelwright.tools.diffusion.families import text
from panelwright.tools.diffusion.families.checkpoint import Checkpoint, Layout, home
from panelwright.tools.diffusion.families.text import Parts
from panelwright.tools.diffusion.replay import Replays
from panelwright.tools.diffusion.schedule import Level
from panelwright.tools.residence import Residence, bytes_of

Conditions = dict[str, Tensor]
"""What the denoiser is told. Every tensor has a row for each picture."""


class Backbone(ABC):
    layout: ClassVar[Layout]
    gpu_dtype: ClassVar[torch.dtype]
    lora_targets: ClassVar[tuple[str, ...]]
    """The layers of an attention module that a learned LoRA changes."""
    text_targets: ClassVar[tuple[str, ...]]
    """Those that make keys and values of the words."""
    replayed_cells: ClassVar[int] = 0
    """Over no more latent cells than this, launching a pass takes longer than running it."""
    brings_its_own = True
    """Its networks go to the GPU one by one, as they are used."""

    self_attention: dict[str, Any]
    cross_attention: dict[str, Any]
    """The denoiser's attention modules, in its own order, named as `layers` are."""
    style_block: str
    """How the names begin of the layers that decide a picture's style more than its content."""

    def __init__(self, source: Source, residence: Residence) -> None:
        self.source, self.residence, self.device = source, residence, best_device()
        self.dtype = half_precision(self.device, self.gpu_dtype)
        self._checkpoint = Checkpoint(source, self.layout, self.dtype)
        parts = self._checkpoint.networks()
        for network in parts.values():
            network.requires_grad_(False).to(memory_format=torch.channels_last)
        self.denoiser, self.vae, self.controlnet = parts[self.layout.denoiser[0]], parts["vae"], parts.get("controlnet")
        names = list(self.layout.classes())[1:]
        self.encoders: Any = nn.ModuleList(parts[name] for name in names)
        folders = [self._checkpoint.folder / name.replace("text_encoder", "tokenizer") for name in names]
        self.tokenizers = [transformers.AutoTokenizer.from_pretrained(one, trust_remote_code=False) for one in folders]
        widths = self.vae.config.get("encoder_block_out_channels") or self.vae.config.block_out_channels
        self.factor: int = 2 ** (len(widths) - 1)
        """Pixels to a latent cell."""
        self.channels = int(self.vae.config.latent_channels)
        self.text_width = text_width(self.denoiser.config)
        self.replays = Replays(residence)
        self._prepare()
        self.layers = _layers(self.denoiser, list(self.encoders))
        """Every layer that a LoRA may change, in the denoiser and the text encoders."""
        if source.fused and fused.available(self.device):
            fused.install(*filter(None, (self.denoiser, self.vae, self.controlnet)))
        if residence.apart and bytes_of(self.denoiser) > residence.budget:
            self._store_in_8_bits()

    @classmethod
    def skeleton(cls, source: Source) -> tuple[Any, dict[str, nn.Module]]:
        """The denoiser's config and the model's `layers`, with shapes but no weights. It reads only config files."""
        (name, kind), *encoders = cls.layout.classes().items()
        model = home(source, cls.layout)
        with torch.device("meta"):
            denoiser = kind.from_config(kind.load_config(model, subfolder=name))
            built = [one(one.config_class.from_pretrained(model, subfolder=folder)) for folder, one in encoders]
        return denoiser.config, _layers(denoiser, built)

    def _store_in_8_bits(self) -> None:
        for network in filter(None, (self.denoiser, self.controlnet)):
            # The model's own method passes over every layer named "norm", which in FLUX.1 is a quarter of it.
            apply_layerwise_casting(network, torch.float8_e4m3fn, self.dtype, ("embed", "^proj_out$", "^norm_out"))

    @abstractmethod
    def _prepare(self) -> None:
        """Whatever else the family needs, once its networks are loaded."""

    @property
    def weights_hash(self) -> str:
        return self._checkpoint.hash

    @abstractmethod
    def levels(self, steps: int, size: tuple[int, int]) -> list[Level]:
        """From pure noise to clean: one more level than steps."""

    @abstractmethod
    def training_levels(self) -> list[Level]:
        """Every level that the model was trained on, least noisy first."""

    @abstractmethod
    def loss_weight(self, level: Level) -> float:
        """Turns squared error on the clean latents into the loss that the model was trained with."""

    def phrase_vectors(self, phrase: str) -> list[Tensor]:
        """For each text encoder, a row for each place that the phrase takes. A token starts from these."""
        tables = zip(self.tokenizers, (one.get_input_embeddings().weight for one in self.encoders), strict=True)
        return [table[text.ids(tokenizer, phrase)].to(self.device, torch.float32) for tokenizer, table in tables]

    def encode_text(self, texts: Sequence[Parts]) -> Conditions:
        with self.residence.holding(self.encoders):
            return self._encode_text(texts)

    @abstractmethod
    def _encode_text(self, texts: Sequence[Parts]) -> Conditions: ...

    def references(self, pictures: Sequence[Image.Image]) -> Conditions:
        """One row, with which a model that was trained for it draws from these pictures."""
        raise NotImplementedError

    def _autoencode(self, work: Callable[[], Tensor]) -> Tensor:
        with self.residence.holding(self.vae):
            return self.residence.retrying(work, self._tile)

    def _tile(self) -> bool:
        was = self.vae.use_tiling
        self.vae.enable_tiling()
        return not was

    def _normalise(self, latents: Tensor) -> Tensor:
        return (latents - float(self.vae.config.get("shift_factor") or 0)) * float(self.vae.config.scaling_factor)

    def _denormalise(self, latents: Tensor) -> Tensor:
        return latents / float(self.vae.config.scaling_factor) + float(self.vae.config.get("shift_factor") or 0)

    def _latents(self, pixels: Tensor) -> Tensor:
        """Of one picture, with values from -1 to 1."""

        def work() -> Tensor:
            output = self.vae.encode(pixels.to(self.vae.dtype, memory_format=torch.channels_last))
            return self._normalise((output.latents if "latents" in output else output.latent_dist.mode()).float())

        return self._autoencode(work)

    def encode(self, pictures: Sequence[Image.Image]) -> Tensor:
        pixels = (torch.from_numpy(np.array(picture))[None].permute(0, 3, 1, 2) for picture in pictures)
        return torch.cat([self._latents(one.to(self.device) / 127.5 - 1) for one in pixels])

    def _picture(self, latents: Tensor) -> Image.Image:
        def work() -> Tensor:
            own = self._denormalise(latents).to(self.vae.dtype, memory_format=torch.channels_last)
            pixels: Tensor = self.vae.decode(own).sample[0].float()
            return ((pixels + 1) * 127.5).clamp(0, 255).round().byte().permute(1, 2, 0).contiguous()

        return Image.fromarray(self._autoencode(work).cpu().numpy())

    def decode(self, latents: Tensor) -> list[Image.Image]:
        return [self._picture(row) for row in latents.split(1)]

    def hint(self, depth: Tensor | None) -> Tensor | None:
        """What the ControlNet is given for depth maps of one channel. It can be tiled as they can."""
        return None if depth is None or self.controlnet is None else depth.to(self.device, self.dtype)

    def networks(self, hint: Tensor | None) -> list[nn.Module]:
        """Those that a pass needs on the GPU."""
        return [self.denoiser] if hint is None or self.controlnet is None else [self.denoiser, self.controlnet]

    def predict(
        self, latents: Tensor, levels: Tensor, given: Conditions, hint: Tensor | None = None, scale: float = 1
    ) -> Tensor:
        """Estimates the clean latents. `levels` is a `schedule.table`, and the hint steers with strength `scale`."""
        with self.residence.holding(*self.networks(hint)):
            return self._predict(latents, levels, given, hint, scale)

    @abstractmethod
    def _predict(
        self, latents: Tensor, levels: Tensor, given: Conditions, hint: Tensor | None, scale: float
    ) -> Tensor: ...

    def learning(self) -> AbstractContextManager[object]:
        """Stands around each training step."""
        return nullcontext()

    def keeping(self, wanted: bool) -> AbstractContextManager[list[Tensor]]:
        """Collects what a U-Net's inner layers give. A pass that is given that as "deep" runs only the outer ones."""
        return nullcontext([])

    @abstractmethod
    def watch(self, words: str, maps: list[Tensor]) -> Iterator[Any]:
        """Hooks that note, for each layer, how much each place of one square picture draws on the last word."""

    @abstractmethod
    def attend_also(self, name: str, extra: Callable[[Tensor], Tensor]) -> Iterator[Any]:
        """Hooks that add `extra(queries)` to what a cross-attention gives. Both are (rows, places, width)."""


def text_width(config: Any) -> int:
    """Of the words that a denoiser reads, by which a file's family can be told."""
    return int(config.get("cross_attention_dim") or config.joint_attention_dim)


def _layers(denoiser: nn.Module, encoders: Sequence[nn.Module]) -> dict[str, nn.Module]:
    networks = zip(("denoiser", "text_encoder", "text_encoder_2"), (denoiser, *encoders), strict=False)
    return {
        name.replace(".text_model.", "."): layer  # only some of transformers' classes have that level
        for prefix, network in networks
        for name, layer in network.named_modules(prefix=prefix)
        if isinstance(layer, nn.Linear | nn.Conv2d)
    }
