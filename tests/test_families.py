"""For every family, on tiny random models of its real classes, our sampler gives the stock pipeline's latents."""

from itertools import product
from pathlib import Path

import diffusers
import numpy as np
import peft
import pytest
import safetensors.torch
import torch
from PIL import Image

from panelwright import Mistake, RunFailed
from panelwright.configs.drawing import LoraFile
from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.concept_file import Concept
from panelwright.tools.diffusion.families.flow import patches, tokens
from panelwright.tools.diffusion.mask_attention import attended
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.diffusion.passes import Depths
from panelwright.tools.referenced.drawing import edit_from_references
from panelwright.tools.referenced.requests import Amend, Extent, Instruction
from panelwright.values import derive_seed
from tests.concepts import estimate, gap, imported, in_float32, learn, saved, speckles, stock

FAMILIES = ["sd15", "sdxl", "flux", "klein"]
FOX = Prompt(text="a fox in a wood")
SIZE = 96, 64


def changed(bench, **diffusion):
    bench = Bench(bench.profile.but(diffusion=bench.profile.diffusion.but(**diffusion)), bench.models, bench.files)
    with in_float32():
        backbone(bench)
    return bench


def noise(bench):
    return schedule.noise((4, SIZE[1] // 8, SIZE[0] // 8), [1], backbone(bench).device)


def ours(bench, prompt=FOX, depth=None, references=()):
    with painting(bench, [prompt], references) as painter:
        levels = painter.schedule(bench.profile.diffusion.steps, SIZE)
        latents = painter.denoise(noise(bench), levels, [prompt], [1], depth, 0.7)
        family = bench.profile.diffusion.family
        return {"flux": lambda x: tokens(patches(x)), "klein": painter.backbone._denormalise}.get(family, torch.clone)(
            latents
        )


def theirs(bench, pipeline, **extra):
    settings, start = bench.profile.diffusion, noise(bench)
    own = {
        "flux": {"latents": tokens(patches(start)), "guidance_scale": settings.embedded_guidance},
        "klein": {"latents": patches(start), "guidance_scale": 1},
    }.get(
        settings.family, {"latents": start, "guidance_scale": settings.guidance, "negative_prompt": settings.negative}
    )
    steps = {"num_inference_steps": settings.steps, "width": SIZE[0], "height": SIZE[1], "output_type": "latent"}
    return pipeline(prompt=FOX.text, **steps, **own, **extra).images


def with_lora(pipeline, folder):
    """Puts a random LoRA on the stock pipeline, and returns its file."""
    name = "unet" if hasattr(pipeline, "unet") else "transformer"
    config = peft.LoraConfig(r=4, lora_alpha=4, target_modules=["to_q", "to_v", "to_out.0"], init_lora_weights=False)
    denoiser = getattr(pipeline, name)
    denoiser.add_adapter(config)
    layers = peft.get_peft_model_state_dict(denoiser.eval())
    for weight in layers.values():
        weight.copy_(weight.half())
    pipeline.save_lora_weights(folder, **{f"{name}_lora_layers": layers})
    return folder / "pytorch_lora_weights.safetensors"


@pytest.mark.parametrize("name", FAMILIES)
def test_plain(name, benches):
    assert gap(ours(benches[name]), theirs(benches[name], stock(benches[name]))) < 1e-4


@pytest.mark.parametrize("name", ["flux", "klein"])
def test_a_flow_model_reads_the_words_as_the_stock_pipeline_does(name, benches):
    with torch.no_grad():
        wanted = stock(benches[name]).encode_prompt(FOX.text)[0]
    assert gap(backbone(benches[name]).encode_text([[FOX.text]])["words"], wanted) < 1e-5


@pytest.mark.parametrize("name", FAMILIES[:3])
def test_with_a_controlnet(name, benches, monkeypatch):
    bench, depth = benches[name], torch.rand(1, 1, *SIZE[::-1])
    kind = diffusers.FluxControlNetModel if name == "flux" else diffusers.ControlNetModel
    pipeline = stock(bench, controlnet=kind.from_pretrained(bench.profile.diffusion.controlnet))
    hint = depth.expand(-1, 3, -1, -1)
    # The stock pipeline samples the hint's latents, where we take their mean.
    monkeypatch.setattr(diffusers.models.autoencoders.vae.DiagonalGaussianDistribution, "sample", lambda d, _: d.mode())
    given = {"control_image": 2 * hint - 1, "control_mode": 2} if name == "flux" else {"image": hint}
    steered = theirs(bench, pipeline, controlnet_conditioning_scale=0.7, **given)
    assert gap(ours(bench, depth=depth), steered) < 1e-4 < gap(ours(bench), steered) / 10


@pytest.mark.parametrize("name", FAMILIES)
def test_with_a_lora_for_one_character_or_for_the_whole_profile(name, benches, tmp_path):
    bench, pipeline = benches[name], stock(benches[name])
    path = with_lora(pipeline, tmp_path)
    wanted = theirs(bench, pipeline)
    assert gap(ours(bench), wanted) > 1e-3
    assert gap(ours(bench, FOX.but(token=imported(bench, path))), wanted) < 1e-4
    styled = changed(bench, loras=(LoraFile(model=str(path)),))
    assert gap(ours(styled), wanted) < 1e-4
    assert backbone(styled).weights_hash != backbone(bench).weights_hash


def test_a_flux_lora_in_kohya_s_layout_draws_what_it_draws_in_the_stock_pipeline(benches, tmp_path):
    bench, tensors, generator = benches["flux"], {}, torch.Generator().manual_seed(0)
    for layer, outputs in (("double_blocks_1_img_attn_proj", 32), ("double_blocks_0_img_mlp_0", 128)):
        for half, shape in (("down", (2, 32)), ("up", (outputs, 2))):
            tensors[f"lora_unet_{layer}.lora_{half}.weight"] = torch.randn(shape, generator=generator).half().float()
        tensors[f"lora_unet_{layer}.alpha"] = torch.tensor(1.0)
    path, pipeline = saved(tmp_path, tensors), stock(bench)
    drawn = ours(bench, FOX.but(token=imported(bench, path)))
    assert gap(drawn, theirs(bench, pipeline)) > 0.01
    pipeline.load_lora_weights(path)
    assert gap(drawn, theirs(bench, pipeline)) < 1e-3


def test_a_profile_s_lora_for_another_model_is_refused(benches, tmp_path):
    path = with_lora(stock(benches["flux"]), tmp_path)
    with pytest.raises(RunFailed, match="made for another model"):
        changed(benches["sd15"], loras=(LoraFile(model=str(path)),))


def test_flux_with_an_ip_adapter(benches):
    bench, pipeline, settings = benches["flux"], stock(benches["flux"]), benches["flux"].profile.ip_adapter
    prompt = FOX.but(token=learn(bench, [speckles(0)], "ip-adapter"))
    pipeline.load_ip_adapter(settings.model, settings.weights, "", settings.encoder_model, "", torch.float32)
    pipeline.set_ip_adapter_scale(settings.scale)
    shown = theirs(bench, pipeline, ip_adapter_image=speckles(0))
    assert gap(ours(bench, prompt), shown) < 1e-3 < gap(ours(bench), shown) / 10


def test_klein_with_reference_pictures(benches):
    bench, pictures = benches["klein"], [speckles(0), speckles(1).resize((96, 64))]
    shown = theirs(bench, stock(bench), image=pictures)
    assert gap(ours(bench, references=pictures), shown) < 1e-4 < gap(ours(bench), shown) / 10


@pytest.mark.parametrize("name", FAMILIES)
def test_latents_decode_as_in_the_stock_pipeline(name, benches):
    bench = benches[name]
    with painting(bench, [FOX]) as painter:
        [picture] = painter.draw([FOX], [1], SIZE)
    pipeline = stock(bench)
    [wanted] = theirs(bench, lambda **options: pipeline(**options | {"output_type": "pil"}))
    assert np.abs(np.asarray(picture, int) - np.asarray(wanted)).max() <= 1


def test_sdxl_s_own_euler_schedule(benches, tmp_path):
    pipeline = stock(benches["sdxl"])
    pipeline.scheduler = diffusers.EulerDiscreteScheduler.from_config(pipeline.scheduler.config)
    pipeline.save_pretrained(tmp_path, variant="fp16")
    bench = changed(benches["sdxl"], model=str(tmp_path))
    assert gap(ours(bench), theirs(bench, pipeline)) < 1e-4


def test_the_trailing_schedule_of_lightning_loras(benches):
    bench, pipeline = changed(benches["sdxl"], sampler="trailing", guidance=1), stock(benches["sdxl"])
    pipeline.scheduler = diffusers.EulerDiscreteScheduler.from_config(
        pipeline.scheduler.config, timestep_spacing="trailing"
    )
    # It starts from its noise level times the noise, which is 0.2% less than we do.
    assert gap(ours(bench), theirs(bench, pipeline)) < 5e-3


def test_the_schedule_of_latent_consistency_loras(benches, monkeypatch):
    bench, pipeline = changed(benches["sd15"], sampler="lcm", guidance=1), stock(benches["sd15"])
    pipeline.scheduler = diffusers.LCMScheduler.from_config(pipeline.scheduler.config)
    seeds = (derive_seed(1, level.timestep) for level in backbone(bench).levels(4, SIZE)[1:])
    fresh = lambda *_, **__: schedule.noise_like(noise(bench), [next(seeds)])  # noqa: E731
    monkeypatch.setattr("diffusers.schedulers.scheduling_lcm.randn_tensor", fresh)
    assert gap(ours(bench), theirs(bench, pipeline)) < 1e-4


@pytest.mark.parametrize("name", ["flux", "klein"])
def test_a_transformer_in_a_single_file_takes_the_rest_from_its_family(name, benches, tmp_path):
    bench, pipeline = benches[name], stock(benches[name])
    for weight in pipeline.transformer.parameters():
        weight.data *= 1.1
    safetensors.torch.save_file(pipeline.transformer.state_dict(), path := tmp_path / "own.safetensors")
    own = changed(bench, model=str(path), configs=bench.profile.diffusion.model)
    assert gap(ours(own), theirs(own, pipeline)) < 1e-4 < gap(ours(own), ours(bench))
    assert backbone(own).weights_hash != backbone(bench).weights_hash


@pytest.mark.parametrize("name", ["flux", "klein"])
def test_a_flow_model_learns_a_concept_and_finds_a_word(name, benches):
    bench = benches[name]
    bench = Bench(bench.profile.but(concepts=bench.profile.concepts.but(token=True, scene_steps=3)), bench.models)
    token = learn(bench, [speckles(0)])
    concept = Concept.from_bytes(bench.files[token.file])
    assert len(concept.vectors) == len(backbone(bench).encoders)
    assert all(lora.up.any() for lora in concept.lora.values())
    bare, learned = (
        estimate(bench, [Prompt(text=text, token=own)]) for text, own in (("a fox", None), ("a <it>", token))
    )
    assert gap(bare, learned) > 1e-5
    hat, cape = (attended(bench, bare, "a fox wearing a", word, 0)[0] for word in ("hat", "cape"))
    assert 0 < hat.mean() < 1
    assert (hat != cape).any()


@pytest.mark.parametrize("name", ["flux", "klein"])
def test_a_prompt_past_the_encoder_s_limit_is_refused_and_not_cut(name, benches):
    with pytest.raises(Mistake, match="reads only 512"):
        backbone(benches[name]).encode_text([["very " * 520 + "fox"]])


def test_klein_edits_a_picture_of_any_size_inside_its_mask(benches):
    bench = benches["klein"]
    picture = bench.keep_picture(Image.new("RGB", (150, 110), "red"))
    extent = Extent(mask=bench.keep_picture(Image.fromarray(np.tile(np.arange(150) < 40, (110, 1)))))

    def edited(reference):
        instruction = Instruction(text="a fox", references=(bench.keep_picture(reference),))
        request = Amend(picture=picture, instruction=instruction, extent=extent, seed=0)
        return np.asarray(bench.picture(edit_from_references(bench, request).file), int)

    one, other = edited(speckles(0)), edited(speckles(1))
    assert one.shape == (110, 150, 3)
    assert (one[:, :40] != other[:, :40]).any()
    assert (one[:, 40:] == (255, 0, 0)).all()


def test_inner_layers_that_serve_again_give_what_they_gave(benches):
    bench, kept = benches["sdxl"], {}
    with painting(bench, [FOX]) as painter:
        first, second = painter.levels[:2]
        whole, again, later = (
            painter.estimate(noise(bench), level, [FOX], depths=Depths(kept, reused))
            for level, reused in ((first, False), (first, True), (second, True))
        )
        assert gap(whole, again) < 1e-5 < gap(later, painter.estimate(noise(bench), second, [FOX]))


def _as_first_published(unet):
    """The names in a single file, for a U-Net of two levels with one layer in each."""
    blocks = {
        "conv_in": "input_blocks.0.0", "conv_norm_out": "out.0", "conv_out": "out.2",
        "time_embedding.linear_1": "time_embed.0", "time_embedding.linear_2": "time_embed.2",
        "down_blocks.0.resnets.0": "input_blocks.1.0", "down_blocks.0.downsamplers.0.conv": "input_blocks.2.0.op",
        "down_blocks.1.resnets.0": "input_blocks.3.0", "down_blocks.1.attentions.0": "input_blocks.3.1",
        "mid_block.resnets.0": "middle_block.0", "mid_block.attentions.0": "middle_block.1",
        "mid_block.resnets.1": "middle_block.2", "up_blocks.0.upsamplers.0": "output_blocks.1.2",
    }  # fmt: skip
    for level, layer, part in product(range(2), repeat=3):
        blocks[f"up_blocks.{level}.{('resnets', 'attentions')[part]}.{layer}"] = (
            f"output_blocks.{2 * level + layer}.{part}"
        )
    layers = {
        "norm1": "in_layers.0", "conv1": "in_layers.2", "time_emb_proj": "emb_layers.1", "norm2": "out_layers.0",
        "conv2": "out_layers.3", "conv_shortcut": "skip_connection",
    }  # fmt: skip
    for name, weight in unet.state_dict().items():
        block = next(block for block in blocks if name.startswith(f"{block}."))
        layer, dot, rest = name.removeprefix(f"{block}.").partition(".")
        yield (
            f"model.diffusion_model.{blocks[block]}.{layers[layer] if 'resnets' in block else layer}{dot}{rest}",
            weight,
        )


def test_stable_diffusion_in_a_single_file(benches, tmp_path):
    bench, pipeline = benches["sd15"], stock(benches["sd15"])
    for weight in (*pipeline.unet.parameters(), *pipeline.text_encoder.parameters()):
        weight.data *= 1.1
    tensors = dict(_as_first_published(pipeline.unet))
    for name, weight in pipeline.text_encoder.state_dict().items():
        tensors[f"cond_stage_model.transformer.text_model.{name.removeprefix('text_model.')}"] = weight
    safetensors.torch.save_file(tensors, path := tmp_path / "own.safetensors")
    settings = bench.profile.diffusion
    own = changed(bench, model=str(path), configs=settings.model, vae=str(Path(settings.model).with_name("vae")))
    assert gap(ours(own), theirs(own, pipeline)) < 1e-4 < gap(ours(own), ours(bench))
