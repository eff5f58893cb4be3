"""Has a language model restate unknown wording as plain commands, which are then read like any other words."""

from panelwright.changes import Change
from panelwright.tools.bench import Bench
from panelwright.tools.language.ask import Reply, ask
from panelwright.tools.language.feedback.english import known_words
from panelwright.tools.language.feedback.request import Understand
from panelwright.tools.language.feedback.tokens import Tokens, find, of_kind, spelt
from panelwright.tools.language.question import Task
from panelwright.tools.language.words import FUNCTION_WORDS, content

_TASK = Task(
    """Restate feedback on a storyboard as plain English commands, keeping the user's own names, numbers and words.
The commands are: make NAME's GARMENT COLOUR | give NAME a THING | remove NAME's GARMENT | make NAME COLOUR |
turn NAME into a THING | rename NAME to NEW | redesign NAME | have NAME ACTION | make NAME look MOOD |
add NAME to panel N | remove NAME from panel N | put NAME on the left (or right) | set scene N in PLACE |
make scene N night (or day, sunset, rain) | redo it in the style of STYLE | give me K takes of panel N |
redo panel N (as a close-up, as a wide shot, from above, from below) | use take K for panel N |
caption panel N "WORDS" | retitle it "WORDS" | lock panel N | unlock panel N | delete panel N |
add a panel after panel N where EVENT | swap panels N and M | move panel N after panel M |
rewrite panel N so that EVENT. A command may end with "in panel N".
Give no commands at all if any part is vague, ambiguous, only says what not to do, or fits none of these.""",
    examples=(
        ("Cast: Ann (girl).\nFeedback: Ann could stand to be shot of that cap", {"commands": ["remove Ann's cap"]}),
        ("Cast: Ann (girl).\nFeedback: panel 2 lacks a certain something", {"commands": []}),
        ("Cast: Bo (dog).\nFeedback: Bo soll in Bild 3 sitzen", {"commands": ["have Bo sit in panel 3"]}),
    ),
)


class Restatement(Reply):
    commands: list[str]


def can_restate(bench: Bench) -> bool:
    return bench.profile.language.restates


def restate(bench: Bench, request: Understand) -> str:
    cast = ", ".join(f"{member.name} ({member.category})" for member in request.members.values())
    commands = ask(
        bench, "reader", _TASK, f"Cast: {cast}.\nFeedback: {request.text}", Restatement, request.seed
    ).commands
    return ". ".join(command.rstrip(". ") for command in commands)


def _named(tokens: Tokens) -> tuple[set[str], set[int]]:
    who = {one for token in of_kind(tokens, "WHO") for one in token.ids}
    return who, {number for token in tokens if token.value != "all" for number in token.numbers}


def _details(tokens: Tokens) -> set[tuple[str, str]]:
    return {(token.kind, token.value) for token in of_kind(tokens, "COLOUR", "WEAR", "LIGHT", "SIDE", "BEING")}


def is_grounded(said: Tokens, restated: Tokens, changes: list[Change], request: Understand) -> bool:
    """Whether the commands name the same subjects, numbers and details as the user did, no more and no fewer."""
    if _named(said) != _named(restated) or any(token.doubt for token in said) or find("not|or", said):
        return False
    # These name nothing that could be checked.
    if any(change.op in ("approve", "undo") for change in changes):
        return False
    slots = [change.model_dump() for change in changes]
    if any(slot[key] not in request.text for slot in slots for key in ("name", "title") if key in slot):
        return False
    if any(change.op == "caption" and change.text not in request.text for change in changes):
        return False
    own = [token.word for token in of_kind(said, "") if token.word.isalpha()]
    if sum(word in known_words() | FUNCTION_WORDS for word in own) * 3 < len(own):
        return True  # Another language, whose other words cannot be compared.
    free = [slot.get(key) or "" for slot in slots for key in ("by", "place", "style", "action", "text")]
    free += [change.trait.item for change in changes if change.op == "dress"]
    free += [change.who for change in changes if change.op == "add" and change.who not in _named(said)[0]]
    return _details(said) == _details(restated) and content(" ".join(free)) <= content(spelt(said))
