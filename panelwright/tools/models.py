"""The one owner of loaded models. It lets go of the least recently used when memory passes its budget."""

import functools
import gc
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar

from panelwright.errors import PanelwrightError, RunFailed

if TYPE_CHECKING:
    from torch import nn

    from panelwright.tools.residence import Residence

Model = TypeVar("Model")
SHARE = 0.6
"""Of a memory, for weights. The work needs the rest."""


def _networks(model: object) -> list["nn.Module"]:
    from torch import nn

    return list({part: None for part in vars(model).values() if isinstance(part, nn.Module)})


class Models:
    def __init__(self, budget_gb: float | None = None) -> None:
        self._budget = budget_gb and budget_gb * 1e9
        self._loaded: dict[Hashable, tuple[Any, int]] = {}
        self._in_use: set[Hashable] = set()

    @functools.cached_property
    def residence(self) -> "Residence":
        from panelwright.tools import device
        from panelwright.tools.residence import Residence

        return Residence(self._budget or SHARE * device.memory())

    def call(self, work: Callable[[], Model]) -> Model:
        """One tool call. The models that it uses are kept even past the budget, or it would load them turn about."""
        self._in_use.clear()
        # Until a model is loaded, the call may need no torch at all.
        return self.residence.retrying(work, self.residence.tighten) if self._loaded else work()

    def get(self, name: str, load: Callable[..., Model], *arguments: Hashable) -> Model:
        """Returns `load(*arguments)`, loading it only if it is not at hand. `name` is for messages."""
        key = (load, arguments)
        self._in_use.add(key)
        if key not in self._loaded:
            self._loaded[key] = self._load(name, lambda: load(*arguments))
        self._loaded[key] = self._loaded.pop(key)
        model: Model = self._loaded[key][0]
        with self.residence.holding(*() if getattr(model, "brings_its_own", False) else _networks(model)):
            return model

    def _load(self, name: str, load: Callable[[], Any]) -> tuple[Any, int]:
        import transformers

        from panelwright.tools import device
        from panelwright.tools.residence import bytes_of

        # Downloads keep their progress bars; reading a file from disk needs none.
        transformers.logging.set_tqdm_hook(
            lambda bar, arguments, keywords: bar(*arguments, **keywords | {"disable": True})
        )
        try:
            model = self.residence.retrying(load)
        except PanelwrightError:
            raise
        except Exception as error:  # loaders raise every kind of error, and each means the same to the user
            reason = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise RunFailed(
                f"Cannot load the model {name}: {reason}\n"
                "Check its name and your access to the hub, then resume. Or choose another: for pictures, start anew "
                "with --profile pocket, sd15 or sdxl; for language, pass --llm, or --llm-url for a server."
            ) from error
        size = sum(map(bytes_of, _networks(model)))
        room = self.residence.budget + SHARE * device.host_memory() * self.residence.apart - size
        for key in [key for key in self._loaded if key not in self._in_use]:
            if sum(held for _, held in self._loaded.values()) > room:
                del self._loaded[key]
                gc.collect()
        return model, size
