"""A run: stages in order, each under a budget of seconds, in a folder from which it can resume."""

import gc
import json
import logging
import math
import time
import zlib
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch

from training import weights, words
from training.stages import STAGES
from training.stages.stage import Stage
from training.trainer import Settings, Trainer, prepare_device

log = logging.getLogger(__name__)

REPORT_EVERY = 20
SAVE_EVERY = 120
CLOSING = 6
"""Seconds kept back from the limit, to save and export."""


class Run:
    def __init__(self, folder: Path, start: Path | None) -> None:
        """`start` is a folder of weights, or None for nothing. A run that has its checkpoint ignores it."""
        self.folder, self.checkpoint, self._record = folder, folder / "checkpoint", folder / "progress.json"
        if not (self._record.exists() and self.checkpoint.exists()):
            if start:
                weights.copy_parts(start, self.checkpoint)
            else:
                words.create(self.checkpoint / "model")
        if not self._record.exists():
            self._record.write_text("{}")
        self.progress: dict[str, dict[str, float]] = json.loads(self._record.read_text())

    def spent(self, name: str) -> float:
        return self.progress.get(name, {}).get("seconds", 0)

    def train(self, budgets: Mapping[str, float], settings: Settings, deadline: float = math.inf) -> None:
        """Stops by `deadline`, on the monotonic clock. Whatever has been saved is exported, even after an error."""
        device = prepare_device()
        try:
            for name in STAGES:
                if self.spent(name) < budgets.get(name, 0) and time.monotonic() < deadline - 2 * CLOSING:
                    self._train_stage(name, budgets[name], settings, device, deadline - CLOSING)
                    gc.collect()
                    torch.cuda.empty_cache()
        finally:
            size = weights.export(self.checkpoint, self.folder / "pocket")
            log.info(f"{self.folder / 'pocket'} holds {size / 1e6:.2f} MB of weights; {weights.LIMIT / 1e6:g} may ship")
        left = [f"{name} {short:.0f} s" for name in budgets if (short := budgets[name] - self.spent(name)) > 0]
        log.info(f"Left: {', '.join(left)}. Repeat the command to go on." if left else "Finished.")

    def _train_stage(self, name: str, budget: float, settings: Settings, device: torch.device, stop: float) -> None:
        """The budget covers loading and capturing too, so the budgets add up to the run's length."""
        began, earlier = time.monotonic() - self.spent(name), self.progress.get(name, {}).get("steps", 0)
        seed = f"{settings.seed} {name} {earlier}"  # a resumed stage sees new samples
        torch.manual_seed(zlib.crc32(seed.encode()))
        stage = STAGES[name](self.checkpoint, device)
        losses: dict[str, list[float]] = defaultdict(list)
        reported, saved, seconds = -math.inf, self.spent(name), self.spent(name)
        with closing(Trainer(stage, replace(settings, seed=seed))) as trainer:
            while seconds < (end := min(budget, stop - began)) or not trainer.steps:
                lesson, loss = trainer.step(seconds / budget)
                steps, seconds = earlier + trainer.steps.total(), time.monotonic() - began
                if not math.isfinite(loss):
                    raise FloatingPointError(f"The {name} diverged at step {steps}. Resume with a lower --rate.")
                losses[lesson].append(loss)
                if seconds >= min(reported + REPORT_EVERY, end):
                    means = ", ".join(f"{lesson} {fmean(values):.4f}" for lesson, values in losses.items())
                    log.info(f"{name} at {seconds:.0f} of {budget:g} s, step {steps}: {means}")
                    reported = seconds
                    losses.clear()
                if seconds >= min(saved + SAVE_EVERY, end):
                    self._save(name, stage, seconds, steps)
                    saved = seconds

    def _save(self, name: str, stage: Stage, seconds: float, steps: float) -> None:
        stage.save()
        self.progress[name] = {"seconds": seconds, "steps": steps}
        self._record.write_text(json.dumps(self.progress, indent=1))
