"""The openai SDK's client, held to sending a server only the key that is named for it."""

import re
from typing import Any
from urllib.parse import urlsplit

import openai


def key_variable(url: str) -> str:
    """A key is named for its host, so that it can reach no other."""
    return "PANELWRIGHT_KEY_" + re.sub(r"\W", "_", (urlsplit(url).hostname or "").replace("-", "__")).upper()


class Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own would add the organisation, project and custom headers found in the environment."""
        return {"Content-Type": "application/json", "Authorization": f"Bearer {self.api_key}"}

    def delay_asked(self, error: openai.APIStatusError) -> float | None:
        """Seconds, from any of the forms that Retry-After takes."""
        headers: Any = error.response.headers
        return self._parse_retry_after_header(headers)
