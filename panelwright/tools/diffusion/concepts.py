"""Make-A-Storyboard 4.2: each concept is learned apart from every other, by any of the methods that it plugs into."""

from statistics import fmean

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion import image_prompt
from panelwright.tools.diffusion.adapters import TrainableLora
from panelwright.tools.diffusion.backbone import Backbone, backbone
from panelwright.tools.diffusion.captions import nearest_style, posed
from panelwright.tools.diffusion.concept_file import Concept, Header
from panelwright.tools.diffusion.fitting import Example, Trained, fit
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.diffusion.passes import with_concepts
from panelwright.tools.diffusion.recipes import RECIPES, Recipe
from panelwright.tools.diffusion.views import View, views_of
from panelwright.tools.requests import LearnConcept, Learned
from panelwright.values import derive_seed


def learn_concept(bench: Bench, request: LearnConcept) -> Learned:
    """Learns one subject or style from its pictures, by the request's method."""
    bench.profile.check_method(request.method)
    model, recipe = backbone(bench), RECIPES[request.method]
    views = [views_of(bench, request, bench.picture(name)) for name in request.pictures]
    header = Header(method=request.method, style=request.kind == "style", weights=model.weights_hash)
    concept, losses = Concept(header.but(words=recipe.words)), [0.0]
    if recipe.shows == "image prompt":
        concept.image_prompt = image_prompt.embed(bench, [own[0].filled() for own in views])
    elif header.style:
        losses = _learn_style(bench, request, concept, [view for own in views for view in own])
    else:
        losses = _learn_subject(bench, request, concept, views)
        # Where no words hold a look, a short run alone misses small things, such as a scarf.
        wordless = request.kind == "character" and not request.described
        if recipe.shows == "reference" or (
            request.method == "lora" and wordless and bench.profile.concepts.show_picture
        ):
            concept.reference = _reference(model, [own[0] for own in views])
    third = max(1, len(losses) // 3)
    return Learned(
        file=bench.keep(concept.to_bytes(), "safetensors"),
        first_loss=round(fmean(losses[:third]), 4),
        last_loss=round(fmean(losses[-third:]), 4),
    )


@torch.no_grad()
def _latents(bench: Bench, views: list[View]) -> Tensor:
    side = bench.profile.diffusion.scaled(bench.profile.concepts.scale)
    return backbone(bench).encode([view.picture.resize((side, side), Image.Resampling.LANCZOS) for view in views])


def _reference(model: Backbone, views: list[View]) -> Tensor:
    masks = torch.from_numpy(np.stack([np.asarray(view.mask) for view in views]))[:, None] / 255
    return torch.cat(
        [model.encode([view.picture for view in views]), F.avg_pool2d(masks, model.factor).to(model.device)], 1
    )


def _token(model: Backbone, word: str, places: int) -> list[Tensor]:
    return [vectors.mean(0).repeat(places, 1) for vectors in model.phrase_vectors(word)] if places else []


def _class_examples(bench: Bench, request: LearnConcept) -> list[Example]:
    """DreamBooth's prior: what the bare model draws for the same words without the mark."""
    prompt, size = Prompt(text=request.text.replace(request.mark, "")), bench.profile.diffusion.size
    seeds = [derive_seed(request.seed, "class", index) for index in range(bench.profile.concepts.class_pictures)]
    with painting(bench, [prompt]) as painter:
        latents = painter.backbone.encode(painter.draw([prompt] * len(seeds), seeds, (size, size)))
    return [Example(one, [prompt.text], bench.profile.concepts.prior_weight) for one in latents]


def _examples(bench: Bench, request: LearnConcept, concept: Concept, views: list[View]) -> list[Example]:
    """From the views of one picture. The caption owns up to its framing and pose, so that neither is learned."""
    latents, text = _latents(bench, views), "close-up of " * views[0].close + request.text
    if request.kind == "character" and not request.described:
        text = posed(bench, text, request.mark, latents[0])
    return [Example(one, with_concepts(text, {request.mark: concept})) for one in latents]


def _learn_subject(bench: Bench, request: LearnConcept, concept: Concept, views: list[list[View]]) -> list[float]:
    model, recipe = backbone(bench), RECIPES[request.method]
    settings, own = bench.profile.concepts, bench.profile.method(request.method)
    steps, batch = (settings.steps if request.described else settings.picture_steps), settings.batch
    if request.kind == "scene":
        steps, batch = settings.scene_steps, 1
    if own.steps:
        steps = max(1, round(steps * own.steps / settings.picture_steps))
    concept.vectors = _token(model, request.word, recipe.places * (settings.token or request.method != "lora"))
    examples = [example for picture in views for example in _examples(bench, request, concept, picture)]
    sets = [examples, _class_examples(bench, request)] if recipe.prior else [examples]
    rate = own.rate or settings.rate
    lora = TrainableLora(model, recipe.layers(model), settings.rank, request.seed)
    concept.lora = lora.of(lora.weights.detach())
    return fit(bench, sets, Trained(concept.vectors, own.token_rate or rate, lora, rate), steps, batch, request.seed)


def _learn_style(bench: Bench, request: LearnConcept, concept: Concept, views: list[View]) -> list[float]:
    """The token starts from the known style nearest to the picture's.

    A second token, which is thrown away, first takes up what the picture shows. That leaves the style only the rest.
    """
    model, settings, batch = backbone(bench), bench.profile.style, bench.profile.concepts.batch
    latents = _latents(bench, views)
    start = nearest_style(bench, views[0].picture, latents[0])
    concept.header, concept.vectors = concept.header.but(words=start), model.phrase_vectors(start)
    content = _token(model, "picture", 4)
    examples = [Example(one, [content, ",", *with_concepts(request.text, {request.mark: concept})]) for one in latents]
    fit(bench, [examples], Trained(content, settings.content_rate), settings.content_steps, batch, request.seed)
    layers = Recipe(lora="style block").layers(model) if settings.rank else []
    lora = TrainableLora(model, layers, settings.rank, request.seed)
    concept.lora, trained = (
        lora.of(lora.weights.detach()),
        Trained(concept.vectors, settings.token_rate, lora, settings.rate),
    )
    return fit(bench, [examples], trained, settings.steps, batch, request.seed + 1)
