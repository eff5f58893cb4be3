"""Where models run, and in what precision."""

import functools

import psutil
import torch


@functools.cache
def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@functools.cache
def half_precision(device: torch.device) -> torch.dtype:
    """A CPU without bfloat16 instructions emulates them, several times slower than float32."""
    if device.type != "cpu":
        return torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def memory() -> int:
    """Bytes of memory on the device that models run on."""
    if best_device().type == "cuda":
        return int(torch.cuda.get_device_properties().total_memory)
    return psutil.virtual_memory().total


def bytes_held(model: object) -> int:
    """The size of the networks among an object's attributes."""
    networks = [part for part in vars(model).values() if isinstance(part, torch.nn.Module)]
    return sum(tensor.nbytes for network in networks for tensor in (*network.parameters(), *network.buffers()))


def default_profile() -> tuple[str, str]:
    """The profile that suits this machine, and why."""
    if best_device().type == "cpu":
        return "pocket", "no GPU was found"
    gigabytes = memory() / 1e9
    name = "sdxl" if gigabytes >= 24 else "sd15" if gigabytes >= 8 else "pocket"
    return name, f"the GPU has {gigabytes:.0f} GB"
