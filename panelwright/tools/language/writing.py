"""Plot'n Polish A, after the premise: a few pages at a time, each under the name of its beat."""

import json
from typing import Annotated

from pydantic import create_model

from panelwright.tools.bench import Bench
from panelwright.tools.language import phrasing, steering
from panelwright.tools.language.ask import Reply, Text, ask, form, line, steered
from panelwright.tools.language.premise import EXAMPLE
from panelwright.tools.language.question import Task, exchange
from panelwright.tools.language.vocabulary import Vocabulary, vocabulary
from panelwright.tools.language.words import WORD, content, stems
from panelwright.values import Value

PAGES_AT_ONCE = 8
_LONGEST_WORD = 14
"""A longer one is likely two, run together to get round a pattern."""
PAGES = Task(
    "You write picture stories for an illustrator. Each page is its place and one sentence of under 14 words, in which "
    "the named characters, and nobody else, do one thing that a picture can show. Each page follows from the last.",
    (
        (
            f"Form: picture book\nIdea: {EXAMPLE}\nCast: Otto the grandpa, Pepper the dog\n"
            "Problem: Otto is locked out because his key is lost\nEnding: Pepper sniffs out the key in the park\n"
            "Write: beginning, problem, first try, setback, solution, ending",
            {
                "beginning": {"text": "Otto rode his bicycle home, and Pepper ran beside him.", "place": "village"},
                "problem": {"text": "Otto gasped at the door because his key was gone.", "place": "village"},
                "first try": {"text": "Otto followed Pepper back to the park.", "place": "park"},
                "setback": {"text": "Otto sat sadly on a bench as the sun set.", "place": "park"},
                "solution": {"text": "Suddenly, Pepper jumped up and found the key.", "place": "park"},
                "ending": {"text": "That night, Otto patted Pepper in the warm kitchen.", "place": "kitchen"},
            },
        ),
    ),
    temperature=0.6,
    retreats=True,
)


class Page(Reply):
    text: Annotated[Text, line(240, "[.!?\u3002]'?")]
    place: Annotated[Text, line(40)]


class Outline(Value):
    story_style: str
    idea: str
    cast: dict[str, str]
    """Each name, and what kind of being it is."""
    problem: str
    ending: str

    def __str__(self) -> str:
        cast = ", ".join(f"{name} the {category}" for name, category in self.cast.items())
        lines = {
            "Form": self.story_style,
            "Idea": self.idea,
            "Cast": cast,
            "Problem": self.problem,
            "Ending": self.ending,
        }
        return "\n".join(f"{label}: {text}" for label, text in lines.items() if text)


class WritePages(Value):
    outline: Outline
    so_far: tuple[Page, ...]
    total: int
    seed: int


class RevisePages(Value):
    outline: Outline
    pages: tuple[Page, ...]
    earlier: tuple[str, ...]
    feedback: str
    numbers: tuple[int, ...]
    seed: int


class Pages(Value):
    pages: tuple[Page, ...]


def beats(total: int) -> list[str]:
    """A name for each page, which gives a story of any length a beginning, a problem and an ending."""
    if total <= 2:
        return ["problem", "ending"][-total:]
    middle = ["first try", "setback", "new idea", "second try", "surprise", "help", "discovery", "danger"]
    tries = [middle[i % len(middle)] + f" {i // len(middle) + 1}" * (i >= len(middle)) for i in range(total - 4)]
    return ["beginning", "problem", *tries, *["solution"] * (total > 3), "ending"]


def is_low_point(number: int, total: int) -> bool:
    return beats(total)[number - 1].startswith(("problem", "setback", "danger"))


def _pages(reply: Reply) -> list[Page]:
    return [page for _, page in reply]


def _page_shape(world: Vocabulary | None, outline: Outline) -> type[Page]:
    if not world:
        return Page
    text = steered(pattern=phrasing.page_pattern(world, outline.idea, outline.cast))
    return create_model("Page", __base__=Page, text=text, place=steered(enum=steering.places(world, outline.idea)))


def write_pages(bench: Bench, request: WritePages) -> Pages:
    """Writes the next few pages."""
    names = beats(request.total)[len(request.so_far) :][:PAGES_AT_ONCE]
    story = " ".join(page.text for page in request.so_far[-PAGES_AT_ONCE:])
    world = vocabulary(bench)
    lines = [
        str(request.outline),
        steering.advice(world, request.outline.idea) if world else "",
        story and f"So far: {story}",
    ]
    prompt = "\n".join([*filter(None, lines), f"Write: {', '.join(names)}"])

    def objection(reply: Reply) -> str | None:
        texts = [tuple(stems(page.text)) for page in (*request.so_far, *_pages(reply))]
        if any(texts.count(text) > 1 for text in texts[len(request.so_far) :]):
            return "Something new must happen on every page."
        words = (word for page in _pages(reply) for word in WORD.findall(page.text) if word not in prompt)
        if world and any(len(part) > _LONGEST_WORD for word in words for part in word.split("-")):
            return "Use short, plain words."
        unseen = [who for page in _pages(reply) for who in steering.outsiders(page.text, request.outline.cast)[:1]]
        if world and len(unseen) > 2:
            return f"Only the cast can be drawn. Leave out: {', '.join(dict.fromkeys(unseen))}."
        cast = " ".join(request.outline.cast)
        return None if any(content(cast) & set(text) for text in texts) else "Call the characters by their names."

    shape = form(dict.fromkeys(names, _page_shape(world, request.outline)))
    reply = ask(bench, "writer", PAGES, prompt, shape, request.seed, objection=objection)
    pages = [(page.text, page.place) for page in (*request.so_far, *_pages(reply))]
    places = steering.settle_places(world, request.outline.idea, pages) if world else [place for _, place in pages]
    written = [Page(text=text, place=place) for (text, _), place in zip(pages, places, strict=True)]
    return Pages(pages=tuple(written[len(request.so_far) :]))


def revise_pages(bench: Bench, request: RevisePages) -> Pages:
    """Rewrites the numbered pages after feedback, with the story and earlier feedback as the conversation so far."""
    names = beats(len(request.pages))
    near = range(max(0, min(request.numbers) - PAGES_AT_ONCE), min(len(names), max(request.numbers) + 2))
    written = json.dumps({names[i]: request.pages[i].model_dump() for i in near}, ensure_ascii=False)
    outline = str(request.outline) + "".join(f"\nAlso: {feedback}" for feedback in request.earlier)
    wanted = [names[number - 1] for number in request.numbers]

    def objection(reply: Reply) -> str | None:
        same = any(
            page.text == request.pages[n - 1].text for n, page in zip(request.numbers, _pages(reply), strict=True)
        )
        return "Use new words and new events." if same else None

    prompt = f"Change the story: {request.feedback}\nWrite anew: {', '.join(wanted)}"
    shape, history = form(dict.fromkeys(wanted, Page)), exchange(outline, written)
    return Pages(pages=tuple(_pages(ask(bench, "writer", PAGES, prompt, shape, request.seed, history, objection))))
