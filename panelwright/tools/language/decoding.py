"""Scores a text's next token in as few passes over the weights as will do."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, DynamicLayer

from panelwright.tools.language.narrow import ROWS_FOR_ONE

PROMPT_CHUNK = 96
_ROOM = 256


class _RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """Keeps room to grow, where the stock layer copies all that it holds for every token."""

    _store: Tensor | None = None

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        if keys.shape != values.shape:
            return super().update(keys, values)  # type: ignore[no-any-return]
        start = self.get_seq_length()
        end = start + keys.shape[-2]
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
        if self._store is None or end > self._store.shape[-2]:
            self._store, old = keys.new_empty(2, *keys.shape[:-2], end + _ROOM, keys.shape[-1]), self._store
            if old is not None:
                self._store[..., :start, :] = old[..., :start, :]
        self._store[..., start:end, :] = torch.stack([keys, values])
        self.keys, self.values = self._store[..., :end, :]
        return self.keys, self.values


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def guess(tokens: list[int], most: int) -> list[int]:
    """What followed the last few tokens when they came before. Names, keys and quoted words do come again."""
    for length in (3, 2, 1):
        for end in range(len(tokens) - 1, length - 1, -1):
            if tokens[end - length : end] == tokens[-length:]:
                return tokens[end : end + max(most, 0)]
    return []


class Decoder:
    """One growing text. A pass has rows to spare, which read a guess at what comes next: a right one saves a pass."""

    def __init__(self, model: Any) -> None:
        self._cache = DynamicCache(config=model.config)
        # A sliding window or a recurrent state cannot take back a wrong guess.
        self.rewinds = all(type(layer) is DynamicLayer for layer in self._cache.layers)
        if self.rewinds:
            self._cache.layers = [_RoomyLayer() for _ in self._cache.layers]
        self._read: list[int] = []
        self._scores = torch.empty(0)

    @torch.no_grad()
    def scores(self, model: Any, tokens: list[int], check: Callable[[], None], *, guessing: bool = True) -> Tensor:
        """For the token after `tokens`. Unless it `rewinds`, they must continue those of the call before."""
        scored = len(self._read) - len(tokens) < len(self._scores)
        known = shared_length(self._read, tokens if scored else tokens[:-1])
        if known < len(tokens):
            if wrong := len(self._read) - known:
                self._cache.crop(-wrong)
            ahead = guess(tokens, ROWS_FOR_ONE - len(tokens) + known) if guessing and self.rewinds else []
            self._read = tokens + ahead
            for chunk in torch.tensor([self._read[known:]], device=model.device).split(PROMPT_CHUNK, 1):
                check()
                logits = model(chunk, cache=self._cache, logits_to_keep=len(ahead) + 1).logits[0]
            self._scores = logits.float().cpu()
        return self._scores[len(tokens) - len(self._read) - 1]
