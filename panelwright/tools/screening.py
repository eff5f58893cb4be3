"""Screens pictures for sexual content with a stock classifier, before any leaves the worker that drew it."""

import io
from collections.abc import Iterable

import transformers
from PIL import Image

from panelwright.errors import Flagged, Mistake
from panelwright.tools.bench import Bench
from panelwright.tools.vision.networks import load_network, load_processor


class Classifier:
    def __init__(self, name: str, labels: tuple[str, ...]) -> None:
        self.model = load_network(transformers.AutoModelForImageClassification, name)
        self.processor = load_processor(name)
        known = {label.casefold(): index for index, label in self.model.config.id2label.items()}
        if unknown := [label for label in labels if label.casefold() not in known]:
            raise Mistake(f'{name} has no class "{unknown[0]}". Set screening.labels to some of: {", ".join(known)}.')
        self._classes = [known[label.casefold()] for label in labels]

    def score(self, picture: Image.Image) -> float:
        # A processor that crops would never see the ends of a wide panel.
        square = picture.convert("RGB").resize((min(picture.size),) * 2)
        inputs = self.processor(square, return_tensors="pt").to(self.model.device)
        return float(self.model(**inputs).logits.softmax(1)[0, self._classes].sum())


def classifier(bench: Bench) -> Classifier:
    settings = bench.profile.screening
    return bench.models.get(f"{settings.model} (screening.model)", Classifier, settings.model, settings.labels)


def _passes(bench: Bench, picture: Image.Image) -> bool:
    return classifier(bench).score(picture) < bench.profile.screening.threshold


def screen(bench: Bench, made: Iterable[tuple[str, bytes]]) -> None:
    """Masks, which have one channel, are passed over."""
    pictures = (Image.open(io.BytesIO(data)) for name, data in made if name.endswith(".png"))
    if not all(_passes(bench, picture) for picture in pictures if picture.mode != "L"):
        raise Flagged("A picture was flagged as sexual content.")


def veiled(bench: Bench, preview: Image.Image) -> Image.Image:
    return preview if _passes(bench, preview) else Image.new("RGB", preview.size, "gray")
