"""The same arithmetic in fewer passes over a GPU's memory.

Between their matrix products, diffusers' blocks spend as long again on norms, gates and sums. Here each run of those
is one Triton kernel for any shape, so nothing is compiled for a new batch or size, and hooks on layers still work.
"""

import functools
import logging

import torch
from torch import nn


@functools.cache
def available(device: torch.device) -> bool:
    if device.type != "cuda":
        return False
    try:
        from panelwright.tools.diffusion.fused.rows import add

        add(*torch.zeros(2, 1, 1, 16, device=device))
    except Exception as error:  # Triton may be absent, lack a C compiler, or not know this GPU
        logging.getLogger(__name__).warning("Drawing will be slower, as Triton cannot run here: %s", error)
        return False
    return True


def install(*networks: nn.Module) -> None:
    from panelwright.tools.diffusion.fused import flow_blocks, unet_blocks

    for module in (module for network in networks for module in network.modules()):
        if forward := unet_blocks.forward_for(module) or flow_blocks.forward_for(module):
            module.forward = functools.partial(forward, module)
