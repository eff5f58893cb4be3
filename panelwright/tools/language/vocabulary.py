"""What a model with a closed world can draw, and the nearest such thing to anything else."""

import functools
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from panelwright.configs.profile import locate
from panelwright.tools.bench import Bench
from panelwright.tools.language.lexicon import ANIMALS, PEOPLE
from panelwright.tools.language.words import first, hits, lookup
from panelwright.values import Value

Table = dict[str, list[str]]
"""Each drawable thing, and the words that mean it."""


class Vocabulary(Value):
    kinds: Table
    stand_in: str
    """The kind for a character that is like no kind at all, such as a windmill."""
    undressed: list[str]
    """Kinds that wear nothing and strike no pose."""
    coats: Table
    hairstyles: Table
    items: Table
    colours: Table
    hair_colours: Table
    skins: Table
    poses: Table
    stand_ins: Table
    """Actions that a pose only hints at, and that are reported as not drawn."""
    held: Table
    standing: Table
    places: Table
    timeless: list[str]
    styles: Table
    likeness: dict[str, float]

    @property
    def props(self) -> Table:
        return self.held | self.standing


@functools.cache
def _read(path: str) -> Vocabulary:
    return Vocabulary.model_validate(tomllib.loads(Path(locate(path)).read_text("utf-8")))


def vocabulary(bench: Bench) -> Vocabulary | None:
    """None for a model that can draw anything."""
    path = bench.profile.diffusion.vocabulary
    return _read(path) if path else None


def known(text: str, table: Table) -> str | None:
    return lookup(text, {key: [key, *words] for key, words in table.items()})


def thing_in(text: str, table: Table) -> str | None:
    """As `known`, but a verb is no thing: whoever is invited holds no invitation."""
    nouns = {word for key, words in table.items() for word in (key, *words)}
    return known(re.sub(r"\w+(?:ed|ing)\b", lambda word: word[0] if word[0].lower() in nouns else "x", text), table)


def words_for(text: str, key: str, table: Table) -> str:
    """Those of the key's words that the text uses."""
    return " ".join(hit.phrase for hit in hits(text, [key, *table[key]]))


def says(text: str, key: str, table: Table) -> bool:
    return first(text, [key, *table[key]]) is not None


def kind_for(bench: Bench, noun: str, world: Vocabulary) -> str:
    # A ladybug is no lady, however near the words lie.
    kinds = {kind: words for kind, words in world.kinds.items() if kind not in PEOPLE or not first(noun, ANIMALS)}
    return nearest(bench, noun, kinds, world.likeness["kinds"]) or world.stand_in


class Embedder:
    def __init__(self, name: str) -> None:
        from transformers import AutoModel, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        self.model = AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False).requires_grad_(
            False
        )
        self.embed = functools.lru_cache(64)(self._embed)

    def _embed(self, texts: Sequence[str]) -> Any:
        inputs = self.tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        vectors = (self.model(**inputs).last_hidden_state * inputs.attention_mask[..., None]).sum(1)
        return vectors / vectors.norm(dim=1, keepdim=True)


def nearest(bench: Bench, text: str, table: Table, least: float = -1) -> str | None:
    """A thing that the text names; failing that the closest in meaning, if its cosine reaches `least`."""
    if key := known(text, table):
        return key
    keys = {word: key for key, words in table.items() for word in (key, *words)}
    name = bench.profile.language.embedder
    embedder = bench.models.get(name, Embedder, name)
    cosines = embedder.embed(tuple(keys)) @ embedder.embed((text,))[0]
    return list(keys.values())[int(cosines.argmax())] if cosines.max() >= least else None
