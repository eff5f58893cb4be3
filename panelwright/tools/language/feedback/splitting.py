"""Cuts feedback into pieces that each hold one request or one remark."""

from dataclasses import dataclass

from panelwright.tools.language.feedback.english import table
from panelwright.tools.language.feedback.tokens import Tokens, find, plain

_STOPS = (".", "!", "?", ";")
_PAUSES = (",", ":", "(", ")", "-")


@dataclass(eq=False)
class Piece:
    tokens: Tokens
    joint: str
    """What ties it to the piece before: ".", ",", "and", "but", "so", "because" or nothing."""


def _holds(own: Tokens, rest: Tokens) -> bool:
    """Whether what looks like a joint only joins two words, as in "swap Ann and Bo"."""
    if find("^<holds_together>", [*own[-1:], *rest]):
        return True
    if find("^:", rest) and find("<labels>", own) and not find("<command>|<states>|<modal>", rest):
        return True
    return any(find(after, rest) and find(before, own) for before, after in table("unbroken", "cues")["pairs"])


def _cut(own: Tokens, rest: Tokens) -> tuple[str, int] | None:
    """The joint that ends `own` where `rest` begins, and how many tokens it takes up."""
    word = rest[0].tag
    if word in _STOPS:
        return ".", 1
    if find("<tells_a_page>", own):
        # The words for a page run on, until a plainly new request.
        fresh = find("^(\\W|and|then|also|plus|but)( (and|then|also))* (?=<new_request>)\\S+", rest)
        return ("and", fresh.end - 1) if fresh else None
    if _holds(own, rest):
        return None
    if find("^[,] with (WHO|PRON) (on|to) SIDE", rest) and find("WHO|PRON", own):
        return "and", 1 + (word == ",")
    if word in _PAUSES:
        return ",", 1
    if word in ("and", "then", "also", "plus"):
        return "and", 1
    if word in ("but", "so"):
        return word, 1
    if word == "like" and find("(COLOUR|WEAR)$", own) and find("^like (a|an|my|our|real|it|PRON|WHO|in|on)", rest):
        return "because", 1
    if own and (reason := find("^<reason>", rest)) and (word not in ("to", "for") or any(token.kind for token in own)):
        return "because", reason.end
    # With no punctuation at all, a new request is known by how it starts.
    own = own[: soft.start] if (soft := find("{<softener>} <softener>$", own)) else own
    if own and find("^<command>", rest) and rest[0].text.lower() == rest[0].word and not find("<governs>$", own):
        return "", 0
    if (
        find("^<polite_start>", rest)
        and find("\\S+ (<states>|<command>|<modal>) \\S+", own)
        and not find("if$|that$", own)
    ):
        return "", 0
    if own and find("^<new_subject>", rest) and find("<complete>$", own):
        return "", 0
    return None


def _is_scope(piece: Piece) -> bool:
    return bool(find("<only_scope>", piece.tokens) and not find("^(go|carry) on", piece.tokens))


def split(tokens: Tokens) -> list[Piece]:
    pieces = [Piece([], ".")]
    index = 0
    while index < len(tokens):
        cut = _cut(pieces[-1].tokens, tokens[index:])
        if cut and pieces[-1].tokens:
            pieces.append(Piece([], cut[0]))
        elif cut and (pieces[-1].joint in (",", "") or cut[0] in (".", "and")):
            pieces[-1].joint = cut[0] if cut[0] != "," else pieces[-1].joint
        if cut and cut[1]:
            index += cut[1]
        else:
            pieces[-1].tokens.append(tokens[index])
            index += 1
    return _gathered(
        [piece for piece in pieces if piece.tokens and not find("^{<softener>} <softener>$", piece.tokens)]
    )


def _gathered(pieces: list[Piece]) -> list[Piece]:
    """Gives "in panel 3" and "not red" to the piece that they qualify."""
    whole: list[Piece] = []
    waiting: Piece | None = None
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        contrast = find(
            "^(insteadof|not [<article>|in|on|at] \\S+$|not [in|on|at] <article> \\S+( \\S+)?$)", piece.tokens
        ) and not find("^not (bad|sure|quite|good|great|yet|really|now)", piece.tokens)
        qualifies = (
            _is_scope(piece)
            or contrast
            or find("^(with|without|starting|except)", piece.tokens)
            or (piece.joint == "but" and find("^(in|at|as|from|only)", piece.tokens))
        )
        leads = (
            following
            and (following.joint in (",", "") or (not whole and not waiting))
            and (piece.joint in (".", "and") or not whole)
        )
        if waiting:
            piece = Piece([*waiting.tokens, plain(","), *piece.tokens], waiting.joint)
            waiting = None
        if qualifies and leads:
            waiting = piece
        elif qualifies and whole:
            whole[-1].tokens += [plain("and" if piece.joint == "and" else ","), *piece.tokens]
        else:
            whole.append(piece)
    return whole
