"""`panelwright serve`: the HTTP API, its queue and workers, and the studio."""

from argparse import Namespace


def serve(options: Namespace) -> None:
    """The web stack is imported only here, since every command imports this package for its arguments."""
    from panelwright.service.server import run
    from panelwright.service.settings import Settings

    run(Settings.from_options(options))
