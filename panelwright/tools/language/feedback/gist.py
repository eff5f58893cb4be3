"""A second reading, for wording that no cue covers: the spans of the whole text may leave only one thing to ask for.

Each piece that names a new colour, light, place or the like is put as a plain command, and the remarks around it say
for whom and where. The commands then go to the usual readers, which still ask about anything ambiguous.
"""

import copy
from contextlib import suppress

from panelwright.tools.language.feedback import stance
from panelwright.tools.language.feedback.checking import stranger
from panelwright.tools.language.feedback.clause import Clause, Topic
from panelwright.tools.language.feedback.commands import VALUES, command, nearest, say
from panelwright.tools.language.feedback.readers import read_clause
from panelwright.tools.language.feedback.request import Unclear, Understand
from panelwright.tools.language.feedback.splitting import Piece
from panelwright.tools.language.feedback.tokens import Tokens, find, of_kind


def _stands_alone(piece: Piece, story: Understand) -> bool:
    clause = Clause(copy.deepcopy(piece.tokens), story, Topic())
    if not stance.is_remark(clause, piece.joint, None, follows_a_request=False) and not stance.forbids(clause):
        with suppress(Unclear):
            return any(change.op != "approve" for change in read_clause(clause))
    return False


def _resolved(pieces: list[Piece]) -> list[Piece]:
    """In "my son plays trumpet, can the violin be one?", the request borrows its value from the remark."""
    for remark, piece in zip(pieces, pieces[1:], strict=False):
        gap, said = find("<a_gap>", piece.tokens), remark.tokens
        # What is thrown out just before something new is named is what that replaces.
        makes_room = find("^<remove> (WHO|SCENE)$", said) and find("<a_stand_in>$", piece.tokens) and not find("WHO|WEAR|PANEL", piece.tokens)
        if makes_room or (piece.joint == "so" and not gap and of_kind(piece.tokens, "WHO", "WEAR", "SCENE", *VALUES) and not find("^<command>|<insists>", said)):
            remark.joint = "because"
        if not gap or of_kind(piece.tokens, *VALUES) or (find("<rejects>", said) and not find("<lacks>", said)):
            continue
        value = nearest("COLOUR [WEAR]", said) or nearest("WEAR", said) or nearest("LIGHT|STYLE", said)
        if not value and (noun := find("<last_noun>", said)) and find("one", gap.tokens):
            value = say("a", noun.groups["new"])
        if value:
            own = [*piece.tokens[: gap.start + (gap.tokens[0].word == "be")], *(gap.tokens if find("WHO", gap.tokens) else []), *value, *piece.tokens[gap.end :]]
            context = Piece(said, "because")
            return [{remark: context, piece: Piece(own, ".")}.get(one, one) for one in pieces]
    return pieces


def _is_lost(clause: Clause, piece: Piece, sure: list[Piece], *, leads: bool) -> bool:
    """Whether a piece that came to no command asks for something of its own."""
    if piece.joint == "because":
        return False
    if clause.has("<echoes>|<asks_nothing>") and not (piece.joint == "and" and clause.has("WHO|WEAR")):
        return bool(sure and clause.has("WHO|WEAR"))
    if piece.joint in ("and", "but") or (clause.has("^<command>|<insists>") and not clause.has("not")):
        return True
    return bool(sure and not (leads and clause.has("<rejects>|<states>|^[a-z]+ing")) and clause.has("<detail>|WHO ... (too|<bad>)"))


def _is_answered(piece: Piece, pieces: list[Piece]) -> bool:
    """Whether a later piece gives another value of the same kind, as in "in daylight? It should be dark"."""
    kinds = {token.kind for token in of_kind(piece.tokens, *VALUES)}
    return any(of_kind(later.tokens, *kinds) for later in pieces[pieces.index(piece) + 1 :] if later.joint != "and")


def plainly(pieces: list[Piece], story: Understand) -> list[Piece]:
    """The requests among the pieces, as plain commands. Empty if any request would be lost."""
    pieces = _resolved(pieces)
    sure = [piece for piece in pieces if piece.joint != "because" and _stands_alone(piece, story)]
    commands: list[Piece] = []
    strangers = False
    for piece in pieces:
        clause = Clause(copy.deepcopy(piece.tokens), story, Topic())
        if clause.has("<wavers>|<needs_a_file>"):
            return []
        others = [other for other in pieces if other is not piece and other not in sure]
        around: Tokens = [token for other in others for token in say(other.tokens, ".")]
        for token in clause.tokens:
            # "A black dog" is the story's dog, in black.
            if len(token.ids) == 1 and find("COLOUR$", clause.tokens[: clause.tokens.index(token)]):
                token.kind = "WHO"
        asks = piece.joint == "and" or clause.has("^<command>|<insists>")
        is_reason = piece.joint == "because" or (not asks and (sure or _is_answered(piece, pieces)))
        is_reason = is_reason or (clause.has("<only_describes>") and not clause.has("<insists>|would"))
        if piece in sure:
            commands.append(piece)
        elif not is_reason and (plain := command(clause, around)):
            commands.append(Piece(plain, "."))
        elif _is_lost(clause, piece, sure, leads=not commands):
            return []
        elif (unknown := stranger(clause)) and not clause.has("my|our"):
            strangers = strangers or not unknown.kind or bool(clause.has("the BEING"))
    # After an unknown name, "her" may be that person.
    return [] if strangers and any(find("PRON|^(make|remove) the", one.tokens) for one in commands) else commands
