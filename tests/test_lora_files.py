"""A user's own LoRA: every layout draws as it does in the stock pipeline, or is refused with the reason."""

import json

import peft
import pytest
import safetensors.torch
import torch

from panelwright import Mistake, Project, limits
from panelwright.formats.lora import read_lora
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion.concept_file import Concept
from tests.concepts import (
    FIRST_FILES,
    PROFILES,
    gap_to_stock,
    imported,
    kohya,
    random_loras,
    saved,
    speckles,
    stock,
)


def test_a_users_lora_and_style_picture_reach_the_panels(benches, tiny_profiles, plan, models, tmp_path):
    speckles(1).save(tmp_path / "style.png")
    own = {"loras": {"Mina": saved(tmp_path, kohya(benches["sd15"]))}, "style_picture": tmp_path / "style.png"}
    project = Project.create(tmp_path / "p", plan=plan, profile=tiny_profiles["sd15"], models=models, **own)
    project.run()
    story, merge = project.story, next(entry for entry in project.transcript() if entry.text == "merge_panels")
    prompt = merge.inputs["panels"][0]["figures"][0]["alone"]
    assert prompt["token"]["file"] == story.brief.references["Mina"].lora
    assert prompt["style"]["file"] == story.style_concept.file


@pytest.mark.parametrize("name", PROFILES)
def test_a_kohya_lora_draws_what_it_draws_in_the_stock_pipeline(name, benches, tmp_path):
    bench, pipeline = benches[name], stock(benches[name])
    path = saved(tmp_path, kohya(bench), {"modelspec.trigger_phrase": "red ohwx"})
    prompt = Prompt(text="a <it> fox", token=imported(bench, path))
    assert gap_to_stock(bench, prompt, pipeline, "a red ohwx fox") > 0.01
    pipeline.load_lora_weights(path)
    assert gap_to_stock(bench, prompt, pipeline, "a red ohwx fox") < 1e-4


@pytest.mark.parametrize("name", PROFILES)
def test_a_lora_saved_by_diffusers_keeps_its_alphas(name, benches, tmp_path):
    bench, pipeline = benches[name], stock(benches[name])
    config = peft.LoraConfig(
        r=4, lora_alpha=6, target_modules=["to_q", "to_out.0", "ff.net.2", "conv1"], init_lora_weights=False,
        rank_pattern={"to_q": 2}, alpha_pattern={"conv1": 1},
    )  # fmt: skip
    pipeline.unet.add_adapter(config)
    pipeline.unet.eval()
    layers = peft.get_peft_model_state_dict(pipeline.unet)
    for weight in layers.values():
        weight.copy_(weight.half())
    pipeline.save_lora_weights(tmp_path, layers, unet_lora_adapter_metadata=config.to_dict())
    token = imported(bench, tmp_path / "pytorch_lora_weights.safetensors", "ohwx")
    assert gap_to_stock(bench, Prompt(text="a <it> fox", token=token), pipeline, "a ohwx fox") < 1e-4


def test_every_layout_of_one_lora_gives_one_concept(benches, tmp_path):
    bench, files = benches["sd15"], set()
    loras = {name.removeprefix("denoiser."): halves for name, halves in random_loras(bench, r"attn\d").items()}
    layouts = [
        lambda name, half: f"unet.{name}.lora_{'AB'[half]}.weight",
        lambda name, half: f"base_model.model.{name}.lora_{'AB'[half]}.weight",
        lambda name, half: f"{name}.lora_{'AB'[half]}.default.weight",
        lambda name, half: f"unet.{name}.lora.{('down', 'up')[half]}.weight",
        lambda name, half: (
            f"{name.removesuffix('.0').replace('.to_', '.processor.to_')}_lora.{('down', 'up')[half]}.weight"
        ),
        lambda name, half: f"lora_unet_{name.replace('.', '_')}.lora_{('down', 'up')[half]}.weight",
    ]
    for key in layouts:
        tensors = {key(name, half): halves[half] for name, halves in loras.items() for half in (0, 1)}
        files.add(read_lora(saved(tmp_path, tensors), bench.profile))
    assert len(files) == 1


def test_kohya_s_names_for_sdxl_reach_the_layers_that_they_mean(benches, tmp_path):
    bench, block = benches["sdxl"], "transformer_blocks_0"
    meant = {
        "input_blocks_1_0_in_layers_2": "down_blocks.0.resnets.0.conv1",
        "input_blocks_1_0_emb_layers_1": "down_blocks.0.resnets.0.time_emb_proj",
        "input_blocks_2_0_op": "down_blocks.0.downsamplers.0.conv",
        "input_blocks_3_0_skip_connection": "down_blocks.1.resnets.0.conv_shortcut",
        f"input_blocks_3_1_{block}_attn2_to_k": "down_blocks.1.attentions.0.transformer_blocks.0.attn2.to_k",
        f"middle_block_1_{block}_attn1_to_out_0": "mid_block.attentions.0.transformer_blocks.0.attn1.to_out.0",
        "middle_block_2_out_layers_3": "mid_block.resnets.1.conv2",
        f"output_blocks_1_1_{block}_ff_net_2": "up_blocks.0.attentions.1.transformer_blocks.0.ff.net.2",
        "output_blocks_1_1_proj_out": "up_blocks.0.attentions.1.proj_out",
        "output_blocks_1_2_conv": "up_blocks.0.upsamplers.0.conv",
    }
    loras = random_loras(bench, "denoiser")
    tensors = {
        f"lora_unet_{theirs}.lora_{half}.weight": weight
        for theirs, ours in meant.items()
        for half, weight in zip(("down", "up"), loras[f"denoiser.{ours}"], strict=True)
    }
    concept = Concept.from_bytes(read_lora(saved(tmp_path, tensors), bench.profile))
    assert set(concept.lora) == {f"denoiser.{ours}" for ours in meant.values()}


def refusals(bench):
    good = kohya(bench, "attn2")
    first = next(iter(good))
    layer = first.partition(".")[0]
    half = {"lora_down.weight": torch.ones(4, 768), "lora_up.weight": torch.ones(320, 4)}
    return {
        "is empty": b"",
        "is damaged": safetensors.torch.save(good)[:-9],
        "is a pickle": b"PK\x03\x04" + bytes(40),
        "not a safetensors file": b"<html>Please sign in</html>",
        "holds no LoRA": {"conv_in.weight": torch.ones(2, 2)},
        "not finite": good | {first: good[first] * torch.nan},
        "half of": {name: tensor for name, tensor in good.items() if name != first},
        "DoRA": good | {f"{layer}.dora_scale": torch.ones(4)},
        "more than a LoRA": good | {f"{layer}.diff_b": torch.ones(4)},
        "made for SD 1.5.*profile sd15": {f"lora_unet_mid_block_attn2_to_k.{n}": t for n, t in half.items()},
        "made for SDXL": {f"lora_te2_text_model_encoder_layers_0_mlp_fc1.{n}": t for n, t in half.items()},
        "made for FLUX": {f"lora_unet_double_blocks_0_img_attn_proj.{n}": t for n, t in half.items()},
        "made for pocket": FIRST_FILES[0].read_bytes(),
        "later Panelwright": safetensors.torch.save(good, {"panelwright": json.dumps({"format": 99})}),
    }


def test_a_file_that_cannot_be_used_is_refused_with_the_reason(benches, tmp_path, monkeypatch):
    profile, path = benches["sd15"].profile, tmp_path / "mine.safetensors"
    with pytest.raises(Mistake, match="is not a file"):
        read_lora(path, profile)
    for reason, content in refusals(benches["sd15"]).items():
        path.write_bytes(content if isinstance(content, bytes) else safetensors.torch.save(content))
        with pytest.raises(Mistake, match=f"mine.safetensors .*{reason}"):
            read_lora(path, profile)
    monkeypatch.setattr(limits, "LORA_BYTES", 100)
    with pytest.raises(Mistake, match="too much for a LoRA"):
        read_lora(path, profile)
