"""Tokenizers for models with random weights, made from the pocket model's, so that nothing is downloaded."""

from typing import Any

import tokenizers
import transformers

from panelwright.configs.profile import locate

CHAT = "{% for m in messages %}<|startoftext|>{{ m.role }} {{ m.content }}<|endoftext|>{% endfor %}assistant"
TURNS = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}assistant: {% endif %}"
)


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


def of_bytes() -> Any:
    """For a chat model. Constrained decoding needs a token for every byte."""
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    core = tokenizers.Tokenizer(tokenizers.models.BPE({char: i for i, char in enumerate(alphabet)}, []))
    core.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = tokenizers.decoders.ByteLevel()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>", chat_template=TURNS)


def bert() -> Any:
    """Grounding DINO finds its phrases by BERT's own ids for [CLS], [SEP] and the full stop."""
    special = {0: "[PAD]", 100: "[UNK]", 101: "[CLS]", 102: "[SEP]", 103: "[MASK]", 1012: "."}
    return transformers.BertTokenizer(vocab={special.get(i, f"w{i}"): i for i in range(1100)})


def qwen_vl(**sizes: int) -> tuple[Any, dict[str, int]]:
    """The processor, and the ids that the model's config must give."""
    tokenizer, marks = of_bytes(), ["<|image_pad|>", "<|video_pad|>", "<|vision_start|>", "<|vision_end|>"]
    tokenizer.add_tokens(marks, special_tokens=True)
    names = "image_token_id", "video_token_id", "vision_start_token_id", "vision_end_token_id"
    shown = "{{ '<|vision_start|><|image_pad|><|vision_end|>' if part.type == 'image' else part.text }}"
    template = TURNS.replace("{{ m.content }}", "{% for part in m.content %}" + shown + "{% endfor %}")
    pictures, videos = transformers.Qwen2VLImageProcessor(patch_size=16, **sizes), transformers.Qwen3VLVideoProcessor()
    processor = transformers.Qwen3VLProcessor(pictures, tokenizer, videos, chat_template=template)
    return processor, dict(zip(names, tokenizer.convert_tokens_to_ids(marks), strict=True))
