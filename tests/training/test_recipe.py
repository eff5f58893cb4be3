"""The recipe on a CPU. Most tests train a toy: the real classes and files, a few channels wide."""

import shutil
from contextlib import closing
from random import Random
from types import SimpleNamespace

import diffusers
import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers
from PIL import Image
from safetensors.torch import load_file

from training import adapter, feed, weights, words
from training.__main__ import main
from training.collage import KINDS
from training.feed import Feed, Lesson, Pool
from training.kernels import Kernels
from training.optimiser import Muon
from training.run import Run
from training.stages import STAGES, denoiser
from training.trainer import Settings, Trainer

pytestmark = pytest.mark.usefixtures("stand_in_sprites")

CPU = torch.device("cpu")
MOMENT = 1e-3  # a budget that buys one step
ONE_SAMPLE = Settings(batch=0)


def tensors(folder):
    files = sorted(folder.rglob("*.safetensors"))
    return {(str(file.relative_to(folder)), name): value for file in files for name, value in load_file(file).items()}


def changed(before, after):
    """The files in which a tensor differs."""
    return {
        file
        for (file, name), value in before.items()
        if value.dtype != after[file, name].dtype or not torch.equal(value.float(), after[file, name].float())
    }


def pipeline(folder):
    return diffusers.StableDiffusionPipeline.from_pretrained(folder / "model", dtype=torch.float32)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    model = folder / "model"
    torch.manual_seed(0)
    shutil.copytree(weights.SHIPPED / "model/tokenizer", model / "tokenizer")
    small = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.CLIPTextConfig.from_pretrained(weights.SHIPPED / "model/text_encoder", **small)
    transformers.CLIPTextModel(config).save_pretrained(model / "text_encoder")
    widths = {f"{half}_block_out_channels": (4,) * 4 for half in ("encoder", "decoder")}
    blocks = {f"num_{half}_blocks": (0, 0, 0, 1) for half in ("encoder", "decoder")}
    diffusers.AutoencoderTiny(latent_channels=8, **widths, **blocks).save_pretrained(model / "vae")
    unet = diffusers.UNet2DConditionModel.from_config(
        diffusers.UNet2DConditionModel.load_config(weights.SHIPPED / "model/unet"),
        block_out_channels=(8, 8, 32),
        down_block_types=("DownBlock2D", "DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D", "UpBlock2D"),
        attention_head_dim=1,
        norm_num_groups=4,
        cross_attention_dim=32,
    )
    denoiser.create(model, unet)
    return folder


@pytest.fixture
def checkpoint(toy, tmp_path):
    return Run(tmp_path / "run", toy).checkpoint


@pytest.fixture(scope="module")
def continued(tmp_path_factory):
    """The shipped weights after a step of the denoiser at rate zero."""
    run = Run(tmp_path_factory.mktemp("continued"), weights.SHIPPED)
    run.train({"denoiser": MOMENT}, Settings(batch=0, rate=0))
    return run.folder / "pocket"


def test_continuing_at_rate_zero_gives_back_the_shipped_weights(continued):
    assert (
        load_file(continued.parent / "checkpoint/model/unet/diffusion_pytorch_model.safetensors")[
            "mid_block.resnets.0.conv1.weight"
        ].dtype
        == torch.float32
    )  # so it was trained and saved, and not merely copied
    assert not changed(tensors(weights.SHIPPED), tensors(continued))
    assert not any(str(continued.parent) in file.read_text() for file in continued.rglob("*.json"))


def test_the_shipped_weights_fit_the_package():
    assert {file.parts[-2] for file in weights.SHIPPED.glob("*/*")} == set(weights.PARTS)
    assert sum(file.stat().st_size for file in weights.SHIPPED.rglob("*.safetensors")) <= weights.LIMIT


def test_the_finder_keeps_each_class_that_it_knew_when_the_world_grows(tmp_path, monkeypatch):
    monkeypatch.setattr("training.stages.finder.KINDS", [KINDS[0], "unicorn", *KINDS[1:]])
    old = transformers.AutoModelForSemanticSegmentation.from_pretrained(weights.SHIPPED / "finder", dtype=torch.float32)
    new = STAGES["finder"](Run(tmp_path, weights.SHIPPED).checkpoint, CPU).model.eval()
    assert list(old.config.id2label.values()) == KINDS
    assert torch.equal(new.decode_head.classifier.weight[2:], old.decode_head.classifier.weight[1:])
    assert new(torch.ones(1, 3, 64, 64)).logits.softmax(1)[0, 0].min() > 0.9  # the new class does not claim the scenery


def test_training_and_the_stock_pipeline_attend_to_a_picture_alike(monkeypatch):
    stock, ours = pipeline(weights.SHIPPED), pipeline(weights.SHIPPED).unet
    stock.load_ip_adapter(str(weights.SHIPPED), "adapter", adapter.FILE)
    picture = Image.radial_gradient("L").resize((adapter.SIDE, adapter.SIDE)).convert("RGB")
    given = torch.randn(1, 8, 8, 8), 500, torch.randn(1, 3, words.WIDTH)
    seen = {"image_embeds": stock.prepare_ip_adapter_image_embeds(picture, None, CPU, 1, False)}
    batch = {"reference": torch.tensor(np.asarray(picture))[None], "traits": torch.zeros(1, len(adapter.TRAITS))}
    monkeypatch.setattr(torch, "randn_like", torch.zeros_like)
    monkeypatch.setattr(torch, "rand_like", torch.ones_like)
    with adapter.Adapter(weights.SHIPPED / "adapter", ours).showing(ours, batch):
        shown = ours(*given).sample
    torch.testing.assert_close(shown, stock.unet(*given, added_cond_kwargs=seen).sample, atol=1e-3, rtol=0)
    assert (shown - ours(*given).sample).abs().max() > 0.05


def test_captions_are_encoded_for_training_as_the_stock_pipeline_encodes_them(monkeypatch):
    stock = transformers.CLIPTextModel.from_pretrained(weights.SHIPPED / "model/text_encoder", dtype=torch.float32)
    tokens = torch.randint(words.TOKENS, (2, words.LENGTH))
    monkeypatch.setattr(torch, "randn_like", torch.zeros_like)
    torch.testing.assert_close(words.encode(stock, tokens), stock(tokens).last_hidden_state, atol=1e-4, rtol=0)


def test_captions_are_sometimes_blank_and_sometimes_get_strange_words_but_keep_their_own():
    tokenizer = transformers.CLIPTokenizer.from_pretrained(weights.SHIPPED / "model/tokenizer")
    tokenizer("padded", padding="max_length")  # which leaves padding on, as in a file saved after use
    captioner, rng = words.Captioner(tokenizer, torch.randn(words.TOKENS, 32), ["a red fox"]), Random(0)
    own = tokenizer("a red fox").input_ids[1:-1]
    told = [
        [token for token in captioner.tokens("a red fox", rng) if token < tokenizer.bos_token_id] for _ in range(60)
    ]
    assert [] in told
    assert own in told
    assert max(map(len, told)) > len(own)
    assert all([token for token in tokens if token in own] == own for tokens in told if tokens)


def test_a_new_tokenizer_is_the_shipped_one():
    shipped = transformers.CLIPTokenizer.from_pretrained(weights.SHIPPED / "model/tokenizer")
    assert words.new_tokenizer().get_vocab() == shipped.get_vocab()


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("autoencoder", {"model/vae"}),
        ("denoiser", {"model/unet", "model/text_encoder", "adapter", "adapter/image_encoder"}),
        ("controlnet", {"model/controlnet"}),
        ("upscaler", {"upscaler"}),
        ("finder", {"finder"}),
        ("depth", {"depth"}),
        ("judge", {"judge"}),
    ],
)
def test_a_few_steps_lower_a_stages_loss_and_change_only_its_own_files(checkpoint, name, files):
    torch.manual_seed(0)
    stage = STAGES[name](checkpoint, CPU)
    stage.save()
    before = {key: value.clone() for key, value in tensors(checkpoint).items()}
    lesson = stage.lessons()[-(name == "denoiser")]
    samples = [lesson.sample(Random(seed)) for seed in range(2)]
    with torch.no_grad():
        batch = stage.prepare({field: torch.tensor(np.stack([one[field] for one in samples])) for field in samples[0]})
    optimiser, losses = Muon(stage.learner, stage.decay), []
    optimiser.rate.fill_(5e-4)
    for _ in range(3):
        torch.manual_seed(0)  # the same noise each time
        loss = stage.loss(batch)
        losses.append(loss.item())
        optimiser.step(loss)
    stage.save()
    assert losses[-1] < losses[0]
    assert {file.rpartition("/")[0] for file in changed(before, tensors(checkpoint))} == files


def test_the_denoiser_learns_every_format_in_one_round(checkpoint):
    with closing(Trainer(STAGES["denoiser"](checkpoint, CPU), ONE_SAMPLE)) as trainer:
        steps = [trainer.step(0) for _ in range(len(denoiser.PLAN) + 1)]
        shapes = {name: tuple(trainer._pools[name].draw()["latents"].shape[2:]) for name, _ in steps}
    assert all(0 < loss < 10 for _, loss in steps)
    assert shapes == {
        "square": (32, 32),
        "16:9": (32, 57),
        "3:2": (32, 48),
        "2:3": (48, 32),
        "2x2": (64, 64),
        "9:16": (57, 32),
        "prompted": (32, 32),
        "3x3": (96, 96),
    }


def test_a_run_that_meets_its_limit_resumes_where_it_stopped(toy, tmp_path, monkeypatch):
    ticks = iter(range(1000))  # each look at the clock takes a second
    monkeypatch.setattr("training.run.time", SimpleNamespace(monotonic=lambda: next(ticks)))
    Run(tmp_path, toy).train({"autoencoder": 12}, ONE_SAMPLE, deadline=14)
    assert next(ticks) <= 14
    run = Run(tmp_path, weights.SHIPPED)
    assert run.progress == {"autoencoder": {"seconds": 7, "steps": 7}}
    run.train({"autoencoder": 12}, ONE_SAMPLE)
    assert run.progress == {"autoencoder": {"seconds": 12, "steps": 12}}
    assert pipeline(tmp_path / "pocket").unet.config.norm_num_groups == 4  # still the toy


def test_a_stage_that_diverges_stops_and_saves_nothing(toy, tmp_path):
    run = Run(tmp_path, toy)
    with pytest.raises(FloatingPointError, match="autoencoder diverged"):
        run.train({"autoencoder": 60}, Settings(batch=0, rate=float("inf")))
    assert not changed(tensors(toy), tensors(run.checkpoint))


def test_the_commands_train_a_toy_and_draw_it_under_its_start(toy, tmp_path):
    run, prompts = tmp_path / "run", tmp_path / "prompts.toml"
    prompts.write_text('[few]\nsquare = ["a fox"]')
    options = ["--from", str(toy), "--batch", "0", "--rate", "1000", "--workers", "1"]
    main(["train", str(run), f"denoiser={MOMENT}", *options])
    folders = [str(toy), str(toy), str(run / "pocket")]
    main(["compare", *folders, "--out", str(tmp_path), "--prompts", str(prompts), "--seeds", "1", "--steps", "1"])
    first, same, trained = np.split(np.asarray(Image.open(tmp_path / "few.png"))[-3 * 256 :, :256], 3)
    assert np.array_equal(first, same)
    assert not np.array_equal(first, trained)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["unet=5"], "the stages are autoencoder, denoiser"),
        (["--from", "nowhere", "depth=5"], "a folder with model/ in it"),
    ],
)
def test_a_mistake_in_the_command_is_explained_before_anything_is_written(tmp_path, capsys, arguments, message):
    with pytest.raises(SystemExit):
        main(["train", str(tmp_path / "run"), *arguments])
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_workers_give_new_samples_that_a_seed_repeats():
    def batches(seed):
        lesson = Lesson("numbers", lambda rng: {"number": np.array([rng.random()])}, 3)
        with closing(Feed([lesson], CPU, 2, seed)) as source:
            return torch.cat([source.take("numbers")["number"] for _ in range(5)])

    first = batches("a")
    assert len(first.unique()) == 15
    assert torch.equal(first, batches("a"))
    assert not torch.equal(first, batches("b"))


def test_a_pool_draws_only_what_it_was_given_and_forgets_the_oldest(monkeypatch):
    monkeypatch.setattr(feed, "CAPACITY", 2)
    pool, drawn = Pool(), []
    for number in (1, 2, 3):
        pool.add({"number": torch.full((100,), number)})
        drawn.append(set(pool.draw()["number"].tolist()))
    assert drawn == [{1}, {1, 2}, {2, 3}]


def test_the_cheaper_kernels_agree_with_the_librarys():
    maps, norm = torch.randn(2, 8, 5, 7, requires_grad=True), torch.nn.GroupNorm(2, 8)
    calls = [
        lambda: F.interpolate(maps, scale_factor=2, mode="bilinear"),
        lambda: F.interpolate(maps, size=(9, 20), mode="bilinear", align_corners=True),
        lambda: norm(maps.bfloat16()).float(),
    ]
    with Kernels():
        cheap = [call() for call in calls]
    torch.testing.assert_close(cheap, [call() for call in calls], atol=0.02, rtol=0)
