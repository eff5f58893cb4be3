"""How an agent's wish for a picture becomes tool calls: by the papers' kernels, or from references in their place."""

from collections.abc import Sequence
from typing import Protocol

from panelwright.agents.base import Agent
from panelwright.agents.hands.denoising import Denoising
from panelwright.agents.hands.instructing import Instructing
from panelwright.configs.profile import Stage
from panelwright.memory.panels import Appearance, Panel, Retouching, Take
from panelwright.memory.sheets import Sheet
from panelwright.tools.requests import Frame, Patched, Reach
from panelwright.values import Fault, File, Trait


class Hand(Protocol):
    """Each method records where its pictures came from, and commits nothing."""

    @property
    def how(self) -> str:
        """A sentence for the transcript if it departs from the papers' method, with its leading space."""

    def alike(self, old: Sheet, new: Sheet) -> bool:
        """Whether the model would be asked for the same picture of both."""

    async def draw_sheet(self, sheet: Sheet, seed: int) -> File: ...

    async def edit_sheet(self, sheet: Sheet, old: Sheet, traits: tuple[Trait, ...], seed: int) -> File: ...

    async def render(self, panels: Sequence[Panel], retake: object = None) -> list[Take]:
        """Draws blank panels, and into the others what they are owed. `retake` gives that a new seed."""

    async def match_sheet(
        self, sheet: Sheet, shown: Sequence[tuple[Panel, Appearance]], reach: Reach, seed: int
    ) -> Sequence[Patched]:
        """Gives one subject a pending change of look, or the consistency pass, in each of these panels."""

    async def mend(
        self, panel: Panel, appearance: Appearance, faults: tuple[Fault, ...], scale: float, seed: int
    ) -> Patched: ...

    async def erase(self, panel: Panel, frame: Frame, seed: int) -> Patched: ...

    async def retouch(self, panel: Panel, asked: Retouching, seed: int) -> Patched: ...

    async def repaint(self, panels: Sequence[Panel]) -> list[Take]: ...


def hand(agent: Agent, stage: Stage = "drawing") -> Hand:
    return (Instructing if agent.profile.at(stage).diffusion.from_references else Denoising)(agent, stage)
