"""A chat model run here through transformers, with decoding constrained to a JSON schema."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import llguidance.hf
import torch
from llguidance import LLMatcher
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from panelwright.tools.device import best_device
from panelwright.tools.language.question import MOST_TOKENS, Message, Task

JSON_LAYOUT: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
PROMPT_CHUNK = 96
MIN_P = 0.1


class Int8Linear(nn.Module):
    """A CPU decodes as fast as it can read the weights, so 8 bits beat 32 threefold."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        self.scales = (weight.abs().amax(1) / 126).clamp_(min=1e-8)
        # A few rows at a time stay in the processor's cache.
        blocks = zip(weight.split(128), self.scales.split(128), strict=True)
        self.weight = nn.Buffer(
            torch.cat([(rows.float() / by[:, None]).round_().to(torch.int8) for rows, by in blocks])
        )
        self.bias = layer.bias

    def forward(self, x: Tensor) -> Tensor:
        rows = x.reshape(-1, x.shape[-1]).to(self.scales.dtype).contiguous()
        y: Tensor = torch.ops.aten._weight_int8pack_mm(rows, self.weight, self.scales)
        y = y.reshape(*x.shape[:-1], -1).to(x.dtype)
        return y if self.bias is None else y + self.bias


class LocalChat:
    def __init__(self, name: str) -> None:
        self.device = best_device()
        self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        self.model = AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.bfloat16, device_map=self.device, use_safetensors=True, trust_remote_code=False
        )
        if self.device.type == "cpu":
            for path, layer in list(self.model.named_modules()):
                if isinstance(layer, nn.Linear) and layer.in_features % 32 == 0:
                    self.model.set_submodule(path, Int8Linear(layer))
            # Widening what is left also lets go of the mapped weights file.
            self.model.float()
        self.vocabulary = llguidance.hf.from_tokenizer(self.tokenizer, self.model.get_input_embeddings().num_embeddings)
        self._read_examples = functools.lru_cache(4)(self._read_afresh)

    def reply(
        self, task: Task, messages: list[Message], schema: dict[str, Any], seed: int, check: Callable[[], None]
    ) -> str:
        opening = self._tokens(task.messages(), add_generation_prompt=False)
        tokens = self._tokens(task.messages() + messages, add_generation_prompt=True)
        shared = next((i for i, (a, b) in enumerate(zip(opening, tokens, strict=False)) if a != b), len(opening))
        # Always read in the same pieces, so that a resumed run rounds as an unbroken one does.
        self._check = check
        cache, unread = copy.deepcopy(self._read_examples(tuple(tokens[:shared]))), tokens[shared:]
        matcher = LLMatcher(self.vocabulary, LLMatcher.grammar_from_json_schema(schema, JSON_LAYOUT), log_level=0)
        generator = torch.Generator().manual_seed(seed)
        written: list[int] = []
        while len(written) < MOST_TOKENS:
            forced = matcher.compute_ff_tokens()
            matcher.consume_tokens(forced)
            written += forced
            if matcher.is_stopped():
                break
            scores = self._read(unread + forced, cache)
            allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8) > 0
            unread = [_sample(scores.masked_fill(~allowed[: len(scores)], -torch.inf), task.temperature, generator)]
            matcher.consume_tokens(unread)
            written += unread
        return str(self.tokenizer.decode(written, skip_special_tokens=True))

    def _tokens(self, messages: list[Message], add_generation_prompt: bool) -> list[int]:
        encoded = self.tokenizer.apply_chat_template(
            messages, add_generation_prompt=add_generation_prompt, enable_thinking=False
        )
        return list(encoded["input_ids"])

    def _read_afresh(self, tokens: tuple[int, ...]) -> Any:
        cache = DynamicCache(config=self.model.config)
        self._read(list(tokens), cache)
        return cache

    @torch.no_grad()
    def _read(self, tokens: list[int], cache: Any) -> Tensor:
        for chunk in torch.tensor([tokens], device=self.device).split(PROMPT_CHUNK, 1):
            self._check()
            scores: Tensor = self.model(chunk, cache=cache, logits_to_keep=1).logits[0, -1]
        return scores.float().cpu()


def _sample(scores: Tensor, temperature: float, generator: torch.Generator) -> int:
    if not temperature:
        return int(scores.argmax())
    chances = (scores / temperature).softmax(0)
    return int(torch.multinomial(chances * (chances >= MIN_P * chances.max()), 1, generator=generator))
