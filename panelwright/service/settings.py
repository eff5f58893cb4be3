"""What the operator chose at the start. No request can change any of it."""

import ipaddress
import os
from argparse import Namespace
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from panelwright.brief import with_language
from panelwright.configs.profile import BUILT_IN, read_setup
from panelwright.configs.trust import trust
from panelwright.errors import Mistake
from panelwright.memory.spending import check_cap

TOKEN_VARIABLE = "PANELWRIGHT_TOKEN"
SHORTEST_TOKEN = 16


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Settings:
    library: Path
    port: int
    host: str
    allow_host: list[str]
    profile: str | None
    offer: list[str]
    spend: float | None
    llm: str | None
    llm_url: str | None
    queue: int
    ray: str | None
    workers: int | None
    otlp: str | None
    token: str | None = field(repr=False)

    @classmethod
    def from_options(cls, options: Namespace) -> Self:
        chosen = {one.name: getattr(options, one.name) for one in fields(cls) if one.name != "token"}
        # Taken out of the environment, so that no worker inherits it.
        return cls(**chosen, token=os.environ.pop(TOKEN_VARIABLE, None) or None)

    def __post_init__(self) -> None:
        exposed = self.allow_host or not is_loopback(self.host)
        if (exposed or self.token) and len(self.token or "") < SHORTEST_TOKEN:
            raise Mistake(
                f"Serving other machines needs a token of at least {SHORTEST_TOKEN} characters. "
                f"Set one with: export {TOKEN_VARIABLE}=$(openssl rand -hex 24)"
            )
        if not 0 <= self.port <= 65535:
            raise Mistake(f"--port takes a number from 0 to 65535, not {self.port}.")
        if self.queue < 1 or (self.workers is not None and self.workers < 1):
            raise Mistake("--queue and --workers take a number from 1.")
        if self.workers and not self.ray:
            raise Mistake("--workers needs --ray. Without it, one worker on this machine runs every tool.")
        if self.otlp and urlsplit(self.otlp).scheme not in ("http", "https"):
            raise Mistake("--otlp takes the address of a collector's HTTP receiver, such as http://localhost:4318.")
        # A wrong profile or server is reported now, and not to the first person who starts a story.
        check_cap(self.spend)
        for profile in [self.profile or "pocket", *self.offer]:
            if url := with_language(read_setup(profile), self.llm, self.llm_url).profile().language.url:
                trust(url)

    def profiles(self, default: str) -> dict[str, str]:
        """What a request may choose, by a name that gives no path away. The first is the default.

        If the operator has named none, that is every built-in profile that costs nothing.
        """
        free = [name for name in BUILT_IN if not read_setup(name).profile().paid_models]
        offered: dict[str, str] = {}
        for profile in [default, *(self.offer if self.profile or self.offer else free)]:
            offered.setdefault(Path(profile).stem, profile)
        return offered
