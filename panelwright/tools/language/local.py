"""A chat model run here through transformers, with decoding constrained to a JSON schema."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import llguidance.hf
import torch
from llguidance import LLMatcher, LLParserLimits
from transformers import AutoModelForCausalLM, AutoTokenizer

from panelwright.tools.device import best_device
from panelwright.tools.language.decoding import Decoder, shared_length
from panelwright.tools.language.narrow import narrow
from panelwright.tools.language.question import Message, Task
from panelwright.tools.language.sampling import sample

JSON_LAYOUT: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
LIMITS = LLParserLimits(initial_lexer_fuel=10**8, step_lexer_fuel=10**7)
"""The stock limits guard a shared server, and a long idea's pattern could pass them."""
SOME_DAY = "{% macro strftime_now(form) %}1 January 2026{% endmacro %}"
"""Some chat templates tell the model the date, which would make a seed give another story tomorrow."""


class LocalChat:
    def __init__(self, name: str) -> None:
        self.device = best_device()
        self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        self.tokenizer.chat_template = SOME_DAY + self.tokenizer.get_chat_template()
        self.model = AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.bfloat16, use_safetensors=True, trust_remote_code=False
        )
        if self.device.type == "cpu":
            narrow(self.model)
        self.vocabulary = llguidance.hf.from_tokenizer(self.tokenizer, self.model.get_input_embeddings().num_embeddings)
        self._read_examples = functools.lru_cache(4)(self._read_afresh)

    def reply(
        self, task: Task, messages: list[Message], schema: dict[str, Any], seed: int, check: Callable[[], None]
    ) -> str:
        opening = self._tokens(task.messages(), add_generation_prompt=False)
        tokens = self._tokens(task.messages() + messages, add_generation_prompt=True)
        # Always read in the same pieces, so that a resumed run rounds as an unbroken one does.
        self._check = check
        decoder = copy.deepcopy(self._read_examples(tuple(tokens[: shared_length(opening, tokens[:-1])])))
        grammar = LLMatcher.grammar_from_json_schema(schema, JSON_LAYOUT)
        matcher = LLMatcher(self.vocabulary, grammar, log_level=0, limits=LIMITS)
        written = sample(
            lambda so_far: decoder.scores(self.model, tokens + so_far, check),
            matcher,
            self.vocabulary,
            task.temperature,
            seed,
            retreating=task.retreats and decoder.rewinds,
        )
        return str(self.tokenizer.decode(written, skip_special_tokens=True, clean_up_tokenization_spaces=False))

    def _tokens(self, messages: list[Message], add_generation_prompt: bool) -> list[int]:
        encoded = self.tokenizer.apply_chat_template(
            messages, add_generation_prompt=add_generation_prompt, enable_thinking=False
        )
        return list(encoded["input_ids"])

    def _read_afresh(self, tokens: tuple[int, ...]) -> Decoder:
        decoder = Decoder(self.model)
        decoder.scores(self.model, list(tokens), self._check, guessing=False)
        return decoder
