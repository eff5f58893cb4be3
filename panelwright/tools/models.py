"""The one owner of loaded models. It evicts the least recently used when memory passes its budget."""

import gc
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from panelwright.errors import PanelwrightError, RunFailed

Model = TypeVar("Model")


class Models:
    def __init__(self, budget_gb: float | None = None) -> None:
        self._budget = budget_gb and budget_gb * 1e9
        self._loaded: dict[Hashable, tuple[Any, int]] = {}
        self._in_use: set[Hashable] = set()

    def begin_call(self) -> None:
        """The models that one call uses are kept even past the budget, or it would load them turn about."""
        self._in_use.clear()

    def get(self, name: str, load: Callable[..., Model], *arguments: Hashable) -> Model:
        """Returns `load(*arguments)`, loading it only if it is not at hand. `name` is for messages."""
        key = (load, arguments)
        self._in_use.add(key)
        if key not in self._loaded:
            self._loaded[key] = self._load(name, lambda: load(*arguments))
        self._loaded[key] = self._loaded.pop(key)
        model: Model = self._loaded[key][0]
        return model

    def _idle(self) -> list[Hashable]:
        return [key for key in self._loaded if key not in self._in_use]

    def _drop(self, keys: list[Hashable]) -> None:
        for key in keys:
            del self._loaded[key]
        if keys:
            gc.collect()

    def _load(self, name: str, load: Callable[[], Any]) -> tuple[Any, int]:
        import torch
        import transformers

        from panelwright.tools import device

        # Downloads keep their progress bars; reading a file from disk needs none.
        transformers.logging.set_tqdm_hook(
            lambda bar, arguments, keywords: bar(*arguments, **keywords | {"disable": True})
        )
        try:
            try:
                model = load()
            except torch.OutOfMemoryError:
                self._drop(self._idle())
                model = load()
        except PanelwrightError:
            raise
        except Exception as error:  # loaders raise every kind of error, and each means the same to the user
            reason = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise RunFailed(
                f"Cannot load the model {name}: {reason}\n"
                "Check its name and your access to the hub, then resume. Or choose another: for pictures, start anew "
                "with --profile pocket, sd15 or sdxl; for language, pass --llm, or --llm-url for a server."
            ) from error
        size = device.bytes_held(model)
        room = (self._budget or 0.6 * device.memory()) - size
        while self._idle() and sum(held for _, held in self._loaded.values()) > room:
            self._drop(self._idle()[:1])
        return model, size
