"""Asks the profile's language model a question, and sends a bad reply back with the reason."""

import json
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, TypeVar

import json_repair
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, WithJsonSchema, create_model

from panelwright.errors import RunFailed
from panelwright.tools.bench import Bench
from panelwright.tools.language.question import Chat, Message, Task, exchange

TRIES = 3
Role = Literal["writer", "reader"]


class Reply(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


Answer = TypeVar("Answer", bound=Reply)


def line(longest: int, ending: str = "") -> Any:
    """Marks a field as one line of text. The pattern steers decoding, and is not held against a server's reply."""
    return Field(json_schema_extra={"pattern": f'^[^"\\\\\\n ][^"\\\\\\n]{{1,{longest}}}{ending}$'})


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=600)]


def steered(**schema: Any) -> Any:
    """Like `line`, it steers decoding and is not held against a server's reply."""
    # No limit on length goes with it, since a grammar engine would have to intersect the two.
    return Annotated[Text, WithJsonSchema({"type": "string", **schema})]


def form(fields: dict[str, Any]) -> type[Reply]:
    """A reply whose fields are known only now. A list stands for a choice among its items."""
    typed: dict[str, Any] = {
        name: (Literal[tuple(kind)] if isinstance(kind, list) else kind, ...) for name, kind in fields.items()
    }
    return create_model("Form", __base__=Reply, **typed)


def chat(bench: Bench, role: Role) -> Chat:
    settings = bench.profile.language
    name = getattr(settings, role)
    if settings.url:
        from panelwright.tools.language.server import ServerChat

        return bench.models.get(name, ServerChat, name, settings.url, settings.timeout)
    from panelwright.tools.language.local import LocalChat

    return bench.models.get(name, LocalChat, name)


def ask(
    bench: Bench,
    role: Role,
    task: Task,
    prompt: str,
    shape: type[Answer],
    seed: int,
    history: Sequence[Message] = (),
    objection: Callable[[Answer], str | None] = lambda answer: None,
) -> Answer:
    """A reply of the wrong shape is never used. One that only draws an `objection` is, if no better one comes."""
    asked = [*history, {"role": "user", "content": prompt}]
    messages, usable, reason = asked, None, ""
    for attempt in range(TRIES):
        text = chat(bench, role).reply(task, messages, shape.model_json_schema(), seed + attempt, bench.check)
        try:
            usable = shape.model_validate(json_repair.loads(text))
        except ValidationError as error:
            reason = "; ".join(f"{'.'.join(map(str, e['loc'])) or 'reply'}: {e['msg']}" for e in error.errors()[:4])
            keys = json.dumps(list(shape.model_fields))
            advice = f"That will not do ({reason}). Reply again with one JSON object whose keys are {keys}."
            messages = [*history, *exchange(prompt, text[:1500]), {"role": "user", "content": advice}]
            continue
        if not (reason := objection(usable) or ""):
            break
        # Shown its own flawed reply, a small model repeats it.
        messages = [*history, {"role": "user", "content": f"{prompt}\n{reason}"}]
    if usable is None:
        name = getattr(bench.profile.language, role)
        raise RunFailed(
            f"The language model {name} gave no usable reply in {TRIES} tries ({reason}). Try another --llm."
        )
    return usable
