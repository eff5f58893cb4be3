"""The networks behind the papers' metrics. All but DINO come with the extra `evaluate`."""

from collections.abc import Sequence
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from torch import Tensor
from torchvision.transforms.functional import to_tensor

from panelwright.tools.device import best_device


class Clip:
    """`name` is as open_clip takes it. `weights` replaces its own, and is a file, or a hub id and a file in it."""

    def __init__(self, name: str, weights: str | None = None) -> None:
        import open_clip

        if weights and not Path(weights).is_file():
            weights = hf_hub_download(*weights.rsplit("/", 1))
        self.model, _, self._prepare = open_clip.create_model_and_transforms(
            name, device=best_device(), load_weights=not weights, require_pretrained=not weights
        )
        if weights:
            self.model.load_state_dict(torch.load(weights, "cpu", weights_only=True)["state_dict"])
        self.model.eval().requires_grad_(False)
        self._tokenize = open_clip.get_tokenizer(name)

    def pictures(self, pictures: Sequence[Image.Image]) -> Tensor:
        batches = torch.stack([self._prepare(picture) for picture in pictures]).split(16)
        return torch.cat([self.model.encode_image(batch.to(best_device()), normalize=True) for batch in batches]).cpu()

    def agreement(self, pictures: Sequence[Image.Image], texts: Sequence[str]) -> list[float]:
        words = self.model.encode_text(self._tokenize(list(texts)).to(best_device()), normalize=True).cpu()
        return [float(cosine) for cosine in (self.pictures(pictures) * words).sum(1)]


class Lpips:
    def __init__(self, backbone: str) -> None:
        from torchmetrics.image.lpip import LearnedPerceptualImagePatchSimilarity

        self.model = LearnedPerceptualImagePatchSimilarity(backbone, normalize=True).to(best_device())

    @torch.no_grad()
    def distance(self, one: Image.Image, other: Image.Image) -> float:
        return float(self.model(*(to_tensor(p.resize((256, 256)))[None].to(best_device()) for p in (one, other))))
