"""Finds the page that tells of an event, such as "the hug"."""

import re

from panelwright.tools.language.feedback.descriptions import as_panel, fits
from panelwright.tools.language.feedback.english import table, words
from panelwright.tools.language.feedback.likeness import Likeness
from panelwright.tools.language.feedback.request import Understand
from panelwright.tools.language.feedback.tokens import Token, Tokens, backwards, find, of_kind
from panelwright.tools.language.words import content

_DEED = re.compile(r"\b(?:(?:The|An?|Two) \w+|[A-Z]\w*|s?he|they|it|and|(?:have|has|play) an?) (?=(\w+))")
"""Finds what a page says is done, as against the things that it names."""


def panel_token(number: int) -> Token:
    return Token("", "", "", "PANEL", "described", numbers=(number,))


def _shared(tokens: Tokens, text: str) -> int:
    """How many of the words the text holds, names aside. "The argument" is where they argue."""
    said = content(" ".join(table("events").get(t.word, t.word) for t in of_kind(tokens, "", "BEING")))
    said -= words("light_verbs") | content(" ".join(words("plain")))
    told = content(text)
    roots = tuple(re.sub(r"(.)\1$", r"\1", word) for word in told if len(word) > 3)
    return sum(word in told or word.startswith(roots) for word in said)


def told_in(tokens: Tokens, story: Understand) -> list[int]:
    counts = [_shared(tokens, page.text) for page in story.pages]
    return [number for number, count in enumerate(counts, 1) if count and count == max(counts)]


def mark_events(tokens: Tokens, story: Understand, likeness: Likeness, *, freely: bool = False) -> None:
    """As in "a wide shot for the crash". Where a request needs a panel and has none, a thing may name it too."""
    numbered = of_kind(tokens, "PANEL", "SCENE")
    lacks = bool(find("<needs_a_panel>", tokens) and not numbered)
    freely = freely or lacks
    for found in backwards("<event>|<any_event>" if freely else "<event>", tokens):
        pages, phrase = told_in(found.tokens, story), tokens[max(0, found.start - 1) : found.end]
        if not pages and lacks and find("^the (?!BEING)\\S+", found.tokens):
            pages = fits(found.tokens, story, likeness)
        if len(pages) != 1 or find("<at_an_end>", phrase) or (numbered and not freely and find("^(for|at|to)", phrase)):
            continue
        is_deed = _shared(found.tokens, " ".join(_DEED.findall(story.pages[pages[0] - 1].text)))
        if is_deed or find("<says_when>", phrase) or (freely and not find("^<remove>", phrase)):
            tokens[found.start : found.end] = as_panel(found.tokens, pages, story, several=False)
