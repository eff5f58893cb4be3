"""Learning characters and styles: each method, and what may not leak."""

import numpy as np
import pytest
import torch
from PIL import Image

from benchmarks import judge
from panelwright import Mistake
from panelwright.configs.profile import Setup
from panelwright.tools.bench import Bench
from panelwright.tools.briefs import Prompt
from panelwright.tools.diffusion.backbone import backbone
from panelwright.tools.diffusion.captions import nearest_style, posed
from panelwright.tools.diffusion.concept_file import Concept
from panelwright.tools.diffusion.painter import painting
from panelwright.tools.diffusion.views import views_of
from panelwright.tools.vision.finder import main_subject
from panelwright.tools.vision.masks import bounds
from tests.concepts import (
    FIRST_FILES,
    GIRL,
    METHODS,
    PROFILES,
    estimate,
    gap,
    gap_to_stock,
    imported,
    kohya,
    learn,
    request,
    saved,
    speckles,
    stock,
)
from training import world
from training.world.figures import Placement, draw_figure
from training.world.pen import Pen
from training.world.styles import stylise


@pytest.fixture
def pocket(models):
    return Bench(Setup(name="pocket").profile(), models)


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
    for learned, start in zip(concept.vectors, model.phrase_vectors("fox"), strict=False):
        assert gap(learned, start.mean(0).cpu().expand_as(learned)) > 1e-3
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
    assert not any(layer._forward_hooks for layer in backbone(bench).denoiser.modules())


def test_a_profile_with_no_adapter_points_to_reference_before_it_loads_anything():
    bench = Bench(Setup(name="pocket").profile().but(ip_adapter=None), models=None)
    with pytest.raises(Mistake, match='"reference"'):
        learn(bench, [speckles(0)], "ip-adapter")


def test_an_image_prompt_alone_gives_the_pictures_look_in_another_pose(pocket):
    text = "a <it> girl sitting, on a plain studio backdrop"
    prompt = Prompt(text=text, token=learn(pocket, [girl()], "ip-adapter", "character", text, "girl"))
    with painting(pocket, [prompt]) as painter:
        [drawn] = painter.draw([prompt], [0], (256, 256))
    seen = judge.read(drawn, bounds(main_subject(pocket, drawn, "girl")).pixels(drawn.size))
    assert [seen[trait] for trait in ("coat", "hair", "top", "pose")] == ["dark", "pink", "green", "sitting"]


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
    text = "a <it> girl standing, on a plain studio backdrop"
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
    text, few = "a <it> girl standing, on a plain studio backdrop", {"concepts": {"poses": ["standing", "running"]}}
    bench = Bench(Setup(name="pocket", changes=few).profile(), pocket.models)
    for pose in ("standing", "running"):
        view = views_of(bench, request(bench, [], kind="character", word="girl"), girl(pose))[0]
        assert posed(bench, text, "<it>", backbone(bench).encode([view.picture])[0]) == text.replace("standing", pose)


def test_a_figure_lying_down_is_stood_up(pocket):
    picture, text = girl("sleeping", 140), "a <it> girl standing, on a plain studio backdrop"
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
