"""Finds things by name: with a detector and SAM, or with one segmenter whose classes are the names."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
import torch.nn.functional as F
import transformers
from PIL import Image
from scipy import ndimage
from torchvision.ops import nms

from panelwright.configs.profile import locate
from panelwright.tools.bench import Bench
from panelwright.tools.device import best_device
from panelwright.tools.vision.masks import Mask, grow

SMALLEST = 0.003
"""Of the picture's area. Anything smaller is a speck."""


@dataclass
class Found:
    mask: Mask
    scores: dict[str, float]
    """How well it answers to each of the labels that were asked for."""


class Finder(Protocol):
    def find(self, picture: Image.Image, labels: Sequence[str]) -> list[Found]: ...

    def outline(self, picture: Image.Image, label: str) -> Mask:
        """Every pixel of `label`, even where it touches something else."""


def load_network(kind: Any, name: str) -> Any:
    model = kind.from_pretrained(locate(name), dtype=torch.float32, use_safetensors=True, trust_remote_code=False)
    return model.requires_grad_(False).to(best_device())


def load_processor(name: str, kind: Any = transformers.AutoImageProcessor) -> Any:
    return kind.from_pretrained(locate(name), trust_remote_code=False)


class SegmenterFinder:
    """Class 0 is scenery. Each connected patch of anything else is one thing."""

    def __init__(self, name: str) -> None:
        self.model = load_network(transformers.AutoModelForSemanticSegmentation, name)
        self.processor = load_processor(name)
        ids = {label: index for index, label in self.model.config.id2label.items()}
        # A config may list groups of classes that the model cannot be trusted to tell apart.
        alike = {label: group for group in getattr(self.model.config, "alike", ()) for label in group}
        self._classes = {label: [ids[one] for one in alike.get(label, [label])] for label in ids}
        # A story's sheets are looked at again for every panel.
        self._segmented = functools.lru_cache(6)(self._segment)

    def _segment(self, pixels: bytes, size: tuple[int, int]) -> Any:
        inputs = self.processor(Image.frombytes("RGB", size, pixels), return_tensors="pt").to(self.model.device)
        return self.model(**inputs).logits.softmax(1)

    def _chances(self, picture: Image.Image, labels: Sequence[str]) -> Any:
        chances = self._segmented(picture.tobytes(), picture.size)
        wanted = torch.stack([chances[:, 0], *(chances[:, self._classes[label]].sum(1) for label in labels)], 1)
        return F.interpolate(wanted, picture.size[::-1], mode="bilinear")[0].cpu().numpy()

    def outline(self, picture: Image.Image, label: str) -> Mask:
        scenery, named = self._chances(picture, [label])
        return np.asarray((scenery < 0.5) & (named > 0.15))

    def find(self, picture: Image.Image, labels: Sequence[str]) -> list[Found]:
        scenery, *named = self._chances(picture, labels)
        # Parts a hair's breadth apart, such as a boat and its sail, are one thing.
        patches, count = ndimage.label(grow(scenery < 0.5, min(picture.size) / 100))
        patches *= scenery < 0.5
        masks = [mask for index in range(1, count + 1) if (mask := patches == index).mean() >= SMALLEST]
        return [
            Found(mask, {label: float(chance[mask].mean()) for label, chance in zip(labels, named, strict=True)})
            for mask in masks
        ]


class GroundedFinder:
    """Grounding DINO draws the boxes and SAM fills them."""

    def __init__(self, detector: str, segmenter: str) -> None:
        self.detector = load_network(transformers.AutoModelForZeroShotObjectDetection, detector)
        self.detector_processor = load_processor(detector, transformers.AutoProcessor)
        self.segmenter = load_network(transformers.SamModel, segmenter)
        self.segmenter_processor = load_processor(segmenter, transformers.SamProcessor)

    def find(self, picture: Image.Image, labels: Sequence[str]) -> list[Found]:
        # One label to a query: the detector runs neighbouring phrases together.
        results = [self._detect(picture, label) for label in labels]
        if not any(len(result["boxes"]) for result in results):
            return []
        boxes, scores = (torch.cat([result[key] for result in results]).cpu() for key in ("boxes", "scores"))
        named = [label for label, result in zip(labels, results, strict=True) for _ in result["scores"]]
        kept = nms(boxes, scores, 0.6)[:8].tolist()
        return [
            Found(mask, {label: float(scores[index]) * (label == named[index]) for label in labels})
            for index, mask in zip(kept, self.fill(picture, boxes[kept].tolist()), strict=True)
            if mask.mean() >= SMALLEST
        ]

    def outline(self, picture: Image.Image, label: str) -> Mask:
        nothing = np.zeros(picture.size[::-1], bool)
        return np.asarray(np.any([nothing, *(one.mask for one in self.find(picture, [label]))], axis=0))

    def _detect(self, picture: Image.Image, label: str) -> Any:
        inputs = self.detector_processor(images=picture, text=[[label]], return_tensors="pt").to(self.detector.device)
        return self.detector_processor.post_process_grounded_object_detection(
            self.detector(**inputs), inputs.input_ids, threshold=0.3, target_sizes=[picture.size[::-1]]
        )[0]

    def fill(self, picture: Image.Image, boxes: list[list[float]]) -> list[Mask]:
        inputs = self.segmenter_processor(picture, input_boxes=[boxes], return_tensors="pt")
        device = self.segmenter.device
        output = self.segmenter(
            inputs.pixel_values.to(device), input_boxes=inputs.input_boxes.float().to(device), multimask_output=False
        )
        [masks] = self.segmenter_processor.post_process_masks(
            output.pred_masks.cpu(), inputs.original_sizes, inputs.reshaped_input_sizes
        )
        return list(np.asarray(masks[:, 0]))


def finder(bench: Bench) -> Finder:
    vision = bench.profile.vision
    if vision.detector:
        return bench.models.get(
            f"{vision.detector} with {vision.segmenter}", GroundedFinder, vision.detector, vision.segmenter
        )
    return bench.models.get(vision.segmenter, SegmenterFinder, vision.segmenter)


def main_subject(bench: Bench, picture: Image.Image, label: str) -> Mask:
    """The subject of a sheet. Where nothing is found, the whole picture stands for it."""
    found = finder(bench).find(picture, [label])
    if not found:
        return np.ones(picture.size[::-1], bool)
    return max(found, key=lambda one: (one.scores[label] + 0.05) * one.mask.mean()).mask
