"""Rewrites a page for a younger reader."""

from typing import Annotated

from panelwright.tools.bench import Bench
from panelwright.tools.language.ask import Reply, Text, ask, line
from panelwright.tools.language.question import Task
from panelwright.tools.language.readability import reading_age
from panelwright.values import Value

SIMPLIFY = Task(
    "You rewrite a page of a story for a young reader. Use short sentences and short, common words. Keep every name, "
    "and keep what happens.",
    (
        (
            "Age: 7\nPage: Otto anxiously investigated the entrance, discovering that his key had disappeared.",
            {"text": "Otto looked by the door. Oh no! His key was gone."},
        ),
    ),
    temperature=0.4,
)


class Simplify(Value):
    text: str
    names: tuple[str, ...]
    age: int
    seed: int


class Simpler(Reply):
    text: Annotated[Text, line(240, "[.!?]'?")]


def simplify_page(bench: Bench, request: Simplify) -> Simpler:
    """The page stays as it is, unless the new one is easier and names everyone that it did."""

    def age(text: str) -> float:
        return reading_age([text], request.names)

    def lost(reply: Simpler) -> list[str]:
        return [name for name in request.names if name in request.text and name not in reply.text]

    def objection(reply: Simpler) -> str | None:
        if names := lost(reply):
            return f"Name {' and '.join(names)}."
        return "Use shorter words and shorter sentences." if age(reply.text) > request.age else None

    prompt = f"Age: {request.age}\nPage: {request.text}"
    reply = ask(bench, "writer", SIMPLIFY, prompt, Simpler, request.seed, objection=objection)
    return reply if age(reply.text) < age(request.text) and not lost(reply) else Simpler(text=request.text)
