"""Counts the arithmetic of one step, with no weights and no GPU: `python -m benchmarks.full_size.floor CONFIGS`."""

import sys
from pathlib import Path
from typing import Any

import diffusers
import torch
from torch.utils.flop_counter import FlopCounterMode


def _teraflops(folder: Path, *inputs: Any, **named: Any) -> float:
    config = diffusers.UNet2DConditionModel.load_config(folder)
    model = getattr(diffusers, config["_class_name"]).from_config(config)
    with FlopCounterMode(display=False) as counter:
        model(*inputs, **named)
    return float(counter.get_total_flops()) / 1e12


def main(configs: Path) -> None:
    some, sd15 = torch.zeros, configs / "sd15"
    with torch.device("meta"), torch.no_grad():
        sizes = {"text_embeds": some(2, 1280), "time_ids": some(2, 6)}
        grid = some(2, 4, 192, 192), some(2), some(2, 77, 768)
        flux = some(1, 4096, 64), some(1, 512, 4096), some(1, 768), some(1), some(4096, 3), some(512, 3), some(1)
        klein = some(1, 4096, 128), some(1, 512, 7680), some(1), some(4096, 4), some(512, 4)
        counts = {
            "SDXL, 1024 px, with guidance": _teraflops(
                configs / "sdxl/unet", some(2, 4, 128, 128), some(2), some(2, 77, 2048), added_cond_kwargs=sizes
            ),
            "SD 1.5 and its ControlNet, 3x3 of 512 px, with guidance": _teraflops(sd15 / "unet", *grid)
            + _teraflops(sd15 / "controlnet", *grid, some(2, 3, 1536, 1536)),
            "FLUX.1, 1024 px": _teraflops(configs / "flux1/transformer", *flux),
            "klein, 1024 px": _teraflops(configs / "flux2-klein-4b/transformer", *klein),
        }
    for name, count in counts.items():
        print(f"{name}: {count:.1f} TFLOP")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
