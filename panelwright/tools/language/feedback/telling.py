"""Reads changes to the words of the story, and verdicts on the work."""

from panelwright.changes import Approve, Caption, Change, Retitle, Rewrite, Undo
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.request import Unclear, Unread
from panelwright.tools.language.feedback.tokens import Tokens, find, of_kind, spelt


def about(tokens: Tokens) -> str:
    """The part of the story that some words speak of."""
    names = ("title", "caption", "ending", "opening", "name", "story")
    return next((name for name in names if find(f"<{name}>", tokens)), "")


def read_words(clause: Clause) -> list[Change]:
    quotes = clause.free("QUOTE")
    subject = about(clause.tokens) or clause.topic.about
    if not quotes:
        if subject == "title" and clause.has("<title>"):
            raise Unread("What should the title be? Put it in quotation marks.")
        if subject == "caption" and clause.has("<caption>") and not clause.has("<rewords>"):
            raise Unread("What should the caption say? Give the panel, and the words in quotation marks.")
        return []
    is_caption = subject == "caption" or (subject != "title" and (clause.has("PANEL") or clause.topic.scope))
    if not is_caption and subject not in ("title", "story"):
        return []
    if clause.has("not|<remove>|WHO <modal> say|(have|make) WHO say") or (
        clause.has("add") and clause.has("QUOTE to ... <caption>")
    ):
        raise Unclear("What should the whole of it say? Put all of the words in quotation marks.")
    text = quotes[-1].value
    if len(quotes) > 1 or clause.has("QUOTE (to|with)$"):
        # With the old words given too, only those words change.
        panels = clause.panels(points_back=True) or clause.story.numbers
        holding = [n for n in panels if quotes[0].value in clause.story.pages[n - 1].text]
        if len(quotes) != 2 or len(holding) != 1 or not clause.has("QUOTE (to|with|for|into) QUOTE"):
            raise Unclear("Which caption should change, and what should the whole of it say?")
        clause.take("<exchanges>")
        quotes[0].used = quotes[1].used = True
        return [Caption(panel=holding[0], text=clause.story.pages[holding[0] - 1].text.replace(quotes[0].value, text))]
    quotes[0].used = True
    clause.allow("<title>|<caption>|<exchanges>|rewrite|reword|write|under|below|beneath|underneath|bottom|book")
    if not is_caption:
        return [Retitle(title=text)]
    if len(panels := clause.named_panels("caption")) > 1:
        raise Unclear("Which one panel should have that caption?")
    return [Caption(panel=panels[0], text=text)]


def plot_pages(clause: Clause, subject: str) -> tuple[int, ...]:
    every = clause.story.numbers
    # Panels that are named within the new plot are not the ones to rewrite, if anything before it says which are.
    if story := clause.has("so|where|that"):
        own = clause.tokens[: story.start]
        if of_kind(own, "PANEL", "SCENE") or subject in ("ending", "opening") or clause.topic.scope:
            clause.tokens = own
    if subject == "ending" and not clause.has("PANEL|SCENE"):
        return every[-2:] if len(every) > 3 else every[-1:]
    if subject == "opening" and not clause.has("PANEL|SCENE"):
        return every[:1]
    if clause.has("the middle") and not clause.has("PANEL") and len(every) > 2:
        return every[1:-1]
    return clause.panels() or every


def _rewrite(clause: Clause) -> list[Change]:
    subject = about(clause.tokens)
    pages = plot_pages(clause, subject if subject in ("ending", "opening") else clause.topic.about)
    for token in clause.whole:
        token.used = True
    return [Rewrite(feedback=spelt(clause.whole), panels=pages)]


def read_rewrite(clause: Clause) -> list[Change]:
    """For words that can only be about the plot, whatever else they mention."""
    return _rewrite(clause) if clause.has("<rewrites>") and not clause.free("QUOTE") else []


def read_plot(clause: Clause) -> list[Change]:
    """For words that no other reader has taken."""
    # "The whole story" is marked as all of its panels.
    whole = any("story" in token.word for token in of_kind(clause.tokens, "PANEL")) and clause.has(
        "more|less|[a-z]+er|MOOD"
    )
    continues = whole or (
        clause.topic.about in ("ending", "opening", "story") and not clause.has("PANEL|SCENE|WEAR|COLOUR")
    )
    if continues or clause.has("<plot>") or (clause.has("<caption>") and clause.has("<rewords>")):
        if clause.has("^(<remove>|keep|leave) (<article> \\S+|it|that)$|^<remove> the (text|words|caption)"):
            return []
        return _rewrite(clause)
    return []


def read_verdict(clause: Clause) -> list[Change]:
    if clause.take("<undoes>"):
        clause.take("(NTH|previous|latest|recent) [change|edit|request|step|thing|one]")
        clause.allow("edit|step|before|earlier|previous|original|old|ago|moment|where|were|state|most")
        for token in clause.free("PANEL"):
            token.used = token.word == "the last one"
        if clause.free("PANEL", "SCENE", "WHO", "WEAR", "NUM", "TAKES") or clause.has("everything|all"):
            raise Unclear(
                'Undo takes back the whole of the last change. Say "undo" for that, or say what you want instead.'
            )
        return [Undo()]
    if (
        not clause.has("WHO|WEAR|SCENE|not|no")
        and all(token.value == "all" for token in of_kind(clause.tokens, "PANEL"))
        and clause.take("<approves>")
    ):
        clause.is_strict = True
        clause.panels()
        return [Approve()]
    return []
