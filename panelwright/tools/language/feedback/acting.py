"""Reads changes to who is in a panel, where they stand and what they do."""

from typing import Literal, cast

from panelwright.changes import Act, Add, Change, Move, Remove
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.english import words
from panelwright.tools.language.feedback.request import Unclear
from panelwright.tools.language.feedback.subjects import nobody
from panelwright.tools.language.feedback.tokens import Found, Tokens, find, matches, of_kind, spelt, use
from panelwright.tools.language.words import stem
from panelwright.values import Mood

Side = Literal["left", "right"]


def _entrance(clause: Clause, who: tuple[str, ...], panels: tuple[int, ...]) -> list[Change]:
    """Someone who is told to do something in a panel has to be in it."""
    if len(who) == len(panels) == 1 and not clause.story.shown(who, panels):
        return [Add(who=who[0], panels=panels)]
    return []


def _read_swap(clause: Clause) -> list[Change]:
    if len(pair := clause.free("WHO")) != 2 or not clause.has("WHO and WHO") or not clause.take("<swap>"):
        return []
    who, panels = clause.who(pair), clause.panels()
    if len(panels) != 1 or len(clause.story.shown(who, panels)) != 2:
        raise Unclear("Who should be on the left, and in which panel?")
    clause.allow("<order>|sides")
    # The cast of a page is listed from left to right.
    return [Move(who=min(who, key=clause.story.pages[panels[0] - 1].shows.index), side="right", panels=panels)]


def read_move(clause: Clause) -> list[Change]:
    if not (clause.has("WHO|PRON") or clause.topic.who) or not (side := clause.only("SIDE")):
        return _read_swap(clause)
    clause.allow("<stands>")
    if others := clause.take("SIDE of (?P<who>WHO|PRON|panel)"):
        clause.tokens.remove(others.groups["who"][0])
    panels, movers = clause.panels(points_back=True), clause.who()
    moves = [Move(who=who, side=cast(Side, side.value), panels=panels) for who in movers]
    return [*_entrance(clause, movers, panels), *moves]


def _read_leaving(clause: Clause) -> list[Change]:
    if found := clause.has("<leaves>"):
        named = of_kind(found.tokens, "WHO", "PRON")
        if named or (clause.topic.subject == "WHO" and not clause.topic.wear and clause.has("it")):
            clause.take("<leaves>")
            clause.is_strict = True
            panels = () if clause.has("(from|of) the story") else clause.some_panels(points_back=True)
            return [Remove(who=who, panels=panels) for who in clause.who(named)]
    if (found := clause.take("<alone>")) and len(panels := clause.panels(points_back=True)) == 1:
        others = tuple(member.id for member in clause.story.cast if member.id not in clause.who(found.tokens))
        return [Remove(who=who, panels=panels) for who in clause.story.shown(others, panels)]
    return []


def _new_prop(clause: Clause) -> str | None:
    found = clause.has("<brings> <a_thing>") or clause.has("<brings> <some_things>")
    found = found or (clause.has("^<a_thing>") if clause.has("<floats_a_thing>") else None)
    no_prop = "<abstract>|<place>$" if clause.topic.subject == "SCENE" else "<abstract>"
    if not found or find(no_prop, found.groups["it"]) or clause.has("(on|to|for|give) (WHO|PRON)"):
        return None
    noun = found.groups["it"][-1]
    use([token for token in found.tokens if token.kind not in ("PANEL", "SCENE")])
    props = [one for one in noun.ids if clause.story.is_prop(one)]
    if noun.ids and not props:
        raise Unclear(nobody(noun.text, clause.story), noun.raw)
    return props[0] if props else spelt(found.groups["whole"]).lower()


def read_presence(clause: Clause) -> list[Change]:
    """Who or what comes into a panel, or leaves it."""
    if clause.free("WEAR", "MOOD") or any(token.used for token in of_kind(clause.tokens, "WHO", "PRON")):
        return []
    if (leaving := _read_leaving(clause)) or clause.has("not|no|<remove>|without"):
        return leaving
    # "Hers should be" may mean anything that was just said.
    if clause.has("be$") and not any(token.numbers and token.raw for token in clause.topic.scope):
        return []
    if not clause.free("COLOUR") and (found := clause.take("<joins>")):
        clause.is_strict = True
        comers = clause.who(of_kind(found.tokens, "WHO", "PRON"))
    elif prop := _new_prop(clause):
        comers = (prop,)
    else:
        return []
    use([token for found in matches("<somewhere>", clause.tokens) for token in found.tokens])
    if not (panels := clause.panels(points_back=True, onward=bool(clause.has("from")))):
        raise Unclear(f"In which panels? They run from 1 to {clause.story.panels}.")
    return [Add(who=who, panels=panels) for who in comers]


def _is_deed(clause: Clause, found: Found) -> bool:
    deed = found.groups["deed"]
    if find("<no_deed>", deed) or any(token.ids for token in clause.old):
        return False
    # "Can they eat their soup in a kitchen?" moves what they already do.
    if find("(in|on|at) (a|an) ... <place>$", deed) and not clause.is_local:
        return False
    if stem(deed[0].word) in map(stem, words("verb")):
        return True
    # An unknown word is taken for a verb only where grammar says so, and in panels that are named.
    is_let = clause.has("^(have|let|can|could) (WHO|PRON)") and not find("be", found.tokens)
    is_bare = is_let or find("(<modal>|to)$", found.tokens[: -len(deed)])
    is_verb = (is_bare or deed[0].text.endswith("ing")) and not find("<no_action>", deed[:1])
    return bool(is_verb and clause.panels(points_back=True))


def _action(clause: Clause) -> tuple[Tokens | None, str | None]:
    """Who is to act, and what they are to do."""
    if gift := clause.has("<hands_over>"):
        thing = gift.groups["it"] or gift.groups["thing"]
        use(thing)
        return gift.groups["who"] or gift.groups["to"], f"holding {spelt(thing)}"
    if not (found := clause.has("<acts>")) or not _is_deed(clause, found):
        return None, None
    for idiom in matches("(for|in|with) MOOD", found.groups["deed"]):
        idiom.tokens[1].kind = ""
    deed = [token for token in found.groups["deed"] if token.kind != "MOOD" and not token.used]
    use(deed)
    return found.groups["who"], spelt(deed).removesuffix(" and") or None


def read_act(clause: Clause) -> list[Change]:
    if not clause.has("WHO|PRON") and not clause.topic.who:
        return []
    named, action = _action(clause)
    if not action and not clause.free("MOOD"):
        return []
    if clause.has("not|no|less|stop|too"):
        raise Unclear("What should they do or feel instead?")
    mood = cast(Mood, token.value) if (token := clause.only("MOOD")) else None
    clause.allow("<expression>")
    # In "frowning at the book", the book does not frown.
    if not action and (other := clause.take("MOOD (at|with|about|by|of|to see) (?P<it>WHO|PRON)")):
        clause.tokens.remove(other.tokens[-1])
    panels, actors = clause.panels(points_back=True, onward=True), clause.who(named)
    acts = [Act(who=who, action=action, mood=mood, panels=panels) for who in actors]
    return [*_entrance(clause, actors, panels), *acts]
