"""Plot'n Polish A, in steps small enough for a small model: first the premise, then pages whose beats are named."""

import json
import random
import re
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema, create_model

from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon, phrasing, steering
from panelwright.tools.language.ask import Reply, Text, ask, form, line
from panelwright.tools.language.question import Task, exchange
from panelwright.tools.language.vocabulary import Vocabulary, vocabulary
from panelwright.tools.language.words import content, hits, stems
from panelwright.values import Value

PAGES_AT_ONCE = 8
_KEY = "An old man and his clever dog search for a lost key"
PREMISE = Task(
    "You plan short picture stories. Use the characters that the idea names; if it names none, invent two people or "
    "animals. The problem and the ending are simple events that a picture can show, and they make the idea's point.",
    (
        (
            f"Idea: {_KEY}",
            {
                "plot": "An old man drops his key in the park, and his dog sniffs it out",
                "cast": [
                    {"category": "grandpa", "name": "Otto", "description": "an old man with a beard and a blue coat"},
                    {"category": "dog", "name": "Pepper", "description": "a brown dog with a red scarf"},
                ],
                "thing": "key",
                "problem": "Otto is locked out because his key is lost",
                "ending": "Pepper sniffs out the key in the park",
                "title": "The Lost Key",
            },
        ),
        (
            "Idea: Patience: learning that good things take time",
            {
                "plot": "A girl learns patience by waiting for her seed to grow",
                "cast": [
                    {"category": "girl", "name": "Nia", "description": "a girl with curly hair and yellow overalls"},
                    {"category": "farmer", "name": "Uncle Ravi", "description": "a farmer with glasses"},
                ],
                "thing": "flower",
                "problem": "Nia plants a seed but nothing grows",
                "ending": "Nia keeps watering and a flower blooms",
                "title": "Nia's Slow Seed",
            },
        ),
    ),
    temperature=0.7,
    retreats=True,
)
PAGES = Task(
    "You write picture stories for an illustrator. Each page is its place and one sentence of under 14 words, in which "
    "the named characters, and nobody else, do one thing that a picture can show. Each page follows from the last.",
    (
        (
            f"Form: picture book\nIdea: {_KEY}\nCast: Otto the grandpa, Pepper the dog\n"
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


class Role(Reply):
    category: Annotated[Text, line(24)]
    name: Annotated[Text, line(24)]
    description: Annotated[Text, line(140)]


class Premise(Reply):
    plot: str = ""
    """Said first, it holds the rest to the idea."""
    cast: list[Role] = Field(min_length=1, max_length=3)
    thing: str = ""
    """Naming it first gives an abstract idea something to show."""
    problem: Annotated[Text, line(200)]
    ending: Annotated[Text, line(200)]
    title: Annotated[Text, line(60)]


class Page(Reply):
    text: Annotated[Text, line(240, "[.!?\u3002]'?")]
    place: Annotated[Text, line(40)]


class WritePremise(Value):
    idea: str
    names: tuple[str, ...] = ()
    """Characters that the user brought pictures of."""
    known: dict[str, str] = Field(default_factory=dict)
    """The names and kinds of a cast that comes from an earlier story."""
    seed: int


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
        return ["beginning and problem", "ending"][-total:]
    middle = ["first try", "setback", "new idea", "second try", "surprise", "help", "discovery", "danger"]
    tries = [middle[i % len(middle)] + f" {i // len(middle) + 1}" * (i >= len(middle)) for i in range(total - 4)]
    return ["beginning", "problem", *tries, *["solution"] * (total > 3), "ending"]


def is_low_point(number: int, total: int) -> bool:
    return beats(total)[number - 1].startswith(("problem", "setback", "danger"))


def _steered(**schema: Any) -> Any:
    """Like `line`, it steers decoding and is not held against a server's reply."""
    # No limit on length goes with it, since a grammar engine would have to intersect the two.
    return Annotated[Text, WithJsonSchema({"type": "string", **schema})]


def _premise_shape(world: Vocabulary | None, idea: str, wanted: int) -> type[Premise]:
    shape = create_model("Premise", __base__=Premise, plot=Annotated[Text, line(140)], thing=Annotated[Text, line(24)])
    if not world:
        return shape
    role: Any = create_model("Role", __base__=Role, category=_steered(enum=steering.kinds(world, idea)))
    # A small model fills every seat that it is offered, and then forgets who is there.
    cast = list[role], Field(min_length=1, max_length=max(2, wanted))
    # The plot stays free. Steered, it turns from the idea to whatever is easiest to draw.
    lines = dict.fromkeys(("problem", "ending"), _steered(pattern=phrasing.premise_pattern(world, idea)))
    thing = _steered(enum=steering.things(world, idea))
    return create_model("Premise", __base__=shape, cast=cast, thing=thing, **lines)


def write_premise(bench: Bench, request: WritePremise) -> Premise:
    """Invents the title, the cast, the problem and the ending."""
    world = vocabulary(bench)
    kinds = [*lexicon.PEOPLE, *lexicon.ANIMALS, *((*world.kinds, *world.roles) if world else ())]
    wanted = [*request.names, *request.known, *dict.fromkeys(hit.phrase for hit in hits(request.idea, kinds))][:3]

    def objection(premise: Premise) -> str | None:
        cast = " ".join(f"{role.category} {role.name} {role.description}" for role in premise.cast)
        if missing := [word for word in wanted if not hits(cast, [word])]:
            return f"The cast must include: {', '.join(missing)}."
        names = {role.name for role in premise.cast if " and " not in role.name}
        if len(names) < len(premise.cast):
            return "Give each character one name of its own."
        return None

    given = [*request.names, *(f"{name} the {kind}" for name, kind in request.known.items())]
    prompt = f"Idea: {request.idea}" + (f"\nUse the names: {', '.join(given)}" if given else "")
    if world and not (given or re.search(r"[a-z,] [A-Z]", request.idea.rpartition(":")[2])):
        # Left alone, a small model calls every girl Lily.
        initials = random.Random(f"{request.idea} {request.seed}").sample("ABCDEFGHIJKMNOPRSTVWZ", 2)
        prompt += f"\nNames begin with {' and '.join(initials)}"
    if world and len(wanted) > len(given) + 1:
        prompt += f"\nThe cast includes: {', '.join(wanted)}"
    several = steering.names_several(request.idea)
    shape = _premise_shape(world, request.idea, max(len(wanted) + several, 3 * several))
    premise = ask(bench, "writer", PREMISE, prompt, shape, request.seed, objection=objection)
    # A class made for one question cannot be sent back from a worker.
    return Premise.model_validate(premise.model_dump())


def _pages(reply: Reply) -> list[Page]:
    return [page for _, page in reply]


def _page_shape(world: Vocabulary | None, outline: Outline) -> type[Page]:
    if not world:
        return Page
    text = _steered(pattern=phrasing.page_pattern(world, outline.idea, outline.cast))
    return create_model("Page", __base__=Page, text=text, place=_steered(enum=steering.places(world, outline.idea)))


def write_pages(bench: Bench, request: WritePages) -> Pages:
    """Writes the next few pages."""
    names = beats(request.total)[len(request.so_far) :][:PAGES_AT_ONCE]
    story = " ".join(page.text for page in request.so_far[-PAGES_AT_ONCE:])
    world = vocabulary(bench)
    lines = [str(request.outline), steering.advice(world) if world else "", story and f"So far: {story}"]
    prompt = "\n".join([*filter(None, lines), f"Write: {', '.join(names)}"])

    def objection(reply: Reply) -> str | None:
        texts = [tuple(stems(page.text)) for page in (*request.so_far, *_pages(reply))]
        if any(texts.count(text) > 1 for text in texts[len(request.so_far) :]):
            return "Something new must happen on every page."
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
