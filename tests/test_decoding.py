"""The local language model's shortcuts change only how long an answer takes, and a grammar does not garble it."""

import copy

import pytest
import torch
from llguidance import LLMatcher, LLTokenizer
from transformers import AutoModelForCausalLM, LlamaConfig, MistralConfig

from panelwright.tools.language.decoding import Decoder
from panelwright.tools.language.narrow import Int8Linear
from panelwright.tools.language.sampling import sample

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


def test_words_can_be_taken_back():
    model = tiny(LlamaConfig(**SIZES))
    text = torch.randint(4, (60,)).tolist()
    plain, decoder = model(torch.tensor([text])).logits[0], Decoder(model)
    for end in (40, 41, 50, 49, 42, 43, 30):
        assert torch.allclose(decoder.scores(model, text[:end], lambda: None), plain[end - 1], atol=1e-5)


@pytest.mark.parametrize(("retreating", "reply"), [(False, '"the pasture"'), (True, '"the map"')])
def test_a_writer_that_is_denied_its_word_takes_its_next_best_and_not_one_that_begins_alike(retreating, reply):
    vocabulary = LLTokenizer("byte")
    beliefs = {b'"the past"': 0.9, b'"the map"': 0.1}

    def scores(written):
        chances = torch.full((vocabulary.vocab_size,), 1e-6)
        for text, belief in beliefs.items():
            if text.startswith(bytes(written)):
                chances[text[len(written)]] += belief
        return chances.log()

    matcher = LLMatcher(vocabulary, LLMatcher.grammar_from_json_schema({"enum": ["the pasture", "the map"]}))
    assert bytes(sample(scores, matcher, vocabulary, 0, 0, retreating=retreating)).decode() == reply


def test_words_that_come_again_take_a_quarter_of_the_passes():
    model, passes = tiny(LlamaConfig(**SIZES)), []
    text, decoder = list(range(12)) * 3, Decoder(model)
    for end in range(12, 36):
        decoder.scores(model, text[:end], lambda: passes.append(1))
    assert len(passes) == 1 + 24 // 4
