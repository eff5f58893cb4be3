"""CLIP text encoding with learned tokens, which changes neither the tokenizer nor the encoder."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor


def encode(tokenizer: Any, encoder: Any, texts: Sequence[Sequence[str | Tensor]]) -> tuple[Any, int]:
    """Returns the encoder's output and the number of windows to a text: a long text takes several, and is never cut."""
    rows = [
        [
            token
            for part in text
            for token in (_ids(tokenizer, part) if isinstance(part, str) else torch.atleast_2d(part))
        ]
        for text in texts
    ]
    room = tokenizer.model_max_length - 2
    starts = range(0, max(1, *map(len, rows)), room)
    windows = [
        [tokenizer.bos_token_id, *words, tokenizer.eos_token_id, *[tokenizer.pad_token_id] * (room - len(words))]
        for row in rows
        for words in (row[start : start + room] for start in starts)
    ]
    ids = [[tokenizer.bos_token_id if isinstance(token, Tensor) else token for token in window] for window in windows]

    def insert_learned(module: Any, inputs: Any, vectors: Tensor) -> Tensor:
        for row, window in enumerate(windows):
            for column, token in enumerate(window):
                if isinstance(token, Tensor):
                    vectors[row, column] = token
        return vectors

    with encoder.get_input_embeddings().register_forward_hook(insert_learned):
        return encoder(torch.tensor(ids, device=encoder.device), output_hidden_states=True), len(starts)


def phrase_vectors(tokenizer: Any, encoder: Any, phrase: str) -> Tensor:
    vectors: Tensor = encoder.get_input_embeddings().weight[_ids(tokenizer, phrase)].float()
    return vectors


def _ids(tokenizer: Any, text: str) -> list[int]:
    return list(tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False).input_ids)
