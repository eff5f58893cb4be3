"""Marks the spans that name a colour, a garment, a light, a shot and the like."""

import functools
from collections.abc import Mapping
from typing import Any

from panelwright.tools.language import lexicon
from panelwright.tools.language.feedback.english import table, words
from panelwright.tools.language.feedback.tokens import Token, Tokens, backwards, merged, plain
from panelwright.tools.language.feedback.verbatim import FIRST_MARK
from panelwright.tools.language.words import listed

Meaning = tuple[str, str]
"""A kind of token, and its value."""


@functools.cache
def _phrases() -> dict[str, Meaning]:
    found: dict[str, Meaning] = {}
    nouns: dict[str, Mapping[Any, list[str]]] = {
        "BEING": {"": [*lexicon.BEINGS, *lexicon.ANY_CHILD, *lexicon.ANY_ADULT, *words("beings")]},
        "WEAR": lexicon.WARDROBE,
    }
    for kind, rows in nouns.items():
        for value, phrases in rows.items():
            found |= {phrase.replace("-", " ") + end: (kind, value) for phrase in phrases for end in ("s", "es", "")}
    del found["hates"]  # It is no plural of "hat".
    found |= {colour: ("COLOUR", colour) for colour in (*lexicon.COLOURS, *lexicon.SHADES)}
    for kind, own in table("spans").items():
        found |= {phrase: (kind, value) for value, phrases in own.items() for phrase in listed(phrases)}
    found |= {f"{phrase}s": meaning for phrase, meaning in found.items() if meaning[0] == "WEAR"}
    return found


def mark_phrases(tokens: Tokens, phrases: dict[str, Meaning]) -> Tokens:
    """At each place the longest phrase wins. A phrase of no kind is another way to say its value."""
    marked: Tokens = []
    index = 0
    while index < len(tokens):
        for length in range(min(6, len(tokens) - index), 0, -1):
            span = tokens[index : index + length]
            meaning = phrases.get(" ".join(t.word for t in span)) or phrases.get(" ".join(t.text.lower() for t in span))
            if meaning and not any(token.kind for token in span):
                marked.append(merged(span, *meaning))
                break
        else:
            marked.append(tokens[index])
        index += length
    return marked


def mark_quotes(tokens: Tokens, quotes: list[str]) -> None:
    for token in tokens:
        if len(token.raw) == 1 and 0 <= (index := ord(token.raw) - FIRST_MARK) < len(quotes):
            token.kind, token.value = "QUOTE", quotes[index]
            token.raw = token.text = f'"{quotes[index]}"'


def simplify(tokens: Tokens) -> None:
    """Puts one plain word for each turn of phrase that means it."""
    for word, sources in table("same", "cues").items():
        for found in backwards("|".join(sources), tokens):
            joined = merged(found.tokens, "")
            tokens[found.start : found.end] = [Token(joined.raw, joined.text, word)]
    for found in backwards("not ... or", tokens):
        found.tokens[-1].word = "and"
    for found in backwards("(<remove>|take) PRON(?= <preposition>| off|$)", tokens):
        tokens[found.end : found.end] = [plain("one")] * (found.tokens[-1].word in ("his", "hers"))
    # "Not angry enough" asks for more of it.
    for found in backwards("(is|do) not {look|seem|nearly|quite} (MOOD|SHOT) enough", tokens):
        tokens[found.start : found.end] = [plain("should"), plain("be"), found.tokens[-2]]
    # "I don't think she should" means "she should not".
    for found in backwards("i do not think (?P<what>\\S+( \\S+){0,2}?) (?P<verb>should|need|must|belong)", tokens):
        verb = found.groups["verb"]
        denied = [*verb, plain("not")] if verb[0].word in ("should", "must") else [plain("do"), plain("not"), *verb]
        tokens[found.start : found.end] = [*found.groups["what"], *denied]


def mark_words(tokens: Tokens) -> Tokens:
    tokens = mark_phrases(tokens, _phrases())
    for word, sources in table("unmarked", "cues").items():
        for found in backwards("|".join(f"(?:{source})" for source in sources), tokens):
            if found.tokens[0].word in word.split("|"):
                found.tokens[0].kind = ""
    for kind, rows in table("marked", "cues").items():
        for value, sources in rows.items():
            for found in backwards("|".join(sources), tokens):
                kept = [token for token in found.tokens if token.kind in ("WHO", "PRON", "BEING")]
                tokens[found.start : found.end] = [
                    *kept,
                    merged([t for t in found.tokens if t not in kept], kind, value),
                ]
    for found in backwards("{<shading>} COLOUR|<shading> LIGHT", tokens):
        if found.tokens[-1].kind == "COLOUR":
            name = " ".join(token.value or token.word for token in found.tokens)
            tokens[found.start : found.end] = [merged(found.tokens, "COLOUR", name)]
    # "Sky blue", "mint green" and "red and white" are each one colour.
    for found in backwards("COLOUR(?: COLOUR)+|COLOUR and COLOUR(?= (?:BEING|WEAR|<pattern>|one)| \\W|$)", tokens):
        name = " ".join(token.value or token.word for token in found.tokens)
        tokens[found.start : found.end] = [merged(found.tokens, "COLOUR", name)]
    return tokens
