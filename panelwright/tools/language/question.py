"""A question for a language model, in a form that any model can be held to."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

Message = dict[str, str]
MOST_TOKENS = 4000


@dataclass(frozen=True)
class Task:
    """What stays the same from one question to the next. A small model learns more from the examples than the words."""

    instruction: str
    examples: tuple[tuple[str, dict[str, Any]], ...] = ()
    temperature: float = 0
    retreats: bool = False
    """Its schema may forbid much that the model would say, so a local one takes back words that lead nowhere."""

    def messages(self) -> list[Message]:
        messages = [{"role": "system", "content": f"{self.instruction} Reply with JSON only."}]
        for prompt, reply in self.examples:
            messages += exchange(prompt, json.dumps(reply, ensure_ascii=False))
        return messages


def exchange(prompt: str, reply: str) -> list[Message]:
    return [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]


class Chat(Protocol):
    def reply(
        self, task: Task, messages: list[Message], schema: dict[str, Any], seed: int, check: Callable[[], None]
    ) -> str:
        """Continues `task.messages()` and then `messages`, calling `check` often so that it can be stopped."""
