"""Times `sd15-cpu` against the stock pipeline's six pictures: `python -m benchmarks.full_size.cpu CONFIGS OUT PLAN`.

The reader, SAM 2, DINOv2 and SmolVLM are the real ones. There is no repair, as every random picture would need one.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path
from unittest import mock

import diffusers
import safetensors.torch
import torch
import transformers

from benchmarks.full_size import add_ons, weights
from benchmarks.full_size.memory import Disregarded
from benchmarks.full_size.work import TEXT
from benchmarks.runs import branched
from panelwright import Project
from panelwright.configs.profile import Profile, Setup, read_setup
from panelwright.tools.device import best_device, half_precision
from panelwright.tools.vision import finder

VIT_H = {"hidden_size": 1280, "intermediate_size": 5120, "num_hidden_layers": 32, "num_attention_heads": 16}


def _setup(configs: Path, out: Path) -> Setup:
    def write(folder: Path) -> None:
        config = transformers.CLIPVisionConfig(**VIT_H, patch_size=14, projection_dim=1024)
        weights.save(lambda: transformers.CLIPVisionModelWithProjection(config), folder / "encoder", torch.float16)
        diffusers.AutoencoderTiny().save_pretrained(folder / "vae")
        with torch.device("meta"):
            unet = diffusers.UNet2DConditionModel.from_config(
                diffusers.UNet2DConditionModel.load_config(configs / "sd15/unet")
            )
        safetensors.torch.save_file(add_ons.plus_adapter(unet, 1280, 768, 16), folder / "adapter.safetensors")
        safetensors.torch.save_file(add_ons.few_step_lora(unet), folder / "lora.safetensors")

    setup, real = weights.setup(configs, out, "sd15-cpu"), read_setup("sd15-cpu").profile().vision
    folder = weights.once(out / "add-ons", write)
    return setup.changed(
        {
            "diffusion": {"vae": f"{folder}/vae", "loras": [{"model": f"{folder}/lora.safetensors"}]},
            "ip_adapter": {"model": folder, "weights": "adapter.safetensors", "encoder": "encoder"},
            "vision": {"segmenter": real.segmenter, "features": real.features},
            "loop": {"rounds": 0},
        }
    )


def _stock(profile: Profile, small_decoder: bool) -> float:
    """Warm. A LoRA that is folded in costs nothing, so none is loaded."""
    settings, dtype = profile.diffusion, half_precision(best_device())
    parts = {"vae": diffusers.AutoencoderTiny.from_pretrained(settings.vae, dtype=dtype)} if small_decoder else {}
    pipeline = diffusers.StableDiffusionPipeline.from_pretrained(settings.model, dtype=dtype, **parts)
    pipeline.scheduler = diffusers.LCMScheduler.from_config(pipeline.scheduler.config)
    pipeline.set_progress_bar_config(disable=True)
    pipeline(TEXT, num_inference_steps=1, guidance_scale=1)
    began = time.process_time()
    pipeline(TEXT, num_inference_steps=settings.steps, guidance_scale=1)
    return 6 * (time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("configs", "out", "plan"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    setup = _setup(options.configs, options.out)
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(finder, "GroundedFinder", Disregarded):
        made, began = Project.create(Path(folder, "made"), plan=options.plan, profile=setup.name), time.process_time()
        branched(made, Path(folder, "story"), setup.changes)
        (project := Project(Path(folder, "story"))).run()
        ours, calls = time.process_time() - began, [one for one in project.transcript() if one.kind == "call"]
    print({call.text: round(sum(one.seconds or 0 for one in calls if one.text == call.text)) for call in calls})
    print(f"ours: {ours:.0f} processor seconds, in {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
    for name, small in (("its own decoder", False), ("TAESD", True)):
        stock = _stock(setup.profile(), small)
        print(f"stock with {name}, six times one picture: {stock:.0f}; ours is {ours / stock:.1f} times that")


if __name__ == "__main__":
    main()
