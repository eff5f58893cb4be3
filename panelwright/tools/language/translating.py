"""Between the story's language and the English of the prompts."""

from typing import Annotated

from pydantic import Field, StringConstraints, create_model

from panelwright.tools.bench import Bench
from panelwright.tools.language.ask import Reply, ask
from panelwright.tools.language.languages import is_english, name_of
from panelwright.tools.language.question import Task
from panelwright.tools.language.sentences import passages, reading_length
from panelwright.values import Value

PASSAGE = 400
TRANSLATE = Task(
    "You translate stories faithfully. Add nothing, and leave the characters' names as they are.",
    (
        ("Into English: Otto klopfte an die grüne Tür.", {"translation": "Otto knocked at the green door."}),
        ("Into French: Nia sat under a tree.", {"translation": "Nia s'assit sous un arbre."}),
        ("Into English: 海边的小房子", {"translation": "a small house by the sea"}),
        ("Into Spanish: The Lost Key", {"translation": "La llave perdida"}),
    ),
)


class Translate(Value):
    text: str
    language: str
    """The story's own."""
    into_english: bool = True
    names: tuple[str, ...] = ()
    seed: int


class Translation(Value):
    text: str


def _passage(bench: Bench, request: Translate, text: str) -> str:
    target = "English" if request.into_english else name_of(request.language)
    names = [name for name in request.names if name.casefold() in text.casefold()]
    pattern = f'^[^"\\\\\\n ][^"\\\\\\n]{{0,{round(2 * reading_length(text)) + 24}}}$'
    words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=8 * PASSAGE)]
    shape = create_model("Said", __base__=Reply, translation=(words, Field(json_schema_extra={"pattern": pattern})))

    def objection(reply: Reply) -> str | None:
        said: str = dict(reply)["translation"]
        if len(said) > 20 and is_english(said, request.language) != request.into_english:
            return f"Write it in {target}."
        return None

    said: str = dict(
        ask(bench, "writer", TRANSLATE, f"Into {target}: {text}", shape, request.seed, objection=objection)
    )["translation"]
    # The Splitter knows who is on a page by their names, which a model will often spell its own way.
    lost = [name for name in names if name.casefold() not in said.casefold()] if request.into_english else []
    return f"{' and '.join(lost)}: {said}" if lost else said


def translate(bench: Bench, request: Translate) -> Translation:
    """Text that is already in the language wanted comes back as it is."""
    if not request.text.strip() or (request.into_english and is_english(request.text, request.language)):
        return Translation(text=request.text)
    return Translation(text=" ".join(_passage(bench, request, part) for part in passages(request.text, PASSAGE)))
