"""Turns the user's words into typed changes, or into a question. It never guesses at who or what is meant.

The words are cut into tokens (`spelling`), the spans that name something are marked (`marking`, `subjects`, `numbers`,
`descriptions`, `events`), and the whole is cut into clauses (`splitting`). Readers then match each clause against the
cues in cues.toml (`reading`), and `checking` refuses a reading that leaves words unexplained. If that ends in a
question, `gist` tries again from the spans of the whole text.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from panelwright.changes import Approve, Change
from panelwright.errors import RunFailed
from panelwright.tools.bench import Bench
from panelwright.tools.language.feedback import (
    descriptions,
    events,
    marking,
    numbers,
    reading,
    restating,
    spelling,
    subjects,
    verbatim,
)
from panelwright.tools.language.feedback.likeness import Likeness
from panelwright.tools.language.feedback.request import Page, Unclear, Understand, Understood, Unread
from panelwright.tools.language.feedback.tokens import Tokens

__all__ = ["Page", "Understand", "Understood", "understand"]
_LONGEST_ANSWER = 8
_MOST_TOKENS = 200
"""Outside quotations. The time to split words into clauses grows faster than their number."""


def _marked(bench: Bench, request: Understand) -> Tokens:
    text, quotes = verbatim.set_aside(request.text)
    tokens = spelling.tokenise(text, request, bench.profile.language.embedder)
    if len(tokens) > _MOST_TOKENS:
        raise Unclear("That is a lot at once. What should change first?")
    marking.mark_quotes(tokens, quotes)
    tokens = subjects.mark_kinds(marking.mark_words(subjects.mark_names(tokens, request)), request)
    marking.simplify(tokens)
    numbers.mark_numbers(tokens, request)
    descriptions.mark_descriptions(tokens, request, Likeness(bench))
    events.mark_events(tokens, request, Likeness(bench))
    return tokens


def _changes(bench: Bench, request: Understand) -> list[Change]:
    try:
        return reading.read(_marked(bench, request), request, Likeness(bench))
    except ValidationError as error:
        problem = error.errors()[0]
        raise Unclear(f"The {problem['loc'][0]} will not do: {problem['msg'].lower()}. What should it be?") from None


def _completions(bench: Bench, asked: Understand, answer: str) -> Iterator[str]:
    """The earlier words with the answer in them: in place of what was unclear, or else added on."""
    short = re.sub(r"(?i)^(?:(?:sorry|oh|oops|no|i meant?|it'?s|make it)\W+)+|(?:\W+please)?\W*$", "", answer.strip())
    earlier = asked.text.rstrip(" .!?")
    try:
        _changes(bench, asked)
    except Unclear as unclear:
        if re.match(r"What should the (title|caption)", str(unclear)):
            yield f"{earlier}: {answer}"
        if len(short.split()) > _LONGEST_ANSWER:
            return
        if unclear.about:
            owns = "'s" * (unclear.about.lower() in ("his", "their"))
            yield re.sub(
                rf"(?i)(?<!\w){re.escape(unclear.about)}(?!\w)",
                lambda _: short.removesuffix("'s") + owns,
                earlier,
                count=1,
            )
        yield from (f"{earlier}{joint} {short}" for joint in ("", " in", " for", " to", "."))


def understand(bench: Bench, request: Understand) -> Understood:
    """All of the feedback is understood, or none of it is acted on."""
    try:
        changes = _changes(bench, request)
        # After a question, "yes" is an answer and passes no review.
        if (
            request.asked
            and changes == [Approve()]
            and re.fullmatch(r"(?i)\W*(y\w+|ok\w*|sure)(\W+please)?\W*", request.text)
        ):
            raise Unclear(f'What should change? Say "{request.asked}" again in full, with what was missing.')
        return Understood(changes=tuple(changes))
    except Unclear as unclear:
        question = unclear
    if request.asked:
        for text in _completions(bench, request.but(text=request.asked), request.text):
            with suppress(Unclear):
                return Understood(changes=tuple(_changes(bench, request.but(text=text))))
    if isinstance(question, Unread) and restating.can_restate(bench):
        # If the model fails too, the question is still a good answer.
        with suppress(Unclear, RunFailed):
            restated = request.but(text=restating.restate(bench, request))
            changes = _changes(bench, restated)
            if restating.is_grounded(_marked(bench, request), _marked(bench, restated), changes, request):
                return Understood(changes=tuple(changes))
    return Understood(question=str(question))
