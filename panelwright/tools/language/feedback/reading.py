"""Reads each piece of feedback in turn, in the light of those before it."""

import copy
from contextlib import suppress
from dataclasses import replace

from panelwright.changes import Change
from panelwright.tools.language.feedback import gist, implying, stance
from panelwright.tools.language.feedback.checking import unread_error
from panelwright.tools.language.feedback.clause import Clause, Topic
from panelwright.tools.language.feedback.events import mark_events, panel_token, told_in
from panelwright.tools.language.feedback.joining import joined
from panelwright.tools.language.feedback.likeness import Likeness
from panelwright.tools.language.feedback.ordering import page_text
from panelwright.tools.language.feedback.readers import read_clause
from panelwright.tools.language.feedback.request import Unclear, Understand, Unread
from panelwright.tools.language.feedback.splitting import Piece, split
from panelwright.tools.language.feedback.telling import about
from panelwright.tools.language.feedback.tokens import Tokens, find, of_kind, plain

Remark = tuple[Clause, str]
"""A clause that asked for nothing outright, and its joint."""
_CLOSING = ("delete", "lock", "caption", "reorder", "insert", "choose", "rewrite")


def _topic(clause: Clause, changes: list[Change], *, ends_sentence: bool) -> Topic:
    old, tokens = clause.topic, list(clause.regular)
    # In "her scarf is as yellow as the bee", the talk is of her and the scarf.
    subject = find("WHO(?= 's {COLOUR} WEAR)|^PRON(?= {COLOUR} WEAR)", tokens) or find("WHO( (and|,) WHO)*", tokens)
    pronouns = of_kind(tokens, "PRON")
    who = of_kind(subject.tokens, "WHO", "PRON") if subject else [] if old.who else pronouns
    wear = of_kind(tokens[: like.start] if (like := find("(look|is) ... (like|as|with)", tokens)) else tokens, "WEAR")
    wear = [one for one in wear if not find("^WEAR WEAR", tokens[tokens.index(one) :])]
    scope = tokens if find("<sets_scope>", tokens) else []
    topic = replace(
        old,
        who=who or (old.who if pronouns or not scope else []),
        wear=wear or ([] if scope or who else old.wear),
        subject=it.tokens[-1].kind
        if (it := find("WHO|WEAR|(?<!in )(?<!from )(PANEL|SCENE)", tokens))
        else ""
        if scope
        else old.subject,
        about=about(tokens) or ("" if scope or wear else old.about),
        holds=old.holds and not (changes and ends_sentence),
    )
    if changes and changes[0].op != "rewrite":
        topic.about = ""
    if scope:
        topic.scope, topic.fronted = scope, clause.fronted
        # "I love panel 3" is no reason to keep the next request to panel 3.
        topic.holds = (clause.fronted and not ends_sentence) if changes else not clause.has("<praises>")
        topic.closed = any(change.op in _CLOSING for change in changes)
    elif not changes and not topic.holds and len(pages := told_in(tokens, clause.story)) == 1:
        # After "he looks too cheerful waving goodbye", "there" is the page on which he waves.
        topic.scope, topic.closed = [panel_token(pages[0])], False
    elif who and not topic.holds:
        topic.scope = []
    return topic


def _first_topic(pieces: list[Piece], story: Understand) -> Topic:
    """In "lock it, panel 3 is perfect" the subject comes after the request."""
    waits = len(pieces) > 1 and find("it|that one|this one", pieces[0].tokens) and find("<states>", pieces[1].tokens)
    if not waits or any(token.kind for token in pieces[0].tokens):
        return Topic()
    return replace(_topic(Clause(pieces[1].tokens, story, Topic()), [], ends_sentence=False), about="")


def _borrowed(piece: Piece, before: Clause | None) -> Tokens | None:
    """In "give Eli a crown and Tom a cap", the second piece borrows its verb from the first."""
    if not before or piece.joint not in ("and", ",") or find("<command>|<modal>|<states>|<wishes>", piece.tokens):
        return None
    if stance.narrates(piece.tokens) or (piece.joint == "," and not any(token.kind for token in piece.tokens)):
        return None
    verb = [plain(found.tokens[0].word)] if (found := before.has("<command>|wear")) else []
    if find("WHO|PRON", piece.tokens) or before.has("<remove>"):
        return verb
    return verb + [copy.copy(token) for token in of_kind(before.tokens, "WHO", "PRON")[:1]]


def _request(clause: Clause, piece: Piece, following: Piece | None, likeness: Likeness) -> list[Change]:
    """The changes in a clause that sounds like a request, or none if it turns out to be a remark."""
    borrowed = clause.whole is not piece.tokens
    is_preamble = not borrowed and piece.joint != "and" and stance.leads_up(clause, following)
    if is_preamble and clause.has("would not") and following and find("WEAR|WHO|it|PRON", following.tokens):
        return []
    try:
        found = read_clause(clause)
    except Unclear as unclear:
        is_reason = following and following.joint == "so" and find("^<command>", following.tokens)
        if (is_preamble and isinstance(unclear, Unread)) or (is_reason and not clause.has("^<command>")):
            return []
        raise
    if found or is_preamble or not stance.demands(clause, piece.joint, borrowed=borrowed):
        return found
    if found := implying.read_by_likeness(clause, likeness):
        return found
    raise unread_error(clause)


def _is_apart(clause: Clause, changes: list[Change]) -> bool:
    """Whether a remark is about something that none of the changes could mend."""
    if not all(change.op in ("dress", "rename", "replace", "redesign") for change in changes):
        return False
    subject = clause.has("^WHO(?= (?:is|look))")
    others = {getattr(change, "who", "") for change in changes}.isdisjoint(one for t in clause.tokens for one in t.ids)
    return bool((subject and others) or clause.has("^the (ending|beginning|opening) is"))


def _implied(remarks: list[Remark], changes: list[Change], likeness: Likeness) -> list[Change]:
    """Beside a request a complaint is its reason, unless it is added on with "and" or is about something else."""
    asked = any(change.op != "approve" for change in changes)
    implied: list[Change] = []
    doubts: list[Clause] = []
    for clause, joint in remarks:
        is_specific = any(token.kind not in ("", "BEING", "PRON") for token in clause.tokens)
        stands_alone = (joint in ("and", "but") and is_specific) or (joint == "." and _is_apart(clause, changes))
        if asked and not (stands_alone and clause.has("<bad>|too|missing")):
            continue
        found = implying.read_complaint(clause)
        if not found and not asked and clause.has("<forbids>"):
            raise Unclear("Then that stays as it is. Is there something that you do want changed?")
        if not found and (clause.has("<sets_out>") or (clause.old and not clause.has("<asks>"))):
            found = read_clause(clause)
        implied += found
        if not found and (is_specific or clause.has("<bad>|too|not|<asks>|<wishes>")):
            doubts.append(clause)
    if not asked and any(change.op != "approve" for change in implied):
        return implied
    if (changes or implied) and not doubts:
        return implied
    if (
        not changes
        and not implied
        and len(doubts) < 2
        and (found := implying.read_by_likeness(remarks[-1][0], likeness))
    ):
        return found
    raise unread_error(doubts[0] if doubts else remarks[0][0])


def _read(pieces: list[Piece], story: Understand, likeness: Likeness) -> list[Change]:
    changes: list[Change] = []
    remarks: list[Remark] = []
    topic, before = _first_topic(pieces, story), None
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        borrowed = _borrowed(piece, before)
        topic.holds = topic.holds or (borrowed is not None and not find("PANEL|SCENE", piece.tokens))
        clause = Clause(piece.tokens if borrowed is None else borrowed + piece.tokens, story, topic)
        last = changes[-1] if changes else None
        found: list[Change] = []
        if last and last.op == "insert" and not last.text and piece.joint in (".", ",") and clause.has("<a_page>"):
            changes[-1] = last.but(text=page_text(piece.tokens))
        elif stance.is_remark(clause, piece.joint, follows_a_request=bool(changes)):
            remarks.append((clause, piece.joint))
        elif stance.forbids(clause):
            remarks.append((clause, "because"))
        elif not (found := _request(clause, piece, following, likeness)):
            remarks.append((clause, piece.joint))
        # In "a crown for Eli and a cap for Tom in panel 4", the panel goes for both.
        if borrowed is not None and last and found and last.op == found[0].op and getattr(last, "panels", None) == ():
            changes[-1] = last if getattr(last, "scenes", ()) else last.but(panels=getattr(found[0], "panels", ()))
        changes += found
        before = clause if found else None
        topic = _topic(clause, found, ends_sentence=not following or following.joint == ".")
    return joined(changes + _implied(remarks, changes, likeness), story)


def read(tokens: Tokens, story: Understand, likeness: Likeness) -> list[Change]:
    if not (pieces := split(tokens)):
        raise unread_error(Clause(tokens, story, Topic()))
    try:
        # Readers mark the tokens that they use.
        return _read(copy.deepcopy(pieces), story, likeness)
    except Unclear:
        freer = copy.deepcopy(pieces)
        for piece in freer:
            # Only where words speak of a time, a place or a shot is "the rat" its panel and not a thing.
            if find("<by_event>", tokens) and not find("in PANEL|^PANEL", piece.tokens):
                mark_events(piece.tokens, story, likeness, freely=True)
        with suppress(Unclear):
            if commands := gist.plainly(freer, story):
                return _read(commands, story, likeness)
        if plot := implying.read_plot(Clause(tokens, story, Topic()), likeness):
            return plot
        raise
