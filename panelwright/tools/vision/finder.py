"""Finds things by name: with a detector and SAM, or with one segmenter whose classes are the names."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import torch
import torch.nn.functional as F
import transformers
from PIL import Image
from scipy import ndimage
from torchvision.ops import nms

from panelwright.tools.bench import Bench
from panelwright.tools.device import best_device
from panelwright.tools.vision import paper
from panelwright.tools.vision.masks import Mask, bounds, grow
from panelwright.tools.vision.networks import load_network, load_processor
from panelwright.tools.vision.sam import CPU_SIDE, Sam, enlarge
from panelwright.tools.vision.scale import reduced, resized
from panelwright.tools.vision.subject import striking_subject

SMALLEST = 0.003
"""Of the picture's area. Anything smaller is a speck."""
TRAINED_SIDE = 256
UNNAMED = 0.4
"""How well any figure answers to a label that the segmenter has no class for."""


@dataclass
class Found:
    mask: Mask
    scores: dict[str, float]
    """How well it answers to each of the labels that were asked for."""
    leanings: dict[str, float] = field(default_factory=dict)
    """The same with no allowance for labels that are easily confused, such as girl and boy. A hint, and no more."""


class Finder(Protocol):
    def knows(self, picture: Image.Image) -> bool:
        """Whether the picture is of a world in which it can be trusted."""

    def find(self, picture: Image.Image, labels: Sequence[str]) -> list[Found]: ...

    def outline(self, picture: Image.Image, label: str) -> Mask:
        """Every pixel of `label`, even where it touches something else."""


class SegmenterFinder:
    """Class 0 is scenery. Each connected patch of anything else is one thing."""

    def __init__(self, name: str) -> None:
        self.model = load_network(transformers.AutoModelForSemanticSegmentation, name)
        self.processor = load_processor(name)
        ids = {label: index for index, label in self.model.config.id2label.items()}
        # A config may list groups of classes that the model cannot be trusted to tell apart.
        alike = {label: group for group in getattr(self.model.config, "alike", ()) for label in group}
        self._classes = {label: [ids[one] for one in alike.get(label, [label])] for label in ids}
        self._ids = ids
        # Several questions are asked of one picture in a row.
        self._segmented = functools.lru_cache(1)(self._segment)

    def _segment(self, pixels: bytes, size: tuple[int, int]) -> Any:
        picture = _at_trained_scale(Image.frombytes("RGB", size, pixels))
        return self.model(**self.processor(picture, return_tensors="pt").to(self.model.device)).logits.softmax(1)[0]

    def _chances(self, picture: Image.Image, classes: Sequence[list[int]]) -> Any:
        chances = self._segmented(picture.tobytes(), picture.size)
        wanted = torch.stack([chances[some].sum(0) for some in classes])
        return F.interpolate(wanted[None], picture.size[::-1], mode="bilinear")[0].cpu().numpy()

    def knows(self, picture: Image.Image) -> bool:
        """In its own world it wavers only along a figure's edge. Elsewhere it wavers over whole regions."""
        chances = self._segmented(picture.tobytes(), picture.size)
        things, wavering = chances[0] < 0.5, (chances[0] - 0.5).abs() < 0.4
        if things.float().mean() < SMALLEST:
            return bool(wavering.float().mean() < SMALLEST) and _flatness(_at_trained_scale(picture)) > 0.7
        kinds = {tuple(classes) for classes in self._classes.values()} - {(0,)}
        on_things = chances[:, things]
        sureness = torch.stack([on_things[list(kind)].sum(0) for kind in kinds]).amax(0).mean()
        return bool(wavering.sum() < 0.5 * things.sum() and sureness > 0.64)

    def outline(self, picture: Image.Image, label: str) -> Mask:
        scenery, named = self._chances(picture, [[0], self._classes.get(label, [])])
        return np.asarray((scenery < 0.5) & (named > 0.15))

    def find(self, picture: Image.Image, labels: Sequence[str]) -> list[Found]:
        things = self._chances(picture, [[0]])[0] < 0.5
        # Parts a hair's breadth apart, such as a boat and its sail, are one thing.
        patches, count = ndimage.label(grow(things, min(picture.size) / 100))
        patches *= things
        masks = [mask for index in range(1, count + 1) if (mask := patches == index).mean() >= SMALLEST]
        return self.rate(picture, masks, labels)

    def rate(self, picture: Image.Image, masks: Sequence[Mask], labels: Sequence[str]) -> list[Found]:
        found = [Found(mask, dict.fromkeys(labels, UNNAMED)) for mask in masks]
        for label in filter(self._ids.__contains__, labels):
            allowing, exact = self._chances(picture, [self._classes[label], [self._ids[label]]])
            for one in found:
                one.scores[label], one.leanings[label] = float(allowing[one.mask].mean()), float(exact[one.mask].mean())
        return found


def _at_trained_scale(picture: Image.Image) -> Image.Image:
    factor = TRAINED_SIDE / (picture.width * picture.height) ** 0.5
    if 0.85 < factor < 1.2:
        return picture
    width, height = (max(32, round(side * factor / 8) * 8) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.LANCZOS)


def _flatness(picture: Image.Image) -> float:
    """The share of pixels that are the colour of their neighbours."""
    steps = np.abs(np.gradient(np.asarray(picture, np.float32), axis=(0, 1)))
    return float((steps.max(3).sum(0) < 4).mean())


class GroundedFinder:
    """Grounding DINO draws the boxes and SAM fills them."""

    def __init__(self, detector: str, segmenter: str) -> None:
        self.detector = load_network(transformers.AutoModelForZeroShotObjectDetection, detector)
        self.detector_processor = load_processor(detector, transformers.AutoProcessor)
        size = self.detector_processor.image_processor.size
        if best_device().type == "cpu" and size.shortest_edge:  # it was trained on sides from 480 to 800
            size.shortest_edge = CPU_SIDE
        self.sam = Sam(segmenter)
        self.segmenter = self.sam.model  # the memory budget counts only the networks that it can see
        # Drawing, editing and auditing all ask about one picture.
        self._detected = functools.lru_cache(24)(self._detect)

    def knows(self, picture: Image.Image) -> bool:
        return True

    def find(self, picture: Image.Image, labels: Sequence[str]) -> list[Found]:
        # One label to a query: the detector runs neighbouring phrases together.
        pixels = picture.tobytes()
        results = [self._detected(pixels, picture.size, label) for label in labels]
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

    def _detect(self, pixels: bytes, size: tuple[int, int], label: str) -> Any:
        picture = Image.frombytes("RGB", size, pixels)
        label = label.replace(".", " ")  # a full stop ends a phrase, and the processor refuses one inside a label
        inputs = self.detector_processor(images=picture, text=[[label]], return_tensors="pt").to(self.detector.device)
        return self.detector_processor.post_process_grounded_object_detection(
            self.detector(**inputs), inputs.input_ids, threshold=0.3, target_sizes=[picture.size[::-1]]
        )[0]

    def fill(self, picture: Image.Image, boxes: list[list[float]]) -> list[Mask]:
        fractions = (torch.tensor(boxes) / torch.tensor(picture.size * 2)).tolist()
        return [enlarge(logits, picture.size) for logits in self.sam.in_boxes(picture, fractions)]


def finder(bench: Bench) -> Finder:
    vision = bench.profile.vision
    if vision.detector:
        return bench.models.get(
            f"{vision.detector} with {vision.segmenter}", GroundedFinder, vision.detector, vision.segmenter
        )
    return bench.models.get(vision.segmenter, SegmenterFinder, vision.segmenter)


def main_subject(bench: Bench, picture: Image.Image, label: str) -> Mask:
    """The subject of a sheet, or of a user's picture. Where nothing is found, the whole picture stands for it."""
    small, own = reduced(picture), finder(bench)
    mask = paper.mounted(small)
    # The image model's own sheets belong to the finder's world, however unsure of one it is.
    ours = picture.size == (bench.profile.diffusion.size,) * 2 and paper.is_bare(small)
    if mask is None and (ours or own.knows(small)) and (found := own.find(small, [label])):
        mask = max(found, key=lambda one: (one.scores[label] + 0.05) * one.mask.mean()).mask
    if mask is None:
        mask = paper.drawn(small)
    if mask is None and not ours and not bench.profile.vision.detector:
        mask = striking_subject(bench, small, label)
        # In a picture cropped to its figure, what strikes the eye may be only the face.
        filling = [one.mask for one in own.find(small, [label]) if bounds(one.mask).area > 0.7]
        if filling and mask is not None and bounds(mask).area < 0.35 and filling[0][mask].mean() > 0.9:
            mask = filling[0]
    return np.ones(picture.size[::-1], bool) if mask is None else resized(mask, picture.size)
