"""What a model with a closed world can draw, and the nearest such thing to anything else."""

import functools
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from panelwright.configs.profile import locate
from panelwright.tools.bench import Bench
from panelwright.tools.language.lexicon import ANIMALS, PEOPLE
from panelwright.tools.language.words import first, hits, lookup
from panelwright.values import Layout, Side, Value

Table = dict[str, list[str]]
"""Each drawable thing, and the words that mean it."""


Need = Literal["anyone", "figure", "grown-up", "mover", "little", "pet", "mount"]


class Act(Value):
    """Something done with a thing or with someone else. The pocket model's vocabulary explains each field."""

    prompt: str
    words: list[str]
    needs: list[str] = Field(default_factory=list)
    unless: list[str] = Field(default_factory=list)
    things: list[str] = Field(default_factory=list)
    otherwise: str = ""
    using: str = ""
    paint: str = ""
    parts: list[Need] = Field(default=["figure"], min_length=1, max_length=2)
    most: int = 1
    mutual: bool = False
    layout: Layout = "row"
    poses: list[str] = Field(default=["standing", "standing"])
    side: list[Side] = Field(default_factory=list)


class Role(Value):
    costume: str
    words: list[str] = Field(default_factory=list)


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
    scenery: list[str] = Field(default_factory=list)
    """What a page may speak of besides props, since a place or an act brings it."""
    belongings: Table = Field(default_factory=dict)
    roles: dict[str, Role] = Field(default_factory=dict)
    pets: dict[str, float] = Field(default_factory=dict)
    groundless: list[str] = Field(default_factory=list)
    mounts: list[str] = Field(default_factory=list)
    afloat: list[str] = Field(default_factory=list)
    shores: dict[str, str] = Field(default_factory=dict)
    gaits: dict[str, Table] = Field(default_factory=dict)
    sides: Table = Field(default_factory=dict)
    acts: dict[str, Act] = Field(default_factory=dict)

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


def all_words(*tables: Mapping[Any, list[str]]) -> list[str]:
    return [word for table in tables for key, words in table.items() for word in (key, *words)]


def known(text: str, table: Table) -> str | None:
    return lookup(text, {key: [key, *words] for key, words in table.items()})


def thing_in(text: str, table: Table) -> str | None:
    """As `known`, but a verb or an owner is no thing: whoever is invited holds no invitation."""
    nouns = all_words(table)
    things = re.sub(r"\w+(?:ed|ing|['\u2019]s)\b", lambda word: word[0] if word[0].lower() in nouns else "x", text)
    found = hits(things, nouns)
    # A toy clock is a clock.
    heads = (one for one in found if all(other.start != one.start + len(one.phrase.split()) for other in found))
    return next((known(head.phrase, table) for head in heads), None)


def words_for(text: str, key: str, table: Table) -> str:
    """Those of the key's words that the text uses."""
    return " ".join(hit.phrase for hit in hits(text, [key, *table[key]]))


def says(text: str, key: str, table: Table) -> bool:
    return first(text, [key, *table[key]]) is not None


def kind_for(bench: Bench, noun: str, world: Vocabulary) -> str:
    # A ladybug is no lady, however near the words lie.
    kinds = {kind: words for kind, words in world.kinds.items() if kind not in PEOPLE or not first(noun, ANIMALS)}
    return nearest(bench, noun, kinds, world.likeness["kinds"]) or world.stand_in


def role_in(text: str, world: Vocabulary) -> str | None:
    return known(text, {name: role.words for name, role in world.roles.items()})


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
