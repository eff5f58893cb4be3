"""Times `panelwright new --from PLAN` against the stock pipeline's six pictures: `python -m benchmarks.speed PLAN`."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def _seconds(*arguments: str | Path) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "panelwright", *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def stock_seconds() -> float:
    """Warm, in the faster precision, and without the time to start or load, all of which our side does pay."""
    from diffusers import StableDiffusionPipeline

    from panelwright.configs.profile import locate
    from panelwright.tools.device import best_device, half_precision

    pipeline = StableDiffusionPipeline.from_pretrained(
        locate("package:pocket/model"), dtype=half_precision(best_device())
    )
    pipeline.to(best_device()).set_progress_bar_config(disable=True)
    pipeline("a fox", num_inference_steps=2)
    began = time.perf_counter()
    for _ in range(6):
        pipeline("a girl and a hamster in a maze", num_inference_steps=20, guidance_scale=3)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plans", type=Path, nargs="+")
    options = parser.parse_args()
    print(f"--help: {min(_seconds('--help') for _ in range(3)):.2f} s")
    with tempfile.TemporaryDirectory() as out:
        ours = [
            _seconds("new", "--from", plan, "--profile", "pocket", "--out", Path(out, str(n)))
            for n, plan in enumerate(options.plans)
        ]
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    stock = stock_seconds()
    print(f"stock, six pictures: {stock:.1f} s")
    for plan, seconds in zip(options.plans, ours, strict=True):
        print(f"{plan.name}, whole process: {seconds:.1f} s, {seconds / stock:.1f} times stock")
    print(f"peak memory: {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
