"""Servers that this user has named. A project may come from anyone, so naming a server there is not enough."""

from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from panelwright.errors import Mistake


def state_folder() -> Path:
    return platformdirs.user_state_path("panelwright")


def _record() -> Path:
    return state_folder() / "trusted-servers.txt"


def _trusted() -> list[str]:
    return _record().read_text("utf-8").splitlines() if _record().exists() else []


def check_url(url: str, option: str) -> None:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.split() == [url]
    except ValueError:
        sound = False
    if not sound:
        raise Mistake(f"{option} takes an address such as http://localhost:11434/v1.")
    if parts.username or parts.password or parts.query:
        raise Mistake(f"{option} is stored in the project, so it may hold no key. See docs/language-models.md.")


def trust(url: str) -> None:
    check_url(url, "--llm-url")
    if url not in _trusted():
        _record().parent.mkdir(parents=True, exist_ok=True)
        with _record().open("a", encoding="utf-8") as file:
            print(url, file=file)


def require_trust(url: str | None) -> None:
    if url and url not in _trusted():
        raise Mistake(
            f"This project sends its story to {url}, which you have not named on this machine. "
            "To allow that, or to use another server, run: panelwright resume DIR --llm-url URL"
        )
