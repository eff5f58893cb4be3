"""What the trainer needs to know about one thing to be learned."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from training.feed import Batch, Lesson


class Stage(ABC):
    """It continues from its weights in the checkpoint, or starts new ones if there are none."""

    rate: ClassVar[float]
    decay: ClassVar[float] = 0.05
    learner: nn.Module
    """Its weights that require gradients are trained."""

    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        self.checkpoint, self.device = checkpoint, device

    @abstractmethod
    def lessons(self) -> list[Lesson]: ...

    def prepare(self, batch: Batch) -> Batch:
        """Work on the device that is done once for a sample, however often it is learned from."""
        return batch

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor: ...

    @abstractmethod
    def save(self) -> None: ...

    def place(self, model: Any) -> Any:
        return model.to(self.device, memory_format=torch.channels_last)

    def load(self, kind: Any, part: str) -> Any:
        if not (self.checkpoint / part).is_dir():
            raise FileNotFoundError(f"{self.checkpoint} has no {part} yet. Give the stage that trains it a budget.")
        return self.place(kind.from_pretrained(self.checkpoint / part, dtype=torch.float32))


def pixels_of(pictures: Tensor) -> Tensor:
    """Bytes of shape (count, height, width, 3) as a channels-last batch from 0 to 1."""
    return pictures.permute(0, 3, 1, 2) / 255
