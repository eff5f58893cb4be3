"""A chat model behind any OpenAI-compatible server."""

import json
import os
from collections.abc import Callable
from typing import Any

import openai

from panelwright.errors import RunFailed
from panelwright.tools.language.question import MOST_TOKENS, Message, Task
from panelwright.tools.servers import Client, key_variable

MOST_CHOICES = 100
"""A closed world's kinds and props are listed, but not its places, which would come again for each page."""


def _sketch(part: dict[str, Any], named: dict[str, Any]) -> Any:
    """The shape of a reply. Shown the schema, a small model copies its "$ref"s, and patterns fill its context."""
    if "$ref" in part:
        return _sketch(named[part["$ref"].rpartition("/")[2]], named)
    if "properties" in part:
        return {key: _sketch(one, named) for key, one in part["properties"].items()}
    if "items" in part:
        return [_sketch(part["items"], named)]
    choices = part.get("enum") or [part.get("const", part.get("type", "value"))]
    return f"<{' or '.join(map(str, choices)) if len(choices) <= MOST_CHOICES else part['type']}>"


class ServerChat:
    def __init__(self, model: str, url: str, timeout: float) -> None:
        self._model, self._url = model, url
        self._client = Client(
            base_url=url,
            api_key=os.environ.get(key_variable(url), "none"),
            admin_api_key="",
            timeout=openai.Timeout(timeout, connect=3),
        )
        self._optional = {"temperature", "seed", "response_format"}

    def reply(
        self, task: Task, messages: list[Message], schema: dict[str, Any], seed: int, check: Callable[[], None]
    ) -> str:
        check()
        system, *rest = task.messages() + messages
        # Many servers never show the schema to the model, and some ignore it.
        shown = json.dumps(_sketch(schema, schema.get("$defs", {})), ensure_ascii=False)
        system = system | {"content": f"{system['content']} Its shape is: {shown}"}
        options = {
            "temperature": task.temperature,
            "seed": seed,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": schema, "strict": True},
            },
        }
        try:
            message = self._complete([system, *rest], options).choices[0].message
        except openai.APITimeoutError:
            raise self._failure("did not answer in time", "Check it, or raise language.timeout in a profile") from None
        except openai.APIConnectionError:
            raise self._unreachable() from None
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise self._failure("refused the key", f"Put its key in {key_variable(self._url)}") from None
        except openai.RateLimitError:
            raise self._failure(
                "answered 429, too many requests", "Wait a while or check your quota, then resume"
            ) from None
        except openai.APIStatusError as error:
            raise self._failure(f"answered {error.status_code}", f"Check that it serves {self._model}") from None
        except (openai.APIError, ValueError, AttributeError, LookupError, TypeError):
            raise self._failure("sent no chat completion", "Check --llm-url, which usually ends in /v1") from None
        return str(message.content or getattr(message, "reasoning_content", None) or "")

    def reach(self) -> None:
        """Fails only if nothing answers, since not every server lists its models."""
        try:
            self._client.with_options(max_retries=0, timeout=3).models.with_raw_response.list()
        except (openai.APIStatusError, openai.APITimeoutError):
            return
        except openai.APIConnectionError:
            raise self._unreachable() from None

    def _unreachable(self) -> RunFailed:
        return self._failure("cannot be reached", "Start it and resume, or resume with another --llm-url")

    def _complete(self, messages: list[Any], options: dict[str, Any]) -> Any:
        """Drops an option that the server names in a refusal, as reasoning models do with `temperature`."""
        while True:
            sent: dict[str, Any] = {name: value for name, value in options.items() if name in self._optional}
            try:
                return self._client.chat.completions.create(
                    model=self._model, messages=messages, max_completion_tokens=MOST_TOKENS, **sent
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if not (refused := {name for name in sent if name in error.message}):
                    raise
                self._optional -= refused

    def _failure(self, cause: str, cure: str) -> RunFailed:
        return RunFailed(f"The language model server at {self._url} {cause}. {cure}.")
