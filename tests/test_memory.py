"""A GPU that is too small. Where there is none, its errors are raised by hand."""

from functools import partial

import pytest
import torch

from panelwright import RunFailed
from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.concept_file import Concept
from panelwright.tools.models import Models
from panelwright.tools.residence import bytes_of
from tests.concepts import estimate, gap, in_float32, learn, speckles


class Model:
    def __init__(self, name):
        self.network = torch.nn.Linear(500, 500)


def apart(budget_gb):
    models = Models(budget_gb)
    models.residence.apart = True
    return models


def test_a_call_that_runs_out_of_memory_goes_on_with_fewer_models_at_hand():
    models, tries = apart(0.0025), []

    def work():
        tries.append([models.get(name, Model, name) for name in "ab"])
        if len(models.residence._present) > 1:
            raise torch.OutOfMemoryError

    models.get("a", Model, "a")
    models.call(work)
    assert len(tries) == 3
    assert tries[0] == tries[-1]  # they waited in the computer's memory, and were not loaded again


def test_a_call_that_can_never_fit_ends():
    models = apart(1)

    def work():
        models.get("a", Model, "a")
        raise torch.OutOfMemoryError

    models.get("a", Model, "a")
    with pytest.raises(RunFailed, match="too few"):
        models.call(work)


def test_a_batch_shrinks_and_gives_the_same_pictures(benches):
    bench, prompts = benches["sd15"], [Prompt(text=f"{number} foxes") for number in range(4)]
    roomy, sizes = estimate(bench, prompts), []

    def short(most, module, inputs):
        sizes.append(len(inputs[0]))
        if len(inputs[0]) > most:
            raise torch.OutOfMemoryError

    with backbone(bench).denoiser.register_forward_pre_hook(partial(short, 2)):
        assert gap(estimate(bench, prompts), roomy) < 1e-5
    assert sizes[0] == 8 > 2 >= sizes[-1]
    with backbone(bench).denoiser.register_forward_pre_hook(partial(short, 0)), pytest.raises(RunFailed, match="few"):
        estimate(bench, prompts)


def test_a_model_larger_than_the_budget_is_kept_in_8_bits_and_learns_by_recomputing(benches):
    roomy = benches["flux"]
    bench = Bench(roomy.profile, apart(1e-5))
    with in_float32():
        denoiser = backbone(bench).denoiser
    assert bytes_of(denoiser) < 0.5 * bytes_of(backbone(roomy).denoiser)
    assert 0 < gap(estimate(roomy, [Prompt(text="a fox")]), estimate(bench, [Prompt(text="a fox")])) < 0.1
    plain = learn(bench, [speckles(0)])

    def short(module, inputs):
        if torch.is_grad_enabled() and not denoiser.is_gradient_checkpointing:
            raise torch.OutOfMemoryError

    denoiser.register_forward_pre_hook(short)
    assert learn(bench, [speckles(0)]) == plain
    assert all(lora.up.any() for lora in Concept.from_bytes(bench.files[plain.file]).lora.values())
