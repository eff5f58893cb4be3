"""The fused blocks give what diffusers' own give, and the same gradients. Without a GPU, Triton interprets them."""

import copy

import diffusers as d
import pytest
import torch

from panelwright.tools.device import best_device
from panelwright.tools.diffusion import fused
from panelwright.tools.diffusion.families.flow import positions
from tests.tiny_flow import BLOCKS

pytest.importorskip("triton")


def random(*shape):
    return torch.randn(shape).to(best_device())


def gaps(network, run, *inputs):
    """Between the two outputs, and then between the two gradients of each input that wants one."""
    for weight in network.requires_grad_(False).parameters():
        weight += torch.randn_like(weight) / 8  # norms start as the identity, which would hide a mistake
    stock = network.to(best_device()).eval()
    fused.install(ours := copy.deepcopy(stock))
    wanted, found = [one for one in inputs if one.requires_grad], []
    for model in (stock, ours):
        with torch.set_grad_enabled(bool(wanted)), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            output = run(model, *inputs)
            found.append([output, *(torch.autograd.grad(output.sin().sum(), wanted) if wanted else ())])
    return [float((one - other).detach().norm() / one.detach().norm()) for one, other in zip(*found, strict=True)]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("linear", [False, True])
def test_a_unet(linear):
    unet = d.UNet2DConditionModel(
        block_out_channels=(12, 72), layers_per_block=1, norm_num_groups=2, attention_head_dim=2, cross_attention_dim=8,
        down_block_types=("DownBlock2D",) * 2, up_block_types=("UpBlock2D",) * 2, use_linear_projection=linear,
        transformer_layers_per_block=2,
    )  # fmt: skip
    inputs = random(2, 4, 6, 13), random(2).abs() * 3, random(2, 5, 8)
    found = gaps(unet, lambda model, *given: model(*given).sample, *(one.requires_grad_() for one in inputs))
    assert max(found) < 1e-4


def test_an_autoencoder():
    vae = d.AutoencoderKL(block_out_channels=(8,), norm_num_groups=2)
    assert max(gaps(vae, lambda model, latents: model.decode(latents).sample, random(1, 4, 17, 18))) < 1e-4


def test_flux():
    model = d.FluxTransformer2DModel(**BLOCKS, joint_attention_dim=8, pooled_projection_dim=8, axes_dims_rope=(4, 6, 6))
    places = positions(best_device(), 1, 2, 3), positions(best_device(), 1, 1, 2)
    inputs = random(2, 6, 16), random(2, 2, 8), random(2, 8), random(2).abs(), *places
    assert max(gaps(model, lambda model, *given: model(*given).sample, *inputs)) < 1e-4


def test_klein():
    model = d.Flux2Transformer2DModel(**BLOCKS, joint_attention_dim=8, axes_dims_rope=(4,) * 4, guidance_embeds=False)
    places = positions(best_device(), 1, 2, 3, 1), positions(best_device(), 1, 1, 1, 2)
    inputs = random(2, 6, 16), random(2, 2, 8), random(2).abs(), *places
    assert max(gaps(model, lambda model, *given: model(*given).sample, *inputs)) < 1e-4
