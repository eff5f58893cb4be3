"""A second reading, for wording that no cue covers: the spans of the whole text may leave only one thing to ask for.

Each piece that names a new colour, light, place or the like is put as a plain command, and the remarks around it say
for whom and where. The commands then go to the usual readers, which still ask about anything ambiguous.
"""

import copy
from contextlib import suppress
from itertools import pairwise

from panelwright.tools.language.feedback import stance
from panelwright.tools.language.feedback.checking import stranger
from panelwright.tools.language.feedback.clause import Clause, Topic
from panelwright.tools.language.feedback.commands import VALUES, command, nearest, say
from panelwright.tools.language.feedback.readers import read_clause
from panelwright.tools.language.feedback.request import Unclear, Understand
from panelwright.tools.language.feedback.splitting import Piece
from panelwright.tools.language.feedback.tokens import Tokens, find, of_kind
from panelwright.tools.language.lexicon import BEINGS
from panelwright.tools.language.words import first


def _stands_alone(piece: Piece, story: Understand) -> bool:
    clause = Clause(copy.deepcopy(piece.tokens), story, Topic())
    if not stance.is_remark(clause, piece.joint, follows_a_request=False) and not stance.forbids(clause):
        with suppress(Unclear):
            return any(change.op != "approve" for change in read_clause(clause))
    return False


def _is_reason(piece: Piece, following: Piece) -> bool:
    """Whether a piece only leads up to the next, as "lose the lake" does to "use a river"."""
    own, later = piece.tokens, following.tokens
    if find("<makes_room>", own) and find("<fills_room>", later) and not find("WHO|WEAR|PANEL", later):
        return True
    # In "in daylight? It should be dark", the second value corrects the first.
    corrects = following.joint != "and" and of_kind(later, *{token.kind for token in of_kind(own, *VALUES)})
    follows = following.joint == "so" and of_kind(later, "WHO", "WEAR", "SCENE", *VALUES)
    return bool((corrects or follows) and piece.joint != "and" and not find("^<command>|<insists>", own))


def _filled(tokens: Tokens, said: Tokens) -> Tokens:
    """In "my son plays trumpet, can the violin be one?", the request borrows its value from the remark."""
    gap = find("<a_gap>", tokens)
    if not gap or of_kind(tokens, *VALUES) or (find("<rejects>", said) and not find("<lacks>", said)):
        return []
    value = nearest("COLOUR [WEAR]", said) or nearest("WEAR", said) or nearest("LIGHT|STYLE", said)
    if not value and (noun := find("<last_noun>", said)) and find("one|that", gap.tokens):
        value = say("a", noun.groups["new"])
        if value[-1].kind == "BEING":
            value[-1].text = value[-1].raw = first(value[-1].word, BEINGS) or value[-1].text
    kept = gap.tokens if find("^be|WHO", gap.tokens) else []
    return value and say(tokens[: gap.start], kept, value, tokens[gap.end :])


def _is_lost(clause: Clause, joint: str, *, beside_another: bool, leads: bool) -> bool:
    """Whether a piece that came to no command asks for something of its own."""
    if clause.has("<echoes>|<asks_nothing>"):
        return bool((beside_another or joint == "and") and clause.has("WHO|WEAR"))
    if joint in ("and", "but") or (clause.has("^<command>|<insists>") and not clause.has("not")):
        return True
    explains = leads and clause.has("<rejects>|<states>|^[a-z]+ing|my|our")
    return bool(beside_another and not explains and clause.has("<detail>|WHO ... (too|<bad>)"))


def plainly(pieces: list[Piece], story: Understand) -> list[Piece]:
    """The requests among the pieces, as plain commands. Empty if any request would be lost."""
    for piece, following in pairwise(pieces):
        if (filled := _filled(following.tokens, piece.tokens)) or _is_reason(piece, following):
            piece.joint, following.tokens, following.joint = "because", filled or following.tokens, "."
    sure = [piece for piece in pieces if piece.joint != "because" and _stands_alone(piece, story)]
    commands: list[Piece] = []
    has_strangers = False
    for piece in pieces:
        clause = Clause(copy.deepcopy(piece.tokens), story, Topic())
        around = [t for other in pieces if other is not piece and other not in sure for t in say(other.tokens, ".")]
        asks = piece.joint == "and" or clause.has("^<command>|<insists>")
        describes = clause.has("<only_describes>") or (clause.has("is") and find("<agrees>", around))
        is_remark = (sure and not asks) or (describes and not clause.old and not clause.has("<insists>|would"))
        if clause.has("<wavers>|<needs_a_file>"):
            return []
        if piece in sure:
            commands.append(piece)
        elif piece.joint != "because" and not is_remark and (plain := command(clause, around)):
            commands.append(Piece(plain, "."))
        elif piece.joint != "because" and _is_lost(clause, piece.joint, beside_another=bool(sure), leads=not commands):
            return []
        elif (unknown := stranger(clause)) and not clause.has("my|our"):
            has_strangers = has_strangers or not unknown.kind or bool(clause.has("the BEING"))
    # After an unknown name, "her" may be that person.
    return [] if has_strangers and any(find("PRON|^(make|remove) the", one.tokens) for one in commands) else commands
