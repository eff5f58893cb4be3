"""Reads each piece of feedback in turn. All of it is understood, or none of it is acted on."""

import copy
from collections.abc import Callable
from dataclasses import replace

from panelwright.changes import (
    Act,
    Approve,
    Change,
    Delete,
    Insert,
    Lock,
    Redo,
    Remove,
    Reorder,
    Replace,
    Rewrite,
)
from panelwright.tools.language.feedback import casting, dressing, implying, ordering, staging, telling
from panelwright.tools.language.feedback.checking import (
    check_agreement,
    check_leftovers,
    check_request,
    unread,
    unread_error,
)
from panelwright.tools.language.feedback.clause import Clause, Topic
from panelwright.tools.language.feedback.english import words
from panelwright.tools.language.feedback.likeness import Likeness
from panelwright.tools.language.feedback.request import Unclear, Understand, Unread
from panelwright.tools.language.feedback.splitting import Piece, split
from panelwright.tools.language.feedback.tokens import Tokens, find, of_kind, plain

Reader = Callable[[Clause], list[Change]]
_ALONE: tuple[Reader, ...] = (
    ordering.read_insert, casting.read_rename, telling.read_words, telling.read_rewrite, staging.read_choice,
    telling.read_verdict, ordering.read_lock, ordering.read_order,
)  # fmt: skip
"""The first of these to find a change accounts for the whole clause."""
_TOGETHER: tuple[Reader, ...] = (
    casting.read_replace, staging.read_style, staging.read_place, casting.read_move, casting.read_redesign,
    casting.read_act, casting.read_presence, dressing.read_dress, staging.read_light,
)  # fmt: skip
"""Each of these reads what those before it have left, as in "panel 3 on a beach at night"."""

_STAGING = ("redo", "relight", "relocate", "act", "move", "add", "remove", "dress", "replace", "unlock")


def _read(clause: Clause) -> list[Change]:
    check_request(clause)
    for reader in _ALONE:
        if changes := reader(clause):
            break
    else:
        for reader in _TOGETHER:
            if found := reader(clause):
                changes += found
                clause.settle()
        if changes and not clause.free("SHOT", "ANGLE", "TAKES"):
            clause.take("<redo>")
        else:
            changes += (
                (
                    telling.read_plot(clause)
                    if not clause.free("SHOT", "ANGLE", "TAKES") and not clause.has("<redo> (PANEL|SCENE)")
                    else []
                )
                or staging.read_camera(clause)
                or ordering.read_delete(clause)
            )
    if changes:
        check_leftovers(clause, changes)
    return changes


def _leads_up(clause: Clause, following: Piece | None) -> bool:
    """Whether a clause may only be paving the way for the next, as "the penguin must be freezing" does."""
    if not following:
        return False
    if clause.has("<announces>") or (clause.has("<modal>|<states>|^i") and not clause.has("^<command>|<insists>")):
        return True
    # In "panel 3 should be more dramatic, shoot it from below" the second part says how.
    things = {token.word for token in of_kind(clause.tokens, "WEAR")}
    is_same = find("it|PRON$", following.tokens) or any(token.word in things for token in following.tokens)
    explains = following.joint != "and" and (is_same or not find("WHO|WEAR|PANEL|SCENE", following.tokens))
    return bool(explains and clause.has("WEAR|PANEL|SCENE") and not clause.has("COLOUR|LIGHT|SHOT|ANGLE|^<remove>"))


def _request(clause: Clause, piece: Piece, following: Piece | None, likeness: Likeness) -> list[Change]:
    """The changes in a clause that sounds like a request, or none if it turns out to be a remark."""
    borrowed = clause.whole is not piece.tokens
    is_preamble = not borrowed and piece.joint != "and" and _leads_up(clause, following)
    try:
        found = _read(clause)
    except Unread:
        if not is_preamble:
            raise
        return []
    if found or is_preamble or not unread(clause, piece.joint, borrowed=borrowed):
        return found
    if found := implying.read_by_likeness(clause, likeness):
        return found
    raise unread_error(clause)


def _narrates(clause: Clause) -> bool:
    """Whether a subject is followed by a verb such as "hides" or "looked"."""
    found = clause.has(
        "^(it|this|that|PANEL|SCENE|WHO|PRON|[WHO 's|PRON|the] [COLOUR] (WEAR|COLOUR|LIGHT)|the [a-z]+) (?P<verb>[a-z]+)(?= \\S)"
    )
    verb = found.groups["verb"][0] if found else None
    return bool(verb and verb.text.endswith(("s", "ed")) and verb.word not in words("directs"))


def _is_remark(clause: Clause, joint: str, follows_a_request: bool) -> bool:
    # "Give her a coat, she must be cold" holds one request.
    if (
        follows_a_request
        and joint in (",", "")
        and clause.has("^(PRON|that|otherwise|there is)")
        and not clause.has("<detail>")
    ):
        return True
    if find("^(WHO|PRON) would need", clause.tokens):
        return True
    if clause.has("^<command>") and joint != "because":
        return False
    if joint == "because" or (
        joint == "so" and clause.has("^(that|it|PRON|we|you|WHO|the|people)") and not clause.has("should|need|want")
    ):
        return True
    return bool(clause.has("<asks>") or ((clause.has("<states>") or _narrates(clause)) and not clause.has("<wishes>")))


def _topic(clause: Clause, changes: list[Change], ends: bool) -> Topic:
    old, tokens = clause.topic, list(clause.regular)
    scope = tokens if find("PANEL|(^|(in|on|at|of|for|like|love) )SCENE|<command> SCENE", tokens) else []
    subject = find("WHO(?= 's {COLOUR} WEAR)", tokens) or find("WHO( (and|,) WHO)*", tokens)
    who = of_kind(subject.tokens, "WHO") if subject else [token for token in of_kind(tokens, "PRON") if not old.who]
    wear = of_kind(tokens, "WEAR")
    fresh = bool(scope or who or wear)
    holds = (not changes or (clause.fronted and not ends)) if scope else old.holds and not (changes and ends)
    return Topic(
        who=who or (old.who if not scope or of_kind(tokens, "PRON") else []),
        wear=wear or ([] if fresh else old.wear),
        scope=scope or (old.scope if not who or holds else []),
        holds=holds,
        closed=any(change.op not in _STAGING for change in changes) if scope else old.closed,
        subject=next((token.kind for token in of_kind(tokens, "WHO", "WEAR", "PANEL", "SCENE")), old.subject),
        fronted=clause.fronted if scope else old.fronted,
        about=(telling.about(tokens) or ("" if scope or wear else old.about))
        if not changes or isinstance(changes[0], Rewrite)
        else "",
    )


def _completed(piece: Piece, before: Clause | None, topic: Topic) -> Tokens:
    """In "give Eli a crown and Tom a cap", the second piece borrows its verb from the first."""
    if not before or piece.joint not in ("and", ",") or find("<command>|<modal>|<states>|<wishes>", piece.tokens):
        return piece.tokens
    if piece.joint == "," and not any(token.kind for token in piece.tokens):
        return piece.tokens
    topic.holds = topic.holds or not find("PANEL|SCENE", piece.tokens)
    verb = before.has("<command>|wear")
    if before.has("WHO|PRON") and not find("WHO|PRON", piece.tokens) and topic.who and not before.has("<remove>"):
        subject = [copy.copy(token) for token in of_kind(before.tokens, "WHO", "PRON")[:1]]
        return [*([plain(verb.tokens[0].word)] if verb else []), *subject, *piece.tokens]
    return [*([plain(verb.tokens[0].word)] if verb else []), *piece.tokens]


def _joined(changes: list[Change], story: Understand) -> list[Change]:
    """Folds together the changes that are halves of one."""
    whole: list[Change] = []
    for change in changes:
        last = whole[-1] if whole else None
        if isinstance(change, Redo) and isinstance(last, Redo) and change.panels == last.panels:
            whole[-1] = last.but(
                shot=change.shot or last.shot, angle=change.angle or last.angle, takes=max(change.takes, last.takes)
            )
        elif (
            isinstance(change, Act) and isinstance(last, Act) and (change.who, change.panels) == (last.who, last.panels)
        ):
            whole[-1] = last.but(
                action=" and ".join(filter(None, [last.action, change.action])) or None, mood=change.mood or last.mood
            )
        elif isinstance(change, Rewrite) and isinstance(last, Rewrite) and change.panels == last.panels:
            continue
        elif isinstance(change, Delete | Lock) and isinstance(last, Delete | Lock) and change.op == last.op:
            whole[-1] = last.but(panels=tuple(sorted({*last.panels, *change.panels})))
        elif change not in whole:
            whole.append(change)
    # "Lose the lantern and use a torch instead" is one replacement.
    replaced = {change.who for change in whole if isinstance(change, Replace)}
    whole = [change for change in whole if not (isinstance(change, Remove) and change.who in replaced)]
    check_agreement(whole)
    if len(whole) > 1:
        # Beside a request, "looks good" is a courtesy.
        whole = [change for change in whole if not isinstance(change, Approve)]
    if len(whole) == 1 and isinstance(whole[0], Rewrite):
        return [whole[0].but(feedback=story.text)]
    if len({n for change in whole if isinstance(change, Delete) for n in change.panels}) >= story.panels > 0:
        raise Unclear("That would leave no panel. Which should stay?")
    if sum(isinstance(change, Reorder) for change in whole) > 1:
        raise Unclear(f"In which order should the panels end up? Give all the numbers from 1 to {story.panels}.")
    return whole


def read(tokens: Tokens, story: Understand, likeness: Likeness) -> list[Change]:
    changes: list[Change] = []
    remarks: list[tuple[Clause, str]] = []
    pieces, topic, before = split(tokens), Topic(), None
    # In "lock it, panel 3 is perfect" the subject comes after the request.
    if (
        len(pieces) > 1
        and find("it|that one|this one", pieces[0].tokens)
        and not any(t.kind for t in pieces[0].tokens)
        and find("<states>", pieces[1].tokens)
    ):
        topic = replace(_topic(Clause(pieces[1].tokens, story, topic), [], False), about="")
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        own = _completed(piece, before, topic)
        clause = Clause(own, story, topic)
        found: list[Change] = []
        if (
            changes
            and isinstance(changes[-1], Insert)
            and not changes[-1].text
            and piece.joint in (".", ",")
            and not clause.has("^<command>")
            and clause.has("WHO|PRON|QUOTE")
        ):
            changes[-1] = changes[-1].but(text=ordering.page_text(piece.tokens))
        elif _is_remark(clause, piece.joint, bool(changes)) and not clause.has("<as_good_as_a_request>"):
            remarks.append((clause, piece.joint))
        elif clause.has("<forbids>") and not clause.has("<locks>|<unlocks>|<unwanted>"):
            remarks.append((clause, "because"))
        elif not (found := _request(clause, piece, following, likeness)):
            remarks.append((clause, piece.joint))
        if (
            own is not piece.tokens
            and found
            and before
            and not before.has("PANEL|SCENE")
            and (panels := getattr(found[0], "panels", ()))
        ):
            # In "a crown and a cape in panel 4" the panel goes for both.
            if getattr(changes[-1], "panels", None) == () and changes[-1].op == found[0].op:
                changes[-1] = changes[-1].but(panels=panels)
        changes += found
        before = clause if found else None
        topic = _topic(clause, found, not following or following.joint == ".")
    return _joined(changes + _implied(remarks, changes, likeness, story), story)


def _implied(
    remarks: list[tuple[Clause, str]], changes: list[Change], likeness: Likeness, story: Understand
) -> list[Change]:
    """Beside a request a complaint is its reason, unless it is added on with "and" or "but"."""
    asked = [change for change in changes if not isinstance(change, Approve)]
    implied: list[Change] = []
    doubts: list[Clause] = []
    for clause, joint in remarks:
        if asked and (
            joint not in ("and", "but")
            or not any(token.kind for token in clause.tokens)
            or not clause.has("<bad>|too|missing")
        ):
            continue
        if not asked and clause.has("<forbids>") and not implying.read_complaint(clause):
            raise Unclear("Then that stays as it is. Is there something that you do want changed?")
        found = implying.read_complaint(clause) or (
            _read(clause) if clause.has("<sets_out>") or (clause.old and not clause.has("<asks>")) else []
        )
        implied += found
        if not found and (clause.has("<bad>|too|not|<asks>|<wishes>") or any(token.kind for token in clause.tokens)):
            doubts.append(clause)
    if any(not isinstance(change, Approve) for change in implied):
        implied = [change for change in implied if not isinstance(change, Approve)]
        if not asked:
            return implied
    if doubts and (asked or changes or implied):
        raise unread_error(doubts[0])
    if not changes and not implied:
        if remarks and not doubts[:-1] and (found := implying.read_by_likeness(remarks[-1][0], likeness)):
            return found
        raise unread_error((doubts or [clause for clause, _ in remarks] or [Clause([], story, Topic())])[0])
    return implied
