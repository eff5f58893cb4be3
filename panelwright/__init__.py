"""Eight agents turn a one-line idea into a storyboard whose characters and places stay consistent."""

from typing import TYPE_CHECKING, Any

from panelwright.errors import Busy, Cancelled, Mistake, PanelwrightError, RunFailed

if TYPE_CHECKING:
    from panelwright.project import Project

__all__ = ["Busy", "Cancelled", "Mistake", "PanelwrightError", "Project", "RunFailed"]


def __getattr__(name: str) -> Any:
    """`Project` is imported on first use, which keeps `panelwright --help` quick."""
    if name != "Project":
        raise AttributeError(name)
    from panelwright.project import Project

    return Project
