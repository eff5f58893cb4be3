"""Where models run, and in what precision."""

import functools
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import psutil
import torch

Result = TypeVar("Result")


@functools.cache
def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@functools.cache
def half_precision(device: torch.device, on_gpu: torch.dtype = torch.float16) -> torch.dtype:
    """A CPU without bfloat16 instructions emulates them, several times slower than float32."""
    if device.type != "cpu":
        return on_gpu
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def memory() -> int:
    """Bytes of memory on the device that models run on."""
    if best_device().type == "cuda":
        return int(torch.cuda.get_device_properties().total_memory * torch.cuda.get_per_process_memory_fraction())
    return host_memory()


def host_memory() -> int:
    return psutil.virtual_memory().total


def each(work: Callable[..., Result], *items: Iterable[Any]) -> list[Result]:
    """`map`, on as many threads as torch may use. It is for work on pixels, and no model may be run in it."""
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        return list(pool.map(work, *items))


def default_profile() -> tuple[str, str]:
    """The profile that suits this machine, and why."""
    if best_device().type == "cpu":
        return "pocket", "no GPU was found"
    gigabytes = memory() / 1e9
    # Where the GPU shares the computer's memory, idle models have nowhere to wait.
    for_sd15, for_sdxl = (6, 12) if best_device().type == "cuda" else (8, 24)
    name = "sdxl" if gigabytes >= for_sdxl else "sd15" if gigabytes >= for_sd15 else "pocket"
    return name, f"the GPU has {gigabytes:.0f} GB"
