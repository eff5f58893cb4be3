"""One root for everything that a caller should catch. Each message names the cause and the cure."""


class PanelwrightError(Exception):
    exit_code = 1


class Mistake(PanelwrightError):
    """The caller asked for something that cannot be done."""

    exit_code = 2


class Busy(Mistake):
    """Another process is writing to the project."""


class RunFailed(PanelwrightError):
    """The request was sound, but a model, a server or the machine let it down."""


class Cancelled(PanelwrightError):
    """The run was stopped on request, and can be resumed."""

    exit_code = 130
