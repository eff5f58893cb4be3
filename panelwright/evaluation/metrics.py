"""Each metric, as docs/evaluation.md defines it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from panelwright.configs.profile import Profile
from panelwright.evaluation.material import SIDE, Cutout, Material
from panelwright.evaluation.networks import Clip, Lpips
from panelwright.memory.panels import Panel
from panelwright.tools.audit.inspect import inspect_panel
from panelwright.tools.vision.colours import lab
from panelwright.tools.vision.features import features
from panelwright.tools.vision.viewer import viewer

Forms = dict[str, list[float]]
"""A metric's values, under the suffix of each of its forms."""
Pair = tuple[Image.Image, Image.Image]
CLIP_SCORE = 2.5
"""CLIPScore's factor, in which Make-A-Storyboard reports its text alignment."""


class Metric(NamedTuple):
    model: Callable[[Profile], str]
    measure: Callable[[Material], Forms]


def _pairs(material: Material) -> dict[str, list[Pair]]:
    figures = ([one.picture for one in own] for own in material.figures.by_sheet.values())
    return {
        "": list(combinations(material.panels, 2)),
        "-fg": [pair for own in figures for pair in combinations(own, 2)],
        "-edit": material.edits,
    }


def _cosines(pairs: Sequence[Pair], embed: Callable[[list[Image.Image]], Tensor]) -> list[float]:
    distinct = {id(picture): picture for pair in pairs for picture in pair}
    vectors = dict(zip(distinct, embed(list(distinct.values())) if pairs else (), strict=True))
    return [float(vectors[id(one)] @ vectors[id(other)]) for one, other in pairs]


def _clip(material: Material) -> Clip:
    name = material.bench.profile.evaluation.clip
    return material.bench.models.get(name, Clip, name)


def _clip_i(material: Material) -> Forms:
    clip = _clip(material)
    return {form: _cosines(pairs, clip.pictures) for form, pairs in _pairs(material).items()}


def _dino(material: Material) -> Forms:
    def embed(pictures: list[Image.Image]) -> Tensor:
        return torch.stack([features(material.bench, ImageOps.fit(one, (SIDE, SIDE))).whole for one in pictures])

    return {form: _cosines(pairs, embed) for form, pairs in _pairs(material).items()}


def _lpips(material: Material) -> Forms:
    name = material.bench.profile.evaluation.lpips
    lpips = material.bench.models.get(f"LPIPS on {name}", Lpips, name)
    return {form: [lpips.distance(*pair) for pair in pairs] for form, pairs in _pairs(material).items()}


def _texts(material: Material) -> list[str]:
    """Each page, with kinds for names, which a picture cannot show."""
    story, texts = material.story, []
    for panel in story.panels:
        doing = [f"a {story.noun(a.subject)} {a.action}".strip() for a in panel.appearances]
        texts.append(", ".join(filter(None, [" and ".join(doing), story.plate(panel).description])))
    return texts


def _clip_t(material: Material) -> Forms:
    return {"": _clip(material).agreement(material.panels, _texts(material))}


def _text_alignment(material: Material) -> Forms:
    return {"": [CLIP_SCORE * max(0, cosine) for cosine in _clip_t(material)[""]]}


def _image_alignment(material: Material) -> Forms:
    story, clip, values = material.story, _clip(material), []
    for panel, picture in zip(story.panels, material.panels, strict=True):
        sheets = [story.sheets[a.sheet] for a in panel.appearances if story.character(a.subject)]
        groups = [[material.picture(s.picture) for s in own if s.picture] for own in (sheets, [story.plate(panel)])]
        values.append(fmean(fmean(_cosines([(picture, one) for one in own], clip.pictures)) for own in groups if own))
    return {"": values}


def _hps(material: Material) -> Forms:
    settings = material.bench.profile.evaluation
    hps = material.bench.models.get(settings.hps, Clip, settings.hps_architecture, settings.hps)
    return {"": hps.agreement(material.panels, _texts(material))}


def _questions(material: Material, panel: Panel) -> Iterator[tuple[str, bool]]:
    """With the right answers. Some are no, or a model that always agrees would score 1."""
    story = material.story
    shown = {story.noun(a.subject) for a in panel.appearances}
    for noun in dict.fromkeys([*sorted(shown), *(who.category for who in story.characters)]):
        yield f"Is there a {noun} in this picture?", noun in shown
    yield from ((f"Is the {story.noun(a.subject)} {a.action}?", True) for a in panel.appearances if a.action)
    yield from ((f"Is this place: {scene.description}?", scene.id == panel.scene) for scene in story.scenes[:4])


def _tifa(material: Material) -> Forms:
    values = []
    for panel, picture in zip(material.story.panels, material.panels, strict=True):
        questions, answers = zip(*_questions(material, panel), strict=True)
        chances = viewer(material.bench).chances(picture, questions)
        values.append(
            fmean(chance != 0.5 and (chance > 0.5) == yes for chance, yes in zip(chances, answers, strict=True))
        )
    return {"": values}


def _on_model(material: Material) -> Forms:
    values: list[float] = []
    for panel in material.story.panels:
        faulty = {fault.subject for fault in inspect_panel(material.bench, material.briefing.inspection(panel)).faults}
        values += [float(who not in faulty) for who in material.story.cast_of(panel)]
    return {"": values}


def _copied(one: Cutout, other: Cutout) -> bool:
    """The same outline and colours, at any size and facing either way."""
    ours, theirs = lab(one.picture), lab(other.picture)
    return any(
        (one.mask & mask).sum() > 0.93 * (one.mask | mask).sum()
        and np.linalg.norm(ours - colours, axis=2)[one.mask & mask].mean() < 8
        for mask, colours in ((other.mask, theirs), (other.mask[:, ::-1], theirs[:, ::-1]))
    )


def _copy_paste(material: Material) -> Forms:
    values = []
    for sheet, own in material.figures.by_sheet.items():
        seen = [material.sheet(sheet), *own]
        values += [float(any(_copied(one, other) for other in seen[:index])) for index, one in enumerate(own, 1)]
    return {"": values}


METRICS = {
    "clip-i": Metric(lambda profile: profile.evaluation.clip, _clip_i),
    "clip-t": Metric(lambda profile: profile.evaluation.clip, _clip_t),
    "dino": Metric(lambda profile: profile.vision.features, _dino),
    "lpips": Metric(lambda profile: profile.evaluation.lpips, _lpips),
    "text-alignment": Metric(lambda profile: profile.evaluation.clip, _text_alignment),
    "image-alignment": Metric(lambda profile: profile.evaluation.clip, _image_alignment),
    "tifa": Metric(lambda profile: profile.language.viewer or profile.vision.viewer, _tifa),
    "hps": Metric(lambda profile: profile.evaluation.hps, _hps),
    "on-model": Metric(lambda profile: f"{profile.vision.features} with {profile.vision.viewer}", _on_model),
    "head-count": Metric(
        lambda profile: profile.vision.segmenter, lambda material: {"": list(map(float, material.figures.counts_agree))}
    ),
    "copy-paste": Metric(lambda profile: profile.vision.segmenter, _copy_paste),
}
