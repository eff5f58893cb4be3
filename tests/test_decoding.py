"""The local language model's shortcuts change how long an answer takes, and not the answer."""

import copy

import pytest
import torch
from transformers import AutoModelForCausalLM, LlamaConfig, MistralConfig

from panelwright.tools.language.decoding import Decoder
from panelwright.tools.language.narrow import Int8Linear

SIZES = {"vocab_size": 12, "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 8}


def tiny(config):
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(config).eval()


@pytest.mark.parametrize("tokens", [1, 40])
def test_eight_bit_weights_give_nearly_the_same_answer_beside_a_huge_activation(tokens):
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(64, 200).bfloat16(), torch.randn(1, tokens, 64)
    layer.weight.data[:, 0], x[..., 0] = 0, 300
    ours = Int8Linear(layer)(x)
    assert (ours - layer.float()(x)).norm() < 0.02 * ours.norm()


@pytest.mark.parametrize("config", [LlamaConfig(**SIZES), MistralConfig(**SIZES, sliding_window=8)])
def test_guessing_ahead_scores_a_text_as_a_plain_reading_does(config):
    model = tiny(config)
    text = torch.randint(4, (420,)).tolist()
    plain, decoder = model(torch.tensor([text])).logits[0], Decoder(model)
    for end in [*range(100, 125), 127, 128, *range(400, 420)]:
        decoder = copy.deepcopy(decoder)
        assert torch.allclose(decoder.scores(model, text[:end], lambda: None), plain[end - 1], atol=1e-5)


def test_words_that_come_again_take_a_quarter_of_the_passes():
    model, passes = tiny(LlamaConfig(**SIZES)), []
    text, decoder = list(range(12)) * 3, Decoder(model)
    for end in range(12, 36):
        decoder.scores(model, text[:end], lambda: passes.append(1))
    assert len(passes) == 1 + 24 // 4
