"""Reads changes to who someone is: another name, another kind, another design."""

from panelwright.changes import Change, Redesign, Rename, Replace
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.english import words
from panelwright.tools.language.feedback.request import Unclear
from panelwright.tools.language.feedback.subjects import which
from panelwright.tools.language.feedback.tokens import Found, Token, Tokens, find, of_kind, spelt, use


def _one(clause: Clause, among: Tokens) -> str:
    if len(who := clause.who(among)) > 1:
        raise Unclear(which(who, clause.story), spelt(among, raw=True))
    return who[0]


def _is_prop(clause: Clause, tokens: Tokens) -> bool:
    return any(clause.story.is_prop(one) for token in tokens for one in token.ids)


def _naming(clause: Clause) -> Found | None:
    if found := clause.has("(?P<lead><renames>) <new_name>"):
        return found
    # In "change Leo to Luca", only the capital says that it is a name.
    if found := clause.has("(?P<lead><might_rename>) (?P<name>[a-z]+)$"):
        return found if found.groups["name"][0].raw.istitle() else None
    if of_kind(clause.old, "WHO") and (found := clause.has("(?P<lead>)(?P<name>(?!<plain>)[a-z]+)$")):
        return found if found.tokens[0].raw.istitle() else None
    if clause.topic.about == "name":
        return clause.has("(?P<lead><suggests>) <new_name>") or clause.has("(?P<lead>)<lone_name>")
    return None


def read_rename(clause: Clause) -> list[Change]:
    if not (found := _naming(clause)):
        return []
    named, new = of_kind(found.groups["lead"], "WHO", "PRON"), found.groups["name"]
    name = new[0].value if new[0].kind == "QUOTE" else spelt(new, raw=True)
    is_phrase = len(new) > 1 and name.islower() and new[0].word not in words("titles")
    if (
        not (named or clause.topic.who or of_kind(clause.old, "WHO"))
        or is_phrase
        or find("<preposition>|a|an", new[:1])
    ):
        return []
    use(found.tokens)
    return [Rename(who=_one(clause, named[:1]), name=name.title() if name.islower() else name)]


def _replacing(clause: Clause, old: Tokens) -> Found | None:
    if found := clause.has("(?P<lead><replaces>) <new_thing>") or clause.has("<substitutes>"):
        return found
    points_back = clause.topic.who and clause.has("instead") and not clause.has("WHO")
    if (old or points_back) and (found := clause.has("(?P<lead>^{<plain>} )<new_thing>")):
        return found
    # In "Sam should ride a scooter, not a bicycle" it is the bicycle that changes.
    if _is_prop(clause, old) and (found := clause.has("(?P<lead>)<new_thing>")):
        clause.tokens = clause.tokens[found.start :]
    return found


def _can_stand_in(noun: Token, *, for_a_prop: bool) -> bool:
    if find("WEAR|<place>", [noun]):
        return for_a_prop
    return not find("SHOT|STYLE|LIGHT|ANGLE|COLOUR|MOOD|<abstract>|panel|scene|one", [noun])


def read_replace(clause: Clause) -> list[Change]:
    old = [token for token in clause.old if token.ids]
    if not (found := _replacing(clause, old)):
        return []
    lead, by = found.groups["lead"], found.groups["new"]
    named = of_kind(lead, "WHO", "PRON")
    head = by[: cut.start] if (cut := find("with|in|wear|call|name|that|who", by)) else by
    if not head or not _can_stand_in(head[-1], for_a_prop=_is_prop(clause, named)):
        return []
    if not (named or old or (clause.topic.who and not clause.topic.wear)):
        return []
    if find("is$", lead) and not (old or clause.has("<wishes>|if|instead")):
        return []
    # In "I want the girls to argue", a bare word is no noun.
    if not (old or find("<exchanges>|into|become|be|is|as", lead) or clause.has("^WHO to|<article> \\S+|BEING")):
        return []
    use([*of_kind(lead, ""), *by])
    for token in old:
        # In "a cat instead of a dog", "a dog" is the story's.
        token.kind, token.doubt = "WHO", which(token.ids, clause.story) if len(token.ids) > 1 else ""
    who = clause.who(named)
    called = find("(call|name) (?P<name>\\S+)$", by)
    text = ("" if find("^(a|an|some)|^[a-z]+s$(?<!ss)(?<!us)", by) else "a ") + spelt(
        by[: called.start] if called else by
    )
    changes: list[Change] = [Replace(who=one, by=text, panels=clause.some_panels(onward=True)) for one in who]
    return [*changes, Rename(who=who[0], name=called.groups["name"][0].raw)] if called else changes


def read_redesign(clause: Clause) -> list[Change]:
    topic = clause.topic
    again = topic.subject == "WHO" and not clause.has("WHO|PRON") and clause.has("<redo>")
    if clause.free("WEAR", "COLOUR", "MOOD", "STYLE", "SIDE", "SHOT") or not (again or clause.has("<redesigns>")):
        return []
    # After "panels 4 to 6", "them" is those panels.
    if clause.is_local or (topic.scope and not clause.has("WHO")):
        return []
    for token in clause.free("BEING"):
        # "A different dog" is the story's dog, drawn differently.
        token.kind = "WHO" if len(token.ids) == 1 else token.kind
    if not clause.has("WHO|PRON") and (not topic.who or topic.scope or topic.wear):
        return []
    clause.allow("<redesigns>|<redo>|<design>")
    return [Redesign(who=who) for who in clause.who()]
