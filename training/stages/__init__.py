"""The things that a run can train, in the order in which they depend on each other."""

from training.stages.adapter import Adapter
from training.stages.autoencoder import Autoencoder
from training.stages.controlnet import ControlNet
from training.stages.denoiser import Denoiser
from training.stages.depth import Depth
from training.stages.finder import Finder
from training.stages.judge import Judge
from training.stages.stage import Stage

STAGES: dict[str, type[Stage]] = {
    "autoencoder": Autoencoder,
    "denoiser": Denoiser,
    "controlnet": ControlNet,
    "adapter": Adapter,
    "finder": Finder,
    "depth": Depth,
    "judge": Judge,
}
