"""Reads changes to which panels there are, their order and their locks."""

from panelwright.changes import Change, Delete, Insert, Lock, Reorder, Unlock
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.numbers import numbers_of
from panelwright.tools.language.feedback.request import Unclear
from panelwright.tools.language.feedback.scope import panels_of
from panelwright.tools.language.feedback.tokens import Token, Tokens, find, of_kind, spelt


def _panels(clause: Clause, token: Token) -> tuple[int, ...]:
    token.used = True
    return panels_of(token, clause.story)


def _position(clause: Clause, tokens: Tokens) -> tuple[int, Tokens] | None:
    """The panel that something is to follow, and the words that say so."""
    if not (found := find("<position>", tokens)):
        return None
    for token in found.tokens:
        token.used = True
    if found.groups["end"] or found.groups["start"]:
        return clause.story.panels if found.groups["end"] else 0, found.tokens
    numbers = [number for token in of_kind(found.tokens, "PANEL", "SCENE") for number in _panels(clause, token)]
    if not numbers or (found.groups["between"] and max(numbers) - min(numbers) != 1):
        raise Unclear("After which panel should it come?", spelt(found.tokens, raw=True))
    return max(numbers) if found.groups["after"] else min(numbers) - bool(found.groups["before"]), found.tokens


def read_insert(clause: Clause) -> list[Change]:
    if not (found := clause.take("<inserts>")):
        return []
    if of_kind(found.tokens, "NUM") or clause.has("^... (not|no) ... <inserts>"):
        raise Unclear("Add one panel at a time: after which panel, and what happens in it?")
    position = _position(clause, clause.tokens)
    if not position and find("<an_edge>", found.tokens):
        opens = any(token.word == "first" for token in found.tokens) or find("<an_opener>", found.tokens)
        position = (0 if opens else clause.story.panels, [])
    if not position and clause.has("<beside_it>") and (panels := clause.panels(points_back=True)):
        position = (min(panels) - bool(clause.has("before")) if clause.has("before|between") else max(panels), [])
        clause.take("<beside_it>")
    position = position or _position(clause, clause.topic.scope)
    if not position:
        raise Unclear("Where should the new panel go? Say after which panel, or at the start or the end.")
    after = clause.whole[clause.whole.index(found.tokens[-1]) + 1 :]
    rest = of_kind(found.tokens, "SHOT", "ANGLE") + found.groups["of"] + [token for token in after if not token.used]
    for token in clause.whole:
        token.used = True
    return [Insert(after=position[0], text=page_text(rest))]


def page_text(tokens: Tokens) -> str | None:
    if quotes := of_kind(tokens, "QUOTE"):
        return quotes[0].value
    lead = find("^{\\W|<softener>|<showing>} (\\W|<softener>|<showing>)", tokens)
    return spelt(tokens[lead.end if lead else 0 :]).strip(" ,:") or None


def _moved(clause: Clause, moving: tuple[int, ...], after: int) -> tuple[int, ...]:
    rest = [number for number in clause.story.numbers if number not in moving]
    return (*(n for n in rest if n <= after), *moving, *(n for n in rest if n > after))


def _order(clause: Clause) -> tuple[int, ...] | None:
    every, named = clause.story.numbers, clause.free("PANEL", "SCENE")
    if not named and clause.has("it|PRON|that|those"):
        named = of_kind(clause.topic.scope, "PANEL", "SCENE")
    if (
        clause.has("order|reorder|sequence|rearrange|arrange|go")
        and len(named) == 1 + (named[0].value == "all" if named else 0)
        and len(named[-1].numbers) > 2
        and not clause.has("<reverse>|<position>")
    ):
        given = _panels(clause, named[-1])
        if len(set(given)) < len(given) or list(given) == sorted(given):
            raise Unclear(f"In which order? Give each number from 1 to {len(every)} once.")
        clause.take("order|reorder|sequence|rearrange|arrange")
        places = iter(given)
        return tuple(next(places) if number in given else number for number in every)
    if (
        clause.has("<swap>|<reverse>")
        and not clause.has("WHO|WEAR|SHOT|ANGLE|LIGHT|COLOUR|STYLE")
        and (named or clause.has("<reverse>"))
    ):
        groups = [_panels(clause, token) for token in named] or [every]
        if len(groups) == 1 and (len(groups[0]) == 2 or clause.has("<reverse>")) and len(groups[0]) > 1:
            clause.allow("<swap>|<reverse>|<order>")
            places = iter(sorted(groups[0], reverse=True))
            return tuple(next(places) if number in groups[0] else number for number in every)
        if len(groups) == 2 and all(groups) and not set(groups[0]) & set(groups[1]):
            clause.allow("<swap>|<reverse>|<order>")
            other = {groups[0][0]: groups[1], groups[1][0]: groups[0]}
            return tuple(n for one in every for n in other.get(one, () if one in groups[0] + groups[1] else (one,)))
        return None
    if not clause.has("<shifts>") or clause.has("WHO|WEAR|<remove>|<redo>|<locks>|<unlocks>|LIGHT|SHOT"):
        return None
    position = _position(clause, clause.tokens)
    own = [token for token in named if not token.used] or (
        of_kind(clause.topic.scope, "PANEL", "SCENE") if clause.has("it") else []
    )
    if not own or not (moving := _panels(clause, own[0])):
        return None
    clause.take("<shifts>")
    clause.allow("<order>")
    if position:
        return _moved(clause, moving, position[0])
    if len(own) == 1 and clause.take("<opens_with>"):
        return _moved(clause, moving, 0)
    if clause.take("(end|finish|close) ... (with|on)|(end|finish|close) (the story|it)|the (ending|finale)"):
        return _moved(clause, moving, len(every))
    if step := clause.take("<steps>"):
        far = next(iter((step.groups["far"] or step.groups["by"])[0].numbers), 1)
        early = find("earlier|up|back", step.tokens)
        return _moved(clause, moving, moving[0] - 1 - far if early else moving[-1] + far)
    target = next(iter(clause.free("NTH", "PANEL")), None)
    if not target or len(target.numbers) != 1:
        return None
    clause.take("position|slot|spot|place")
    target.used = True
    place = numbers_of(target)[0] if target.numbers[0] > 0 else len(every) + 1 + target.numbers[0]
    rest = [number for number in every if number not in moving]
    return (*rest[: place - 1], *moving, *rest[place - 1 :])


def read_order(clause: Clause) -> list[Change]:
    order = _order(clause)
    if order == clause.story.numbers:
        raise Unclear("The panels are in that order already. Where should it go?")
    return [Reorder(order=order)] if order else []


def _is_all(clause: Clause) -> bool:
    everyone = any(token.value == "all" for token in of_kind(clause.tokens, "PRON")) and not clause.topic.scope
    return everyone or bool(clause.has("everything|all$|all the lock"))


def read_lock(clause: Clause) -> list[Change]:
    if clause.has("WHO|WEAR|COLOUR|LIGHT|SHOT|STYLE|<caption>|title"):
        return []
    if clause.take("<unlocks>"):
        clause.allow("lock|edit|editing|edits")
        return [Unlock(panels=clause.story.numbers if _is_all(clause) else clause.named_panels("unlock"))]
    if not clause.has("<locks>") or clause.has("else|rest|other|others"):
        return []
    # "Leave it as it is" says only that nothing more should change.
    if not clause.has("lock|freeze|PANEL|SCENE") and not (clause.topic.holds or clause.topic.subject == "PANEL"):
        return []
    clause.take("<locks>")
    clause.allow("<locks>|<as_is>|ever|accident|accidentally|future|further|edits")
    return [Lock(panels=clause.story.numbers if _is_all(clause) else clause.named_panels("lock"))]


def read_delete(clause: Clause) -> list[Change]:
    if clause.has("WHO|WEAR") or not clause.has("<deletes>"):
        return []
    if not clause.has("PANEL|SCENE") and (clause.topic.wear or not clause.topic.scope):
        return []
    if not clause.has("PANEL|SCENE") and clause.topic.subject not in ("PANEL", "SCENE") and not clause.has("panel|one"):
        raise Unclear("Do you want the whole panel deleted, or only something in it taken out?")
    clause.take("<deletes>")
    clause.is_strict = True
    return [Delete(panels=clause.named_panels("delete"))]
