"""A second reading, for wording that no cue covers: the spans of the whole text may leave only one thing to ask for.

Each piece that names a new colour, light, place or the like is put as a plain command, and the remarks around it say
for whom and where. The commands then go to the usual readers, which still ask about anything ambiguous.
"""

import copy
from contextlib import suppress
from typing import cast

from panelwright.tools.language.feedback import stance
from panelwright.tools.language.feedback.checking import stranger
from panelwright.tools.language.feedback.clause import Clause, Topic
from panelwright.tools.language.feedback.readers import read_clause
from panelwright.tools.language.feedback.request import Unclear, Understand
from panelwright.tools.language.feedback.splitting import Piece
from panelwright.tools.language.feedback.tokens import Token, Tokens, find, matches, of_kind, plain
from panelwright.values import Part

_VALUES = ("COLOUR", "LIGHT", "SHOT", "ANGLE", "TAKES", "SIDE", "MOOD", "STYLE")


def _say(*parts: str | Tokens) -> Tokens:
    return [copy.copy(t) for part in parts for t in (map(plain, part.split()) if isinstance(part, str) else part)]


def _nearest(source: str, *rows: Tokens) -> Tokens:
    """What the first row to name any such thing names. Two different things are not for guessing between."""
    for row in rows:
        if found := list(matches(source, row)):
            if len({tuple(t.ids or t.numbers or t.word for t in one.tokens if t.kind) for one in found}) > 1:
                raise Unclear("")
            return found[0].tokens
    return []


def _stands_alone(piece: Piece, story: Understand) -> bool:
    clause = Clause(copy.deepcopy(piece.tokens), story, Topic())
    if stance.is_remark(clause, piece.joint, None, follows_a_request=False) or stance.forbids(clause):
        return False
    with suppress(Unclear):
        return any(change.op != "approve" for change in read_clause(clause))
    return False


def _is_worn(noun: Token, story: Understand) -> bool:
    return any(trait.part == noun.value for look in story.looks.values() for trait in look.traits)


def _is_so(who: Tokens, wear: Tokens, colour: Token, story: Understand) -> bool:
    """Whether "her hat is red" only says how things are."""
    looks = [story.look(one) for one in (who[0].ids if who else ()) or story.members]
    traits = [look.trait(cast(Part, wear[-1].value) if wear else "coat") for look in looks]
    return any(trait and trait.colour == colour.value for trait in traits)


def _new_thing(clause: Clause, around: Tokens, scope: Tokens) -> Tokens:
    """A noun that the story lacks takes the place of the scene, prop or character that is spoken of."""
    found = clause.has("<a_stand_in>") or (clause.has("<a_bare_noun>") if clause.old else None)
    if not found or find("<abstract>|<vague>", (new := found.groups["new"])[-1:]) or new[-1].ids:
        return []
    rest = [token for token in clause.tokens if token not in new]
    is_place, is_being = find("<place>", new), new[-1].kind == "BEING"
    if find("<a_gift>", rest) or (of_kind(rest, *_VALUES, "WEAR")):
        return []
    new = _say("" if find("^<article>", new) else "a", new)
    for row in (clause.old, rest, around):
        named = [token for token in row if token.ids]
        named = [t for t in named if is_being or row is clause.old or clause.story.is_prop(t.ids[0])]
        if named and not (is_place and of_kind(row, "SCENE")) and (len(named) == 1 or not is_being):
            old = _say(_nearest("\\S+", named))
            old[0].kind, old[0].doubt = "WHO", old[0].doubt or "?" * (len(old[0].ids) > 1)
            return _say("replace", old, "with", new, scope if of_kind(rest, "PANEL") else [])
        if not is_being and not of_kind(new, "WEAR") and (place := of_kind(row, "SCENE", *["PANEL"] * bool(is_place))):
            return _say("set", place[:1], "in", new) if is_place or not clause.has("WHO|PRON") else []
    return []


def _look(clause: Clause, around: Tokens, who: Tokens) -> Tokens:
    colour = _nearest("COLOUR", clause.tokens)
    wear = _nearest("{<pattern>|<hairstyle>} WEAR", clause.tokens, clause.old, around)
    if clause.has("<rejects>"):
        return _say("remove", who, "'s" if who else "the", wear) if wear and clause.has("<sheds>") else []
    if colour and clause.has("is") and not clause.old and _is_so(who, wear, colour[0], clause.story):
        return []
    if colour:
        return _say("make", who, "'s" if who and wear else "" if who else "the", wear, colour) if who or wear else []
    is_new = wear and (not _is_worn(wear[-1], clause.story) or clause.has("<a_garment>|give ... one"))
    return _say("give", who, "a", wear) if is_new and who and clause.has("WEAR|one") else []


def _command(clause: Clause, around: Tokens) -> Tokens:
    """The plain command that a clause comes to, if there is just one."""
    own, rows = clause.tokens, (clause.tokens, clause.old, around)
    values = of_kind(own, *_VALUES)
    kinds = {token.kind for token in values}
    scope = [token for found in matches("<a_stretch>", own) for token in found.tokens]
    where = scope or _nearest("<a_stretch>", clause.old, around)
    if clause.has("<rejects>") and not clause.has("<sheds>"):
        return []
    for token in own:
        # "A black dog" is the story's dog, in black.
        if len(token.ids) == 1 and token.kind != "WHO" and find("COLOUR$", own[: own.index(token)]):
            token.kind = "WHO"
    if "STYLE" in kinds and kinds <= {"STYLE", "COLOUR"} and not clause.has("WHO|WEAR"):
        style = _nearest("{COLOUR|STYLE} STYLE", own)
        return _say("draw it in", style, "style", scope)
    if stranger(clause, but_for=clause.has("<a_stand_in>")) or clause.has("<loose_end>"):
        return []
    if new := _new_thing(clause, around, scope):
        return new
    if clause.has("<unplaced>|BEING"):
        return []
    if kinds and kinds <= {"SHOT", "ANGLE", "TAKES", "LIGHT"} and not clause.has("WEAR"):
        return _say("" if "TAKES" in kinds else "make it", values, where)
    who = _nearest("WHO( and WHO)?", own, clause.old) or _nearest("PRON", own)
    if not of_kind(who, "WHO"):
        who = _nearest("WHO( and WHO)?", around) or who or _nearest("PRON", around)
    if kinds in ({"MOOD"}, {"SIDE"}) and who and not clause.has("WEAR"):
        return _say("make" if "MOOD" in kinds else "put", who, values, where)
    if kinds <= {"COLOUR"} and (look := _look(clause, around, who)):
        return _say(look, scope or (where if of_kind(where, "PANEL") or clause.has("<that_panel>") else []))
    if not kinds and clause.has("<redo>|again") and not any(find("WHO|WEAR", row) for row in rows[:2]) and where:
        return _say("redo it", where)
    if not kinds and who and scope and (deed := clause.has("(WHO|PRON) is (?P<deed>[a-z]+ing( \\S+)*?)<up_to_scope>")):
        return _say("have", who, deed.groups["deed"], scope)
    return []


def _only_describes(clause: Clause) -> bool:
    return bool(clause.has("<only_describes>") and not clause.has("<insists>"))


def plainly(pieces: list[Piece], story: Understand) -> list[Piece]:
    """The requests among the pieces, as plain commands. Empty if any request would be lost."""
    sure = [piece for piece in pieces if _stands_alone(piece, story)]
    others = [piece for piece in pieces if piece not in sure]
    commands: list[Piece] = []
    for piece in pieces:
        clause = Clause(copy.deepcopy(piece.tokens), story, Topic())
        if clause.has("<wavers>|<needs_a_file>"):
            return []
        around = [token for other in others if other is not piece for token in (*other.tokens, plain("."))]
        is_reason = piece.joint == "because" or (sure and piece.joint != "and" and not clause.has("^<command>|<wishes>"))
        if piece in sure:
            commands.append(piece)
        elif not is_reason and not _only_describes(clause) and (command := _command(clause, around)):
            commands.append(Piece(command, "."))
        elif _is_lost(clause, piece, is_apart=bool(sure)):
            return []
    return commands


def _is_lost(clause: Clause, piece: Piece, *, is_apart: bool) -> bool:
    """Whether a piece that came to no command asks for something of its own, or names someone unknown."""
    if piece.joint == "because":
        return False
    if clause.has("<echoes>") and not (piece.joint == "and" and clause.has("WHO|WEAR|PANEL|SCENE")):
        return is_apart and bool(clause.has("WHO|WEAR|PANEL|SCENE"))
    if piece.joint in ("and", "but") or clause.has("^<command>|<insists>"):
        return True
    if is_apart:
        return bool(clause.has("<detail>|WHO ... (too|<bad>)"))
    return bool((unknown := stranger(clause)) and not unknown.kind)
