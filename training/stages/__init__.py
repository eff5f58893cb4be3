"""The things that a run can train, in the order in which they depend on each other."""

from training.stages.autoencoder import Autoencoder
from training.stages.controlnet import ControlNet
from training.stages.denoiser import Denoiser
from training.stages.depth import Depth
from training.stages.finder import Finder
from training.stages.judge import Judge
from training.stages.stage import Stage
from training.stages.upscaler import Upscaler

STAGES: dict[str, type[Stage]] = {
    "autoencoder": Autoencoder,
    "denoiser": Denoiser,
    "controlnet": ControlNet,
    "finder": Finder,
    "depth": Depth,
    "upscaler": Upscaler,
    "judge": Judge,
}
