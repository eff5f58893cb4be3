"""Plot'n Polish A, in steps small enough for a small model. This is the first: the cast, the problem and the ending."""

import random
import re
from typing import Annotated, Any

from pydantic import Field, create_model

from panelwright.tools.bench import Bench
from panelwright.tools.language import lexicon, looks, phrasing, steering
from panelwright.tools.language.ask import Reply, Text, ask, line, steered
from panelwright.tools.language.question import Task
from panelwright.tools.language.rewording import with_article
from panelwright.tools.language.vocabulary import Vocabulary, vocabulary
from panelwright.tools.language.words import first, hits
from panelwright.values import Value

EXAMPLE = "An old man and his clever dog search for a lost key"
_TOY = re.compile(r"(?i)\b(?:teddy|toy|stuffed) \w+")
PREMISE = Task(
    "You plan short picture stories. Use the characters that the idea names; if it names none, invent two people or "
    "animals. The problem and the ending are simple events that a picture can show, and they make the idea's point.",
    (
        (
            f"Idea: {EXAMPLE}",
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


class WritePremise(Value):
    idea: str
    names: tuple[str, ...] = ()
    """Characters that the user brought pictures of."""
    known: dict[str, str] = Field(default_factory=dict)
    """The names and kinds of a cast that comes from an earlier story."""
    seed: int


def _premise_shape(world: Vocabulary | None, idea: str, wanted: int) -> type[Premise]:
    shape = create_model("Premise", __base__=Premise, plot=Annotated[Text, line(140)], thing=Annotated[Text, line(24)])
    if not world:
        return shape
    role: Any = create_model("Role", __base__=Role, category=steered(enum=steering.kinds(world, idea)))
    # A small model fills every seat that it is offered, and then forgets who is there.
    cast = list[role], Field(min_length=1, max_length=max(2, wanted))
    # The plot stays free. Steered, it turns from the idea to whatever is easiest to draw.
    lines = dict.fromkeys(("problem", "ending"), steered(pattern=phrasing.premise_pattern(world, idea)))
    thing = steered(enum=steering.things(world, idea))
    return create_model("Premise", __base__=shape, cast=cast, thing=thing, **lines)


def _as_described(role: Role) -> Role:
    """A "grandmother" who is "a wise dragon" is a dragon."""
    noun = looks.head_noun(role.description)
    animal = looks.is_person(role.category) and noun in lexicon.ANIMALS
    return Role(category=noun if animal else role.category, name=role.name, description=role.description)


def _in_cast(word: str, premise: Premise) -> bool:
    return bool(first(" ".join(f"{role.category} {role.name} {role.description}" for role in premise.cast), [word]))


def _extras(premise: Premise, world: Vocabulary) -> list[Role]:
    """An animal that the story turns on joins the cast, or no page could speak of it."""
    spoken_of = re.findall(
        r"\b[Aa]n? (?:[a-z]+ ){0,2}?(" + "|".join(world.kinds) + r")\b", f"{premise.problem} {premise.ending}"
    )
    kinds = dict.fromkeys(kind for kind in spoken_of if kind in lexicon.ANIMALS and not _in_cast(kind, premise))
    return [Role(category=kind, name=kind.title(), description=with_article(kind)) for kind in kinds]


def write_premise(bench: Bench, request: WritePremise) -> Premise:
    """Invents the title, the cast, the problem and the ending."""
    world = vocabulary(bench)
    kinds = [*lexicon.PEOPLE, *lexicon.ANIMALS, *((*world.kinds, *world.roles) if world else ())]
    wanted = [
        *request.names,
        *request.known,
        *dict.fromkeys(hit.phrase for hit in hits(_TOY.sub("toy", request.idea), kinds)),
    ][:3]

    def objection(premise: Premise) -> str | None:
        if missing := [word for word in wanted if not _in_cast(word, premise)]:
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
    cast = [_as_described(role) for role in premise.cast]
    cast += _extras(premise, world)[: 3 - len(cast)] if world else []
    # A class made for one question cannot be sent back from a worker.
    return Premise.model_validate(premise.model_dump() | {"cast": cast})
