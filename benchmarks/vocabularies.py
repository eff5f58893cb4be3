"""Tokenizers for models with random weights, made from the pocket model's, so that nothing is downloaded."""

from typing import Any

import tokenizers
import transformers

from panelwright.configs.profile import locate

CHAT = "{% for m in messages %}<|startoftext|>{{ m.role }} {{ m.content }}<|endoftext|>{% endfor %}assistant"


def clip() -> Any:
    return transformers.CLIPTokenizer.from_pretrained(locate("package:pocket/model/tokenizer"))


def _like(template: str, **options: Any) -> Any:
    core, end = clip().backend_tokenizer, "<|endoftext|>"
    core.post_processor = tokenizers.processors.TemplateProcessing(
        template, special_tokens=[(end, core.token_to_id(end))]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, eos_token=end, pad_token="<|startoftext|>", **options
    )


def t5() -> Any:
    return _like("$A <|endoftext|>", model_max_length=512)


def qwen() -> Any:
    return _like("$A", chat_template=CHAT)
