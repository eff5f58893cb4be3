"""Whether a clause asks for something, or only remarks, forbids or gives a reason."""

from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.english import words
from panelwright.tools.language.feedback.splitting import Piece
from panelwright.tools.language.feedback.tokens import Tokens, find, of_kind


def narrates(tokens: Tokens) -> bool:
    """Whether a subject is followed by a verb such as "hides" or "looked"."""
    verb = found.tokens[-1] if (found := find("<subject_and_verb>", tokens)) else None
    return bool(verb and verb.text.endswith(("s", "ed")) and verb.word not in words("directs"))


def is_remark(clause: Clause, joint: str, *, follows_a_request: bool) -> bool:
    if clause.has("<as_good_as_a_request>"):
        return False
    # "Give her a coat, she must be cold" holds one request.
    runs_on = follows_a_request and joint in (",", "") and clause.has("^(PRON|that|otherwise|there is)")
    if joint == "because" or (runs_on and not clause.has("<detail>")) or clause.has("^(WHO|PRON) would need"):
        return True
    if clause.has("^<command>"):
        return False
    if joint == "so" and clause.has("^(?!... (?:should|need|want|must))(that|it|PRON|we|you|WHO|the|people)"):
        return True
    return bool(
        clause.has("<asks>") or ((clause.has("<states>") or narrates(clause.tokens)) and not clause.has("<wishes>"))
    )


def forbids(clause: Clause) -> bool:
    """ "Don't give her a hat" does. "I don't want the hat" and "don't touch panel 2" ask for something."""
    return bool(clause.has("<forbids>") and not clause.has("<locks>|<unlocks>|<unwanted>"))


def leads_up(clause: Clause, following: Piece | None) -> bool:
    """Whether a clause may only be paving the way for the next, as "the penguin must be freezing" does."""
    if not following:
        return False
    if clause.has("<announces>|^(i|we) do not (want|like)") or (
        clause.has("<modal>|<states>|^i") and not clause.has("^<command>|<insists>")
    ):
        return True
    # In "panel 3 should be more dramatic, shoot it from below" the second part says how.
    things = {token.word for token in of_kind(clause.tokens, "WEAR")}
    is_same = find("it|PRON$", following.tokens) or any(token.word in things for token in following.tokens)
    explains = following.joint != "and" and (is_same or not find("WHO|WEAR|PANEL|SCENE", following.tokens))
    return bool(explains and clause.has("WEAR|PANEL|SCENE") and not clause.has("COLOUR|LIGHT|SHOT|ANGLE|^<remove>"))


def demands(clause: Clause, joint: str, *, borrowed: bool) -> bool:
    """Whether a clause in which no reader found a change still asks for one."""
    if clause.has("<asks_nothing>"):
        return False
    if borrowed or clause.has("^<command>|(can|could|would|will) you" + "|<wishes>|^have" * (joint == "and")):
        return True
    if clause.has("<wishes>"):
        return any(token.kind not in ("", "PRON") for token in clause.tokens) and not clause.has("<purpose>")
    return bool(clause.has("COLOUR|LIGHT|SHOT|ANGLE|SIDE|MOOD|STYLE|QUOTE|TAKES?")) and not clause.has("too|so|<bad>")
