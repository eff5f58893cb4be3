"""Own characters and styles: each way of learning one, LoRA files, and what may not leak."""

import json
import re
from pathlib import Path
from typing import get_args

import diffusers
import numpy as np
import peft
import pytest
import safetensors.torch
import torch
from PIL import Image

from benchmarks import judge
from panelwright import Mistake, Project, limits
from panelwright.configs.profile import Setup, read_setup
from panelwright.formats.lora import read_lora
from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt, Token
from panelwright.tools.diffusion import schedule
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.captions import nearest_style, posed
from panelwright.tools.diffusion.concept_file import Concept
from panelwright.tools.diffusion.concepts import learn_concept
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.diffusion.unet import skeleton
from panelwright.tools.diffusion.views import views_of
from panelwright.tools.models import Models
from panelwright.tools.requests import LearnConcept
from panelwright.tools.vision.finder import main_subject
from panelwright.tools.vision.masks import bounds
from panelwright.values import Method
from training import world
from training.world.figures import Placement, draw_figure
from training.world.pen import Pen
from training.world.styles import stylise

PROFILES = ["sd15", "sdxl"]
METHODS = get_args(Method)
FIRST_FILES = sorted((Path(__file__).parent / "projects/format-1/concepts").iterdir())
GIRL = world.Character("girl", "dark", "pink", "pigtails", "dress", "green")


@pytest.fixture(scope="module")
def benches(tiny_profiles):
    """In float32, in which two ways to one result can be told from two results."""
    models = Models()
    benches = {name: Bench(read_setup(path).profile(), models) for name, path in tiny_profiles.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("panelwright.tools.diffusion.unet.half_precision", lambda device: torch.float32)
        for bench in benches.values():
            backbone(bench)
    return benches


@pytest.fixture
def pocket(models):
    return Bench(Setup(name="pocket").profile(), models)


def speckles(seed):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 255, (8, 8, 3), np.uint8)).resize((64, 64))


def request(bench, pictures, method="lora", kind="scene", text="a <it> fox", word="fox"):
    files = tuple(map(bench.keep_picture, pictures))
    return LearnConcept(
        pictures=files, kind=kind, method=method, text=text, mark="<it>", word=word, described=False, seed=0
    )


def learn(bench, pictures, *arguments, **keywords):
    return Token(mark="<it>", file=learn_concept(bench, request(bench, pictures, *arguments, **keywords)).file)


def estimate(bench, prompts):
    with painting(bench, prompts) as painter:
        noise = schedule.noise((painter.backbone.channels, 8, 8), [1] * len(prompts), painter.backbone.device)
        return painter.estimate(noise, painter.levels[1], prompts)


def gap(one, other):
    return float((one - other).norm() / one.norm())


def stock(bench):
    pipeline = diffusers.AutoPipelineForText2Image.from_pretrained(bench.profile.diffusion.model, variant="fp16")
    return pipeline.to(backbone(bench).device)


def gap_to_stock(bench, prompt, pipeline, text, **extra):
    settings, noise = bench.profile.diffusion, schedule.noise((4, 8, 8), [1], backbone(bench).device)
    with painting(bench, [prompt]) as painter:
        ours = painter.denoise(noise, painter.levels, [prompt])
    theirs = pipeline(
        text,
        negative_prompt=settings.negative,
        latents=noise,
        num_inference_steps=settings.steps,
        guidance_scale=settings.guidance,
        output_type="latent",
        **extra,
    )
    return gap(ours, theirs.images)


def random_loras(bench, pattern):
    """For each layer that matches, its two halves, of a rank that varies."""
    generator, loras = torch.Generator().manual_seed(0), {}
    for index, (name, layer) in enumerate(skeleton(bench.profile.diffusion)[1].items()):
        if re.search(pattern, name):
            (outputs, *inputs), rank = layer.weight.shape, 2 + index % 3
            shapes = (rank, *inputs), (outputs, rank, *[1] * (len(inputs) - 1))
            loras[name] = [(torch.randn(shape, generator=generator) / 8).half().float() for shape in shapes]
    return loras


def kohya(bench, pattern=r"attentions|resnets.*conv|self_attn|mlp"):
    first = "lora_te1" if bench.profile.diffusion.family == "sdxl" else "lora_te"
    prefixes = {"denoiser": "lora_unet", "text_encoder": f"{first}_text_model", "text_encoder_2": "lora_te2_text_model"}
    tensors = {}
    for name, (down, up) in random_loras(bench, pattern).items():
        network, *path = name.split(".")
        key = "_".join([prefixes[network], *path])
        tensors |= {f"{key}.lora_down.weight": down, f"{key}.lora_up.weight": up, f"{key}.alpha": torch.tensor(1.5)}
    return tensors


def saved(folder, tensors, metadata=None):
    safetensors.torch.save_file(tensors, folder / "lora.safetensors", metadata)
    return folder / "lora.safetensors"


def test_a_users_lora_and_style_picture_reach_the_panels(benches, tiny_profiles, plan, models, tmp_path):
    speckles(1).save(tmp_path / "style.png")
    own = {"loras": {"Mina": saved(tmp_path, kohya(benches["sd15"]))}, "style_picture": tmp_path / "style.png"}
    project = Project.create(tmp_path / "p", plan=plan, profile=tiny_profiles["sd15"], models=models, **own)
    project.run()
    story, merge = project.story, next(entry for entry in project.transcript() if entry.text == "merge_panels")
    prompt = merge.inputs["panels"][0]["figures"][0]["alone"]
    assert prompt["token"]["file"] == story.brief.references["Mina"].lora
    assert prompt["style"]["file"] == story.style_concept.file


def imported(bench, path, trigger=""):
    return Token(mark="<it>", file=bench.keep(read_lora(path, bench.profile, trigger), "safetensors"))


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


@pytest.mark.parametrize("name", PROFILES)
def test_an_image_prompt_draws_what_it_draws_in_the_stock_pipeline(name, benches):
    bench, pipeline, settings = benches[name], stock(benches[name]), benches[name].profile.ip_adapter
    prompt = Prompt(text="a <it> fox", token=learn(bench, [speckles(0)], "ip-adapter"))
    assert gap_to_stock(bench, prompt, pipeline, "a fox") > 0.01
    pipeline.load_ip_adapter(settings.model, *settings.weights.split("/"), image_encoder_folder=settings.encoder)
    pipeline.set_ip_adapter_scale(settings.scale)
    # The file keeps the tokens in float16.
    assert gap_to_stock(bench, prompt, pipeline, "a fox", ip_adapter_image=speckles(0)) < 1e-3


@pytest.mark.parametrize("name", PROFILES)
@pytest.mark.parametrize("method", METHODS)
def test_a_method_changes_only_its_own_parts_and_leaves_the_model_as_it_was(name, method, benches):
    bench, model = benches[name], backbone(benches[name])
    bare = [Prompt(text="a fox")]
    before = estimate(bench, bare)
    token = learn(bench, [speckles(0), speckles(1)], method)
    concept = Concept.from_bytes(bench.files[token.file])
    everywhere = {f"attn{n}.{part}" for n in "12" for part in model.lora_targets}
    layers = {"lora": everywhere, "dreambooth": everywhere, "custom-diffusion": {"attn2.to_k", "attn2.to_v"}}
    assert concept.header.method == method
    assert {layer[layer.index("attn") :] for layer in concept.lora} == layers.get(method, set())
    assert all(lora.up.any() for lora in concept.lora.values())
    assert bool(concept.vectors) == (method not in ("dreambooth", "ip-adapter"))
    for learned, start in zip(concept.vectors, model.word_vectors("fox"), strict=False):
        assert gap(learned, start.cpu().expand_as(learned)) > 1e-3
    assert (concept.reference is not None) == (method == "reference")
    assert (concept.image_prompt is not None) == (method == "ip-adapter")
    assert gap(estimate(bench, [Prompt(text="a <it> fox", token=token)]), before) > 1e-4
    assert torch.equal(estimate(bench, bare), before)
    assert not any(layer._forward_hooks or layer._forward_pre_hooks for layer in model.denoiser.modules())
    assert not any(weight.requires_grad for weight in model.denoiser.parameters())


@pytest.mark.parametrize("method", METHODS)
def test_the_same_pictures_give_the_same_file_and_a_second_picture_counts(method, benches):
    one, again, other = (learn(benches["sd15"], [speckles(0), speckles(n)], method) for n in (1, 1, 2))
    assert one == again != other


@pytest.mark.parametrize("name", PROFILES)
def test_no_row_of_a_mixed_batch_feels_another_s_concept(name, benches, tmp_path):
    bench = benches[name]
    bench = Bench(bench.profile.but(diffusion=bench.profile.diffusion.but(batch=16)), bench.models)
    tokens = [
        *(learn(bench, [speckles(0)], method) for method in METHODS),
        imported(bench, saved(tmp_path, kohya(bench))),
    ]
    style = learn(bench, [speckles(1)], kind="style", text="<it>").but(mark="<style>")
    # Long enough for two of the text encoder's windows.
    prompts = [Prompt(text="very " * 80 + "<it> fox", token=token) for token in (None, *tokens)]
    prompts += [prompt.but(text=f"{prompt.text}, <style>", style=style) for prompt in prompts[:2]]
    for prompt, together in zip(prompts, estimate(bench, prompts), strict=True):
        assert gap(estimate(bench, [prompt])[0], together) < 1e-5


@pytest.mark.parametrize("method", ["lora", "ip-adapter"])
def test_a_style_applies_beside_the_row_s_own_concept(method, benches):
    bench = benches["sdxl"]
    token, other = (learn(bench, [speckles(n)], method) for n in (0, 1))
    style, plainer = (learn(bench, [speckles(n)], method, "style", "<it>").but(mark="<style>") for n in (2, 3))
    both = Prompt(text="a <it> fox, <style>", token=token, style=style)
    first, *rest = estimate(bench, [both, both.but(token=other), both.but(style=plainer)])
    assert all(gap(first, one) > 1e-5 for one in rest)
    layers = Concept.from_bytes(bench.files[style.file]).lora
    assert all(layer.startswith("denoiser.up_blocks.0.attentions.1.") for layer in layers)


def test_the_reference_is_seen_only_inside_its_mask(benches):
    bench = benches["sd15"]
    token = learn(bench, [speckles(0)], "reference")
    concept, drawn = Concept.from_bytes(bench.files[token.file]), []
    for reference in (concept.reference, concept.reference * torch.tensor([1, 1, 1, 1, 0])[:, None, None], None):
        concept.reference = reference
        file = bench.keep(concept.to_bytes(), "safetensors")
        drawn.append(estimate(bench, [Prompt(text="a <it> fox", token=token.but(file=file))]))
    whole, masked_out, without = drawn
    assert gap(masked_out, without) < 1e-5 < gap(whole, without)


def test_a_stopped_run_leaves_no_lora_on_the_model(benches):
    def stop():
        raise KeyboardInterrupt

    bench = Bench(benches["sd15"].profile, benches["sd15"].models, check=stop)
    with pytest.raises(KeyboardInterrupt):
        learn(bench, [speckles(0)])
    assert not any("lora" in name for name, _ in backbone(bench).denoiser.named_parameters())


def test_pocket_points_from_ip_adapter_to_reference_before_it_loads_anything():
    bench = Bench(Setup(name="pocket").profile(), models=None)
    with pytest.raises(Mistake, match='"reference"'):
        learn(bench, [speckles(0)], "ip-adapter")


def test_an_ip_adapter_for_another_model_is_refused(benches):
    bench = Bench(benches["sd15"].profile.but(ip_adapter=benches["sdxl"].profile.ip_adapter), benches["sd15"].models)
    with pytest.raises(Mistake, match="made for another model"):
        learn(bench, [speckles(0)], "ip-adapter")


@pytest.mark.parametrize("name", ["pocket", *PROFILES])
def test_methods_merge_in_the_paper_s_order(name):
    at = Setup(name=name).profile().merge_at
    assert at("reference") < at("textual-inversion") == at("custom-diffusion") < at("dreambooth")
    assert Setup(name=name, changes={"merge": {"at": 0.123}}).profile().merge_at("lora") == 0.123


def test_the_first_concept_files_are_still_read(pocket):
    token = imported(pocket, FIRST_FILES[0])
    assert pocket.files[token.file] == FIRST_FILES[0].read_bytes()
    concept = Concept.from_bytes(pocket.files[token.file])
    assert (concept.header.method, len(concept.vectors), len(concept.lora)) == ("lora", 1, 56)
    assert gap(*estimate(pocket, [Prompt(text="a <it> girl", token=token), Prompt(text="a girl")])) > 0.05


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


def girl(pose="standing", height=160, ground=236):
    pen = Pen()
    pen.box((170, 210, 240), -300, -300, 600, 600)
    draw_figure(pen, GIRL, Placement(128, ground, height, 1), pose, "happy", None)
    return pen.picture()


def test_a_figure_is_learned_at_one_size_however_its_picture_frames_it(pocket):
    far = Image.new("RGB", (900, 500), (170, 210, 240))
    far.paste(girl(), (600, 20))
    for picture in (girl(), far, girl().crop((70, 66, 186, 240)).resize((580, 870))):
        view = views_of(pocket, request(pocket, [picture], kind="character", word="girl"), picture)[0]
        left, top, right, bottom = view.mask.getbbox()
        assert 145 < bottom - top < 180 and abs(left + right - 256) < 8 and not view.close
    portrait = girl(height=285, ground=345)
    assert views_of(pocket, request(pocket, [portrait], kind="character", word="girl"), portrait)[0].close


def test_one_picture_of_a_runner_gives_the_same_girl_standing(pocket):
    text = "a <it> girl standing, on a plain white background"
    brief = pocket.profile.but(concepts=pocket.profile.concepts.but(poses=("standing", "running")))
    brief = brief.but(methods={"reference": brief.method("reference").but(steps=2)})
    bench = Bench(brief, pocket.models)
    picture = girl("running").crop((30, 50, 256, 256)).resize((452, 412))
    token = learn(bench, [picture], "reference", "character", text, "girl")
    assert len(bench.files[token.file]) < 50_000
    prompt = Prompt(text=text, token=token)
    with painting(bench, [prompt]) as painter:
        [drawn] = painter.draw([prompt], [0], (256, 256))
    seen = judge.read(drawn, bounds(main_subject(bench, drawn, "girl")).pixels(drawn.size))
    assert [seen[trait] for trait in ("coat", "hair", "top", "pose")] == ["dark", "pink", "green", "standing"]


def test_a_caption_owns_up_to_the_pose_in_the_picture(pocket):
    text, few = "a <it> girl standing, on a plain white background", {"concepts": {"poses": ["standing", "running"]}}
    bench = Bench(Setup(name="pocket", changes=few).profile(), pocket.models)
    for pose in ("standing", "running"):
        view = views_of(bench, request(bench, [], kind="character", word="girl"), girl(pose))[0]
        assert posed(bench, text, "<it>", backbone(bench).encode([view.picture])[0]) == text.replace("standing", pose)


def test_a_figure_lying_down_is_stood_up(pocket):
    picture, text = girl("sleeping", 140), "a <it> girl standing, on a plain white background"
    view = views_of(pocket, request(pocket, [picture], "lora", "character", text, "girl"), picture)[0]
    pixels = np.asarray(view.picture).astype(int)
    hair, dress = (
        (np.abs(pixels - colour).sum(2) < 30).nonzero()[0].mean()
        for colour in (world.HAIR["pink"], world.COLOURS["green"])
    )
    assert hair < dress - 40


def test_a_style_starts_from_the_nearest_that_the_model_knows(pocket):
    few = {"style": {"starts": ["flat illustration", "sepia"]}, "diffusion": {"steps": 2}}
    bench = Bench(Setup(name="pocket", changes=few).profile(), pocket.models)
    picture = Image.fromarray(stylise(girl(), "sepia"))
    assert nearest_style(bench, picture, backbone(bench).encode([picture])[0]) == "sepia"
