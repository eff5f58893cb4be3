"""Text encoding with learned tokens, which changes neither the tokenizer nor the encoder."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from panelwright.errors import Mistake

Parts = Sequence[str | list[Tensor]]
"""Words and learned tokens. A token has, for each text encoder, a row for each place that it takes."""
Places = list[int | Tensor]


def ids(tokenizer: Any, words: str) -> list[int]:
    return list(tokenizer(words, add_special_tokens=False, split_special_tokens=True, verbose=False).input_ids)


def places(tokenizer: Any, text: Parts, encoder: int) -> Places:
    parts = (ids(tokenizer, part) if isinstance(part, str) else torch.atleast_2d(part[encoder]) for part in text)
    return [place for part in parts for place in part]


def padded(row: Places, length: int, pad: int, text: Parts) -> Places:
    if len(row) > length:
        words = "".join(part for part in text if isinstance(part, str))
        raise Mistake(
            f'The prompt that begins "{words[:60]}" takes {len(row)} tokens, and the image model reads only {length}. '
            "Shorten that look, place or style."
        )
    return row + [pad] * (length - len(row))


@functools.lru_cache(64)
def _on_device(rows: tuple[tuple[int, ...], ...], device: torch.device) -> Tensor:
    """Kept, because nothing can be copied to the GPU while a training step is being recorded."""
    return torch.tensor(rows, device=device)


def run(encoder: Any, rows: Sequence[Places], **options: Any) -> Any:
    def insert_learned(module: Any, inputs: Any, vectors: Tensor) -> Tensor:
        for row, own in enumerate(rows):
            for column, place in enumerate(own):
                if isinstance(place, Tensor):
                    vectors[row, column] = place
        return vectors

    numbers = tuple(tuple(0 if isinstance(place, Tensor) else place for place in row) for row in rows)
    with encoder.get_input_embeddings().register_forward_hook(insert_learned):
        return encoder(_on_device(numbers, encoder.device), **options)


def clip(tokenizer: Any, encoder: Any, rows: Sequence[Places]) -> tuple[Any, int]:
    """Returns the encoder's output and the number of windows to a text: a long text takes several, and is never cut."""
    room = tokenizer.model_max_length - 2
    starts = range(0, max(1, *map(len, rows)), room)
    windows = [
        [tokenizer.bos_token_id, *words, tokenizer.eos_token_id, *[tokenizer.pad_token_id] * (room - len(words))]
        for row in rows
        for words in (row[start : start + room] for start in starts)
    ]
    return run(encoder, windows, output_hidden_states=True), len(starts)
