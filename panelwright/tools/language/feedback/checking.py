"""Guards against acting on half of a request."""

from panelwright.changes import Change
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.english import words
from panelwright.tools.language.feedback.events import told_in
from panelwright.tools.language.feedback.request import Unclear, Unread
from panelwright.tools.language.feedback.subjects import nobody
from panelwright.tools.language.feedback.tokens import Found, Token, find, of_kind, spelt

EXAMPLES = (
    'Try words like "make Emily\'s dress purple", "turn the hamster into a cat", "make scene 2 night", '
    '"redo panel 3 as a close-up" or "give it a happier ending".'
)
_MOST_SKIPPED = 2


def stranger(clause: Clause, but_for: Found | None = None) -> Token | None:
    """A word that is used as someone's name or kind, and is nobody's."""
    for index, token in enumerate(clause.tokens):
        if token.used or token.word in words("plain") or token.kind not in ("", "BEING"):
            continue
        if but_for and token in but_for.tokens:
            continue
        is_named = token.raw.istitle() and token is not clause.whole[0] and token.word not in words("command")
        if token.kind or is_named or find("^\\S+ 's(?! sake)", clause.tokens[index:]):
            return token
    return None


def check_request(clause: Clause) -> None:
    if clause.has("<needs_a_file>"):
        raise Unclear("Which file? Feedback cannot carry one, so give it to `panelwright edit`.")
    if owner := clause.has("<remove> (?P<who>WHO) 's(?= <preposition>(?: |$)|$)"):
        raise Unclear(f"What of {owner.groups['who'][0].text}'s should go?")
    if clause.has("<wavers>") and not clause.has("<tells_a_page>"):
        raise Unclear(f'Which do you want? "{spelt(clause.whole)}" leaves it open.')


def check_leftovers(clause: Clause, changes: list[Change]) -> None:
    """Words before the request may be any courtesy. Within it, an unknown word may be the very point."""
    if unknown := stranger(clause):
        raise Unclear(nobody(unknown.text, clause.story), unknown.raw)
    start = next(
        (index for index, token in enumerate(clause.tokens) if token.used or token.word in words("command")), 0
    )
    # Where a panel is numbered and only drawn again or lit anew, "the reveal" can only describe it.
    is_safe = bool(of_kind(clause.regular, "PANEL", "SCENE")) and all(
        change.op in ("redo", "relight", "choose", "move", "caption") for change in changes
    )
    skipped = 0
    for index, token in enumerate(clause.tokens):
        if (
            token.used
            or token.kind == "PRON"
            or token.value == "all"
            or (not token.kind and token.word in words("plain"))
        ):
            continue
        is_deed = index > start and token.word in words("verb")
        # "At the picnic" may say in which panel.
        is_placed = find("(in|at|during|for|on|by) (the|PRON) \\S+$", clause.tokens[: index + 1])
        is_when = is_placed and not of_kind(clause.regular, "PANEL", "SCENE") and told_in([token], clause.story)
        weighty = token.kind or is_deed or is_when or find("<weighty>|<remove>|<redo>|<size>", [token])
        if not weighty and index < start and not clause.is_strict:
            continue
        skipped += 1
        qualifies = find("<qualifier>$", clause.tokens[:index])
        if (
            is_safe
            and not weighty
            and not find("and|with|without|except|when|where|if|more|less", clause.tokens[start:index])
        ):
            continue
        if weighty or qualifies or clause.is_strict or skipped > _MOST_SKIPPED or token.word.endswith(("er", "ing")):
            rest = [other for other in clause.tokens[index : index + 3] if not other.used]
            raise Unread(
                f'What do you mean by "{spelt(rest)}" in "{spelt(clause.whole)}"? Say it another way, or leave it out.'
            )


def unread_error(clause: Clause) -> Unclear:
    """The most specific question that the words allow."""
    if clause.has("<announces>") and clause.has("name|rename"):
        return Unclear("What should the new name be?")
    if unknown := stranger(clause):
        return Unread(nobody(unknown.text, clause.story), unknown.raw)
    for token in clause.tokens:
        if token.doubt:
            return Unclear(token.doubt, token.raw)
    if (thing := clause.has("<remove> <article> (?P<it>(?!<plain>(?: |$))[a-z]+)")) and not clause.has("WEAR"):
        return Unread(nobody(spelt(thing.groups["it"]), clause.story), spelt(thing.groups["it"], raw=True))
    if (
        named := of_kind(clause.tokens, "WEAR")
        or of_kind(clause.tokens, "WHO")
        or of_kind(clause.tokens, "PANEL", "SCENE")
    ):
        return Unread(f'What should change about "{named[0].text}"? {EXAMPLES}')
    if named := of_kind(clause.tokens, "COLOUR"):
        return Unread(f"What should be {named[0].text}?", "it")
    return Unread(f'What should change? I could not tell from "{spelt(clause.whole)}". {EXAMPLES}')
