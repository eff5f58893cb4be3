"""One pass of the denoiser over a batch in which every row has its own prompt and concepts."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from PIL import Image
from torch import Tensor

from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt, Token
from panelwright.tools.diffusion import image_prompt, reference, schedule
from panelwright.tools.diffusion.adapters import routed
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.concept_file import Concept
from panelwright.tools.diffusion.families.text import Parts
from panelwright.tools.diffusion.replay import Replays
from panelwright.tools.diffusion.schedule import Level


def with_concepts(text: str, concepts: dict[str, Concept]) -> Parts:
    """Puts each concept's token, or else its words, wherever its mark is."""
    for mark, concept in concepts.items():
        if not concept.vectors:
            text = text.replace(mark, concept.header.words)
    marks = "|".join(re.escape(mark) for mark, concept in concepts.items() if concept.vectors)
    parts = re.split(f"({marks})", text) if marks else [text]
    return [concepts[part].vectors if index % 2 else part for index, part in enumerate(parts)]


def _tokens(prompt: Prompt) -> list[Token]:
    return [token for token in (prompt.token, *prompt.others, prompt.style) if token]


class Row(NamedTuple):
    """One picture under its prompt, or under the negative one that guidance pushes it `away` from."""

    away: bool
    picture: int
    prompt: Prompt

    def kind(self) -> tuple[bool, list[str]]:
        """Rows of a kind share their LoRAs' work if they are neighbours."""
        return self.away, [token.file for token in _tokens(self.prompt)]


class Depths(NamedTuple):
    """DeepCache: what the denoiser's inner layers last gave for each row, and whether that is to serve again."""

    kept: dict[Row, Tensor]
    reused: bool


class Passes:
    def __init__(self, bench: Bench, prompts: Iterable[Prompt], references: Sequence[Image.Image]) -> None:
        self.backbone, self._settings, self._bench = backbone(bench), bench.profile.diffusion, bench
        self._replays = Replays(self.backbone.residence)
        prompts = list(prompts)
        self.concepts = {
            file: Concept.from_bytes(bench.files[file], self.backbone.device, self.backbone.dtype)
            for file in {token.file for prompt in prompts for token in _tokens(prompt)}
        }
        known = list(dict.fromkeys([*map(self._negative, prompts * (self._settings.guidance > 1)), *prompts]))
        self._rows = {prompt: row for row, prompt in enumerate(known)}
        with routed(self.backbone, [self._concepts(prompt) for prompt in known]):
            self._text = self.backbone.encode_text([self.parts(prompt) for prompt in known]) if known else {}
        for name, value in self.backbone.references(references).items() if references else ():
            self._text[name] = value.expand(len(known), *value.shape[1:])
        self._seen = {
            file: self._features(c, c.reference) for file, c in self.concepts.items() if c.reference is not None
        }

    def parts(self, prompt: Prompt) -> Parts:
        """The prompt as the text encoders are given it. A token takes a place for each of its rows."""
        return with_concepts(prompt.text, {token.mark: self.concepts[token.file] for token in _tokens(prompt)})

    def _concepts(self, prompt: Prompt) -> list[Concept]:
        return [self.concepts[token.file] for token in _tokens(prompt)]

    def _negative(self, prompt: Prompt) -> Prompt:
        imported = tuple(token for token in _tokens(prompt) if self.concepts[token.file].header.imported)
        return Prompt(text=self._settings.negative, others=imported)

    def _features(self, concept: Concept, pictures: Tensor) -> reference.Features:
        """Seen once, under middling noise, and used at every step. At the first, none of the picture would be left."""
        profile, levels = self._bench.profile, self.backbone.training_levels()
        weight = profile.method(concept.header.method).reference_weight or profile.concepts.reference_weight
        level = levels[int(profile.concepts.reference_noise * len(levels))]
        text = self.backbone.encode_text([[concept.vectors or concept.header.words]])
        with routed(self.backbone, [[concept]] * len(pictures)):
            return reference.features(self.backbone, pictures, level, text, weight)

    def run(
        self, rows: list[Row], latents: Tensor, level: Level, hint: Tensor | None, scale: float, depths: Depths | None
    ) -> Tensor:
        """The clean latents that each row points to."""
        model, wanted = self.backbone, [self._negative(row.prompt) if row.away else row.prompt for row in rows]
        seen = [[self._seen[t.file] for t in _tokens(prompt) if t.file in self._seen] for prompt in wanted]
        shown = [
            image_prompt.Shown(index, concept.image_prompt[int(row.away)], concept.header.style)
            for index, row in enumerate(rows)
            for concept in self._concepts(row.prompt)
            if concept.image_prompt is not None
        ]

        given = {name: [value[self._rows[prompt]] for prompt in wanted] for name, value in self._text.items()}
        given |= {} if hint is None else {"hint": [hint[row.picture] for row in rows]}
        given |= {"deep": [depths.kept[row] for row in rows]} if depths and depths.reused else {}
        keeps = bool(depths and not depths.reused)

        def predict(latents: Tensor, levels: Tensor, *rest: Tensor) -> list[Tensor]:
            own, concepts = dict(zip(given, rest, strict=True)), [self._concepts(prompt) for prompt in wanted]
            with routed(model, concepts), reference.attending(model, seen), model.keeping(keeps) as deep:
                return [model.predict(latents, levels, own, own.get("hint"), scale), *deep]

        batch = torch.stack([latents[row.picture] for row in rows])
        inputs = batch, schedule.table([level] * len(rows), model.device), *map(torch.stack, given.values())
        # What is recorded with a concept in it ends with these passes.
        under = tuple((row.away, *_tokens(row.prompt)) for row in rows)
        replays, key = (self._replays, under) if any(_tokens(row.prompt) for row in rows) else (model.replays, ())
        with model.residence.holding(*model.networks(hint)), image_prompt.prompted(self._bench, model, shown):
            small = batch[:, 0].numel() <= model.replayed_cells
            clean, *deep = replays.run((key, scale, keeps), predict, *inputs) if small else predict(*inputs)
        if depths and keeps:
            depths.kept.update(zip(rows, deep[0], strict=True))
        return clean
