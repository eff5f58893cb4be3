"""Feedback as a row of tokens, in which a span that names something is one token of a kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from panelwright.tools.language.feedback.english import pattern


@dataclass(eq=False)
class Token:
    raw: str
    text: str
    """As written, with a typo mended."""
    word: str
    """The plain lower-case form that patterns see."""
    kind: str = ""
    """Patterns see this instead, where there is one: WHO, PANEL, COLOUR and so on."""
    value: str = ""
    ids: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()
    doubt: str = ""
    """The question to ask if a change comes to depend on this token."""
    used: bool = False

    @property
    def tag(self) -> str:
        return self.kind or self.word


Tokens = list[Token]


class Found(NamedTuple):
    start: int
    end: int
    tokens: Tokens
    groups: dict[str, Tokens]


def plain(word: str) -> Token:
    return Token(word, word, word)


def spelt(tokens: Sequence[Token], *, raw: bool = False) -> str:
    parts = (token.raw if raw else token.text for token in tokens)
    return "".join(
        part if part.startswith(("'", "n't", ",", ".", "!", "?", ":")) else f" {part}" for part in parts if part
    ).strip()


def merged(tokens: Sequence[Token], kind: str, value: str = "") -> Token:
    return Token(spelt(tokens, raw=True), spelt(tokens), " ".join(token.word for token in tokens), kind, value)


def use(tokens: Sequence[Token]) -> None:
    """Counts the tokens as understood."""
    for token in tokens:
        token.used = True


def of_kind(tokens: Sequence[Token], *kinds: str) -> Tokens:
    return [token for token in tokens if token.kind in kinds]


def matches(source: str, tokens: Tokens) -> Iterator[Found]:
    shape = " ".join(token.tag for token in tokens)

    def span(start: int, end: int) -> tuple[int, int]:
        first = shape.count(" ", 0, start + 1)
        return first, first + len(shape[start:end].split())

    for match in pattern(source).finditer(shape):
        start, end = span(*match.span())
        groups = {
            name: tokens[slice(*span(*match.span(name)))] if text else [] for name, text in match.groupdict().items()
        }
        if end > start:
            yield Found(start, end, tokens[start:end], groups)


def find(source: str, tokens: Tokens) -> Found | None:
    return next(matches(source, tokens), None)


def backwards(source: str, tokens: Tokens) -> list[Found]:
    """The matches from last to first, so that each can be replaced without moving the rest."""
    return list(matches(source, tokens))[::-1]
