"""Who is meant by "him", "her" or "them"."""

import re
from collections.abc import Sequence

from panelwright.tools.language.looks import person_kind
from panelwright.tools.language.mentions import Member, mentions
from panelwright.tools.language.sentences import QUOTED
from panelwright.tools.language.verbs import own_part
from panelwright.tools.language.words import FUNCTION_WORDS

_SEXES = {"him": ("boy", "man", "grandpa"), "her": ("girl", "woman", "grandma")}
_TOWARDS = "to|at|after"
_OBJECT = re.compile(
    rf"(?:(?:^|\band) (?:\w+ly )?\w+(?: (?:{_TOWARDS}))?|\b(?:{_TOWARDS})) "
    rf"(him\b|them\b|her(?= *(?:[,.;!]|$)| (?:\w+ly|{'|'.join(FUNCTION_WORDS)})\b))"
)
"""After the subject's own verb, it cannot be the subject. "Beside her" can be, and "her kite" is nobody."""


def with_objects_named(page: str, cast: Sequence[Member], before: Sequence[str]) -> str:
    """ "Tom hugged her" as "Tom hugged Mia", where only Mia can be meant. `before` is who was on the last page."""
    named = mentions(page, cast)
    if len({mention.id for mention in named}) != 1:
        return page
    head, rest = page[: named[0].end], page[named[0].end :]
    if not (found := _OBJECT.search(own_part(QUOTED.split(rest)[0]))):
        return page
    pronoun, others = found[1], [who for who in cast if who.id != named[0].id]
    if pronoun == "them":  # or it is things
        meant = [who for who in others if who.id in before] * (len(set(before) - {named[0].id}) > 1)
    else:
        fitting = [who for who in others if person_kind(who.category) in (None, *_SEXES[pronoun])]
        meant = [who for who in fitting if who.id in before] or fitting
        meant = meant * (len(meant) == 1)
    names = " and ".join(who.name for who in meant)
    return f"{head}{rest[: found.start(1)]}{names}{rest[found.end(1) :]}" if names else page
