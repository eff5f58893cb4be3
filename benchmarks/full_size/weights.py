"""Full-size models with random weights, saved as the hub stores them, and profiles that name them.

CONFIGS has a folder for each of sd15, sdxl, flux1 and flux2-klein-4b, with the hub's JSON files and a `controlnet`.
"""

import functools
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import diffusers
import torch
import transformers as t
from filelock import FileLock

from benchmarks import vocabularies
from panelwright.configs.profile import Setup, overlay, read_setup
from panelwright.tools.device import best_device

FOLDERS = {"sd15": "sd15", "sd15-cpu": "sd15", "sdxl": "sdxl", "flux": "flux1", "klein": "flux2-klein-4b"}
QWEN3: dict[str, dict[str, Any]] = {
    "4B": {"hidden_size": 2560, "intermediate_size": 9728, "num_hidden_layers": 36, "num_attention_heads": 32},
    "1.7B": {"hidden_size": 2048, "intermediate_size": 6144, "num_hidden_layers": 28, "num_attention_heads": 16},
    "0.5B": {"hidden_size": 1024, "intermediate_size": 3072, "num_hidden_layers": 20, "num_attention_heads": 16},
}
HEADS = {"num_key_value_heads": 8, "head_dim": 128, "vocab_size": 151936, "tie_word_embeddings": True}


def save(build: Callable[[], Any], folder: Path, dtype: torch.dtype, *others: Any) -> None:
    with torch.device("meta"):
        model = build().to(dtype)
    model.to_empty(device="cpu")
    for name, weight in model.state_dict().items():
        # Each layer keeps its input's size, as trained ones do: a card multiplies zeros and infinities faster.
        if weight.ndim > 1 and weight.is_floating_point():
            weight.copy_(torch.empty_like(weight, device=best_device()).normal_(std=0.6 / weight[0].numel() ** 0.5))
        else:
            weight.fill_(name.endswith(("weight", "running_var", "lambda1")))
    getattr(model, "tie_weights", lambda: None)()
    for part in (model, *others):
        part.save_pretrained(folder)
    torch.cuda.empty_cache()


def once(folder: Path, write: Callable[[Path], None]) -> str:
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if not folder.exists():
            write(draft := folder.with_name(f"{folder.name}.draft"))
            draft.rename(folder)
    return str(folder)


def _image_model(configs: Path, folder: Path) -> None:
    index, flow = json.loads((configs / "model_index.json").read_text()), (configs / "transformer").is_dir()
    shutil.copytree(configs, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    tokenizers = {"T5": vocabularies.t5, "Qw": vocabularies.qwen, "CL": vocabularies.clip}
    for name in (name for name in index if name.startswith("tokenizer")):
        tokenizer = tokenizers[index[name][1][:2]]()
        tokenizer.save_pretrained(folder / name)
        index[name] = ["transformers", type(tokenizer).__name__]
    absent = {name: [None, None] for name in ("safety_checker", "feature_extractor") if name in index}
    (folder / "model_index.json").write_text(json.dumps(index | absent))
    for part in ("unet", "transformer", "vae", "controlnet", "text_encoder", "text_encoder_2"):
        if not (path := configs / part / "config.json").exists():
            continue
        config = json.loads(path.read_text())
        if part.startswith("text"):
            kind = getattr(t, index[part][1])
            build = functools.partial(kind, kind.config_class.from_dict(config))
        else:
            kind = getattr(diffusers, config["_class_name"])
            build = functools.partial(kind.from_config, config, **{"force_upcast": False} if part == "vae" else {})
        save(build, folder / part, torch.bfloat16 if flow else torch.float16)


def _chat(size: str, folder: Path) -> None:
    config = t.Qwen3Config(**QWEN3[size], **HEADS)
    save(lambda: t.Qwen3ForCausalLM(config), folder, torch.bfloat16, vocabularies.of_bytes())


def _viewer(size: str, folder: Path) -> None:
    """Qwen3-VL. The smaller size stands for SmolVLM-500M."""
    processor, ids = vocabularies.qwen_vl()
    rope = {"rope_type": "default", "mrope_section": [24, 20, 20], "rope_theta": 5e6}
    eyes = {"depth": 24 if size == "4B" else 7, "hidden_size": 1024, "intermediate_size": 4096, "num_heads": 16}
    eyes |= {"out_hidden_size": QWEN3[size]["hidden_size"]}
    config = t.Qwen3VLConfig(
        text_config=QWEN3[size] | HEADS | {"rope_parameters": rope},
        vision_config=eyes | {"deepstack_visual_indexes": [5]},
        tie_word_embeddings=True,
        **ids,
    )
    save(lambda: t.Qwen3VLForConditionalGeneration(config), folder, torch.bfloat16, processor)


def _seeing(folder: Path) -> None:
    """The classes' default configs are those of the checkpoints that the profiles name."""
    small = t.Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518, patch_size=14)
    depth = t.DPTImageProcessor(size={"height": 518, "width": 518}, keep_aspect_ratio=True, ensure_multiple_of=14)
    parts = {
        "features": (t.Dinov2Model, small, t.BitImageProcessor()),
        "depth": (t.DepthAnythingForDepthEstimation, t.DepthAnythingConfig(), depth),
        "segmenter": (t.SamModel, t.SamConfig(), t.SamProcessor(t.SamImageProcessor())),
        "detector": (
            t.GroundingDinoForObjectDetection,
            t.GroundingDinoConfig(),
            t.GroundingDinoProcessor(t.GroundingDinoImageProcessor(), vocabularies.bert()),
        ),
        "screen": (t.ViTForImageClassification, t.ViTConfig(id2label={0: "normal", 1: "nsfw"}), t.ViTImageProcessor()),
    }
    for name, (kind, config, processor) in parts.items():
        for part in (kind(config), processor):
            part.save_pretrained(folder / name)


def setup(configs: Path, out: Path, name: str, *, helpers: bool = False) -> Setup:
    """OUT/NAME.toml, if there is one: real weights can be timed too. The language models are made only as `helpers`."""
    if (own := out / f"{name}.toml").exists():
        return read_setup(str(own))
    out.mkdir(parents=True, exist_ok=True)
    model = once(out / FOLDERS[name], functools.partial(_image_model, configs / FOLDERS[name]))
    seeing, small = once(out / "seeing", _seeing), name.startswith("sd15")
    changes: dict[str, Any] = {
        "diffusion": {"model": model, "variant": None, "vae": None, "controlnet": f"{model}/controlnet"},
        "vision": {part: f"{seeing}/{part}" for part in ("features", "depth", "segmenter", "detector")},
        # A random classifier flags at random, so here it is run and then disregarded.
        "screening": {"model": f"{seeing}/screen", "threshold": 1},
    }
    if helpers:
        reads, sees = ("1.7B", "0.5B") if small else ("4B", "4B")
        chat = once(out / f"chat-{reads}", functools.partial(_chat, reads))
        viewer = once(out / f"viewer-{sees}", functools.partial(_viewer, sees))
        changes = overlay(changes, {"language": {"writer": chat, "reader": chat}, "vision": {"viewer": viewer}})
    return read_setup(name).changed(changes)
