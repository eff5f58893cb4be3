"""The refusals that only the service makes."""

from panelwright.errors import Mistake


class NotFound(Mistake):
    """There is no such project, picture or version."""


class Full(Mistake):
    """The service has no room for this now, and will have later."""
