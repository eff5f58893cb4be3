"""The tokenizer, the frozen word vectors, and captions as the text encoder learns them."""

import gzip
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
import transformers
from numpy.typing import NDArray
from torch import Tensor

from training import weights

TOKENS = 16_384
WIDTH = 192
LENGTH = 77
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
UNRELATED = 0.5
"""A word is a stranger if its cosine with every word of the world is below this."""


def new_tokenizer() -> Any:
    """CLIP's own byte-pair vocabulary, cut to its commonest merges."""
    from open_clip import tokenizer as clip  # only a run from nothing needs it

    letters = list(clip.bytes_to_unicode().values())
    letters += [f"{letter}</w>" for letter in letters]
    marks = ["<|startoftext|>", "<|endoftext|>"]
    lines = gzip.decompress(Path(clip.default_bpe()).read_bytes()).decode().split("\n")[1:]
    merges = [tuple(line.split()) for line in lines[: TOKENS - len(letters) - len(marks)]]
    vocabulary = {token: index for index, token in enumerate([*letters, *map("".join, merges), *marks])}
    return transformers.CLIPTokenizer(vocab=vocabulary, merges=merges, model_max_length=LENGTH)


@torch.no_grad()
def word_vectors(tokens: Sequence[str]) -> Tensor:
    """From a sentence encoder, so that a word never seen in training lands near its known neighbours."""
    encoder = transformers.AutoModel.from_pretrained(EMBEDDER)
    tokenizer = transformers.AutoTokenizer.from_pretrained(EMBEDDER)
    texts = [token.removesuffix("</w>") if token.endswith("</w>") else f"{token}-" for token in tokens]
    sums = []
    for start in range(0, len(texts), 512):
        batch = tokenizer(texts[start : start + 512], padding=True, return_tensors="pt")
        sums.append((encoder(**batch).last_hidden_state * batch.attention_mask[..., None]).sum(1))
    vectors = F.normalize(torch.cat(sums))
    vectors -= vectors.mean(0)
    axes = torch.linalg.svd(vectors, full_matrices=False).Vh[:WIDTH]
    return F.normalize(vectors @ axes.T) * 0.25 * float(np.sqrt(WIDTH))


def create(model: Path) -> None:
    """Saves the tokenizer, and a text encoder that has its word vectors and has learned nothing else."""
    tokenizer = new_tokenizer()
    config = transformers.CLIPTextConfig(
        vocab_size=len(tokenizer),
        hidden_size=WIDTH,
        intermediate_size=512,
        num_hidden_layers=4,
        num_attention_heads=6,
        projection_dim=WIDTH,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    text = transformers.CLIPTextModel(config)
    text.embeddings.token_embedding.weight.data = word_vectors(tokenizer.convert_ids_to_tokens(range(len(tokenizer))))
    torch.nn.init.normal_(text.embeddings.position_embedding.weight, std=0.1)
    weights.save(tokenizer, model / "tokenizer")
    weights.save(text, model / "text_encoder")


class Captioner:
    """Real prompts hold words that this world lacks, so unrelated ones are mixed in, to be ignored."""

    def __init__(self, tokenizer: Any, vectors: Tensor, examples: Iterable[str]) -> None:
        self._tokenizer, self._end = tokenizer.backend_tokenizer, tokenizer.eos_token_id
        self._tokenizer.no_padding()  # its file may have been saved with padding on
        vectors = F.normalize(vectors)
        known = sorted({token for text in examples for token in self._tokenizer.encode(text).ids})
        self._strangers = ((vectors @ vectors[known].T).amax(1) < UNRELATED).nonzero()[:, 0].tolist()

    def tokens(self, caption: str, rng: Random) -> NDArray[np.int16]:
        """A tenth come out blank, for guidance."""
        ids = self._tokenizer.encode("" if rng.random() < 0.1 else caption).ids[:-1][: LENGTH - 1]
        for _ in range(rng.choice((0, 0, 0, 1, 2, 5)) if len(ids) > 1 else 0):
            at = rng.randint(1, len(ids))
            ids[at:at] = rng.choices(self._strangers, k=min(rng.randint(1, 3), LENGTH - 1 - len(ids)))
        return np.array(ids + [self._end] * (LENGTH - len(ids)), np.int16)


def encode(text_encoder: Any, tokens: Tensor) -> Tensor:
    """The forward pass without its checks on the host, and with noise on the word vectors, to cover synonyms."""
    states = text_encoder.embeddings(tokens.long())
    states = states + 0.06 * torch.randn_like(states)
    for layer in text_encoder.encoder.layers:
        states = layer(states, None, is_causal=True)
    encoded: Tensor = text_encoder.final_layer_norm(states)
    return encoded
