"""Samples a reply that a grammar allows, and backs out of a word that the grammar then leaves no good way on from."""

import re
from collections.abc import Callable

import torch
from llguidance import LLMatcher, LLTokenizer
from torch import Tensor

from panelwright.tools.language.question import MOST_TOKENS

MIN_P = 0.1
DEAD_END = 0.04
"""The share of the model's belief that the grammar must allow. Under it, "the past" would go on as "the pasture"."""
RETREATS = 12
"""For each of a reply's fields."""
_PUNCTUATION = re.compile(rb'\W*"')


def _pick(chances: Tensor, temperature: float, generator: torch.Generator) -> int:
    """`chances` are logarithms, here and below."""
    if not temperature:
        return int(chances.argmax())
    tempered = (chances / temperature).softmax(0)
    return int(torch.multinomial(tempered * (tempered >= MIN_P * tempered.max()), 1, generator=generator))


def sample(
    scores: Callable[[list[int]], Tensor],
    matcher: LLMatcher,
    vocabulary: LLTokenizer,
    temperature: float,
    seed: int,
    *,
    retreating: bool,
) -> list[int]:
    """`scores` gives the model's logits after the tokens so far."""
    generator, retreats = torch.Generator().manual_seed(seed), RETREATS
    written: list[int] = []
    choices: list[Tensor] = []
    while len(written) < MOST_TOKENS:
        forced = matcher.compute_ff_tokens()
        # The forced end of a word is scored like any other, since it may be one that the model never meant.
        if not retreating or _PUNCTUATION.match(vocabulary.decode_bytes(forced)):
            matcher.consume_tokens(forced)
            written, choices, retreats = written + forced, [], RETREATS
        if matcher.is_stopped():
            break
        chances = scores(written).log_softmax(0)
        allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8) > 0
        chances = chances.masked_fill(~allowed[: len(chances)], -torch.inf)
        while choices and retreats and (left := chances.logsumexp(0)).exp() < DEAD_END:
            matcher.rollback(1)
            chances, retreats = choices.pop(), retreats - 1
            chances[written.pop()] += left
        choices.append(chances)
        written.append(_pick(chances, temperature, generator))
        matcher.consume_token(written[-1])
    return written
