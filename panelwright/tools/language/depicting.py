"""What to draw for a page of prose, and where."""

import re
from typing import Annotated

from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon
from panelwright.tools.language.ask import Reply, Text, ask, line
from panelwright.tools.language.mentions import Member, mentions, on_stage
from panelwright.tools.language.question import Task
from panelwright.tools.language.sentences import QUOTED, sentences
from panelwright.tools.language.words import FUNCTION_WORDS, WORD, content, hits, listed
from panelwright.values import Value

SHORT = 140
"""A page of one sentence no longer than this is its own picture."""
PLACES = listed("""garden wood woods forest jungle field meadow farm orchard park playground beach shore sea ocean
    island lake pond river stream swamp mountain hill cliff valley cave desert village town city street road lane market
    bridge harbour harbor station castle palace tower house cottage cabin hut barn stable shed tool-shed burrow
    nest den kitchen bedroom bathroom attic cellar hall living_room classroom school library laboratory lab
    workshop shop bakery office hospital museum theatre circus zoo ship deck spaceship space moon maze yard backyard
    lighthouse hole camp rooftop""")
MOMENT = Task(
    "Choose one moment of a page for its illustration. Say in one short sentence who does what. Use the page's own "
    "words, and names in place of he, she and they.",
    (
        (
            "Cast: Otto, Pepper\nPage: Otto had looked everywhere. 'It must be here,' he said, and he knelt in the "
            "long grass while the parrot flew above him. It was getting late.",
            {"picture": "Otto knelt in the long grass while Pepper flew above him."},
        ),
        (
            "Cast: Nia\nPage: For three days nothing grew. She began to think that it never would. Still she carried "
            "the can to the seed each morning, and remembered what her uncle had told her.",
            {"picture": "Nia carried the can to the seed."},
        ),
    ),
)
WHERE = Task(
    "Name the place where a page happens, in a word or two.",
    (
        ("Page: Nia stirred the soup and opened the oven.", {"place": "kitchen"}),
        ("Page: Otto and Pepper dug in the sand and watched the waves.", {"place": "beach"}),
    ),
)


class Moment(Reply):
    picture: Annotated[Text, line(SHORT, "[.!]")]


class Where(Reply):
    place: Annotated[Text, line(30)]


class Depict(Value):
    page: str
    cast: tuple[Member, ...]
    previous: str
    """What was found for the page before."""
    seed: int


class Depiction(Value):
    text: str


def _narrated(page: str) -> str:
    """People speak of much that is not there to be seen."""
    narration = " ".join(QUOTED.sub(" ", page).split())
    return narration if len(WORD.findall(narration)) > 1 else page


def find_place(bench: Bench, request: Depict) -> Depiction:
    """The place that the page is said to be in, or else that of the page before."""
    narration = _narrated(request.page)
    words = WORD.findall(narration)
    for hit in hits(narration, PLACES):
        before = [word.lower() for word in words[max(0, hit.start - 5) : hit.start]]
        if {"in", "into", "to", "at", "on", "through", "across", "over", "down", "reached", "entered", "inside"} & set(
            before
        ):
            described = (
                before[-1:] if before[-2:-1] in (["a"], ["an"], ["the"]) and before[-1] not in FUNCTION_WORDS else []
            )
            return Depiction(text=" ".join([*described, hit.phrase]))
    if request.previous:
        return Depiction(text=request.previous)
    return Depiction(text=ask(bench, "reader", WHERE, f"Page: {narration[:600]}", Where, request.seed).place)


def _spelled(page: str, cast: tuple[Member, ...]) -> str:
    """With each name as the cast has it: "Cottontail" for "Cotton-tail" would be nobody."""
    for member in (member for member in cast if "-" in member.name):
        page = re.sub(rf"\b{re.escape(member.name.replace('-', ''))}\b", member.name.replace("\\", ""), page)
    return page


def depict(bench: Bench, request: Depict) -> Depiction:
    """The model's choice stands only if it keeps to the page. Otherwise the page's own best sentence does."""
    cast, page = request.cast, _spelled(request.page, request.cast)
    told = [sentence.strip() for sentence in sentences(_narrated(page))]
    if len(told) == 1 and len(told[0]) <= SHORT:
        return Depiction(text=told[0])
    here = on_stage(" ".join(told), cast) or on_stage(request.previous, cast)
    names = ", ".join(member.name for member in cast if member.id in here)
    moment = ask(bench, "reader", MOMENT, f"Cast: {names}\nPage: {page}", Moment, request.seed).picture
    moment = re.split(r"""[,:] ['"\u2018\u201c]""", _narrated(moment))[0]
    shown, said = on_stage(moment, cast), content(moment)
    if (
        set(shown) <= set(here)
        and bool(shown) == bool(here)
        and len(said & content(f"{page} {names}")) >= 0.75 * len(said)
    ):
        return Depiction(text=moment)

    def merit(sentence: str) -> float:
        people = len({mention.id for mention in mentions(sentence, cast)})
        return min(people, 2) + 0.5 * bool(hits(sentence, lexicon.ANIMATE_VERBS)) - len(sentence) / 400

    return Depiction(text=max(told, key=merit)[: 3 * SHORT])
