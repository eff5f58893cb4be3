"""Puts a clause as a plain command, going by its spans and by those of the remarks `around` it."""

import copy
from itertools import pairwise
from typing import cast

from panelwright.tools.language.feedback.checking import stranger
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.events import panel_token, told_in
from panelwright.tools.language.feedback.request import Unclear
from panelwright.tools.language.feedback.tokens import Tokens, find, matches, of_kind, plain
from panelwright.values import Part

VALUES = ("COLOUR", "LIGHT", "SHOT", "ANGLE", "TAKES", "SIDE", "MOOD", "STYLE")


def say(*parts: str | Tokens) -> Tokens:
    return [copy.copy(t) for part in parts for t in (map(plain, part.split()) if isinstance(part, str) else part)]


def nearest(source: str, *rows: Tokens) -> Tokens:
    """What the first row to name any such thing names. Two different things are not for guessing between."""
    found = next(filter(None, (list(matches(source, row)) for row in rows)), [])
    if len({tuple(t.ids or t.numbers or t.value or t.word for t in one.tokens if t.kind) for one in found}) > 1:
        raise Unclear("Which one?")
    return found[0].tokens if found else []


def _stand_in(clause: Clause, around: Tokens, where: Tokens) -> Tokens:
    """A noun that the story lacks takes the place of the scene, prop or character that is spoken of."""
    is_answer = find("<rejects>|out", around) and clause.has("^(<noun> )?<noun>( is)?( in)?$")
    is_bare = clause.old or is_answer or clause.has("SCENE (to|is) ... <place>$")
    found = clause.has("<a_stand_in>") or (clause.has("<a_bare_noun>") if is_bare else None)
    if not found or find("<abstract>|<vague>", (new := found.groups["new"])[-1:]):
        return []
    if new[-1].ids and not clause.has("WHO"):
        return []
    rest = [token for token in clause.tokens if token not in new]
    is_place, is_being = find("<place>$", new), new[-1].kind == "BEING"
    is_extra = find("<a_gift>", rest) and not (is_place or clause.old or clause.has("instead"))
    if is_extra or of_kind(rest, *VALUES, "WEAR"):
        return []
    new = say("" if find("^<article>", new) else "a", new)
    for row in (clause.old, rest, around, where):
        is_any = is_being or row is clause.old
        named = [t for t in row if t.ids and (is_any or t.kind != "WHO" or clause.story.is_prop(t.ids[0]))]
        if named and not (is_place and of_kind(row, "SCENE")):
            lead = clause.tokens[: found.start]
            if not (clause.old or is_being) and find("(in|on|at|under|inside|from|by|over)$", lead):
                return []
            old = say(named[:1])
            old[0].kind, old[0].doubt = "WHO", "Who?" * (len({one for token in named for one in token.ids}) > 1)
            return say("replace", old, "with", new, where if of_kind(rest, "PANEL") else [])
        if not is_being and not of_kind(new, "WEAR") and (place := of_kind(row, "SCENE", *["PANEL"] * bool(is_place))):
            return say("set", place[:1], "in", new) if is_place or not clause.has("WHO|PRON") else []
    return []


def _look(clause: Clause, around: Tokens, who: Tokens) -> Tokens:
    own, colour = clause.tokens, nearest("COLOUR", clause.tokens)
    wear = nearest("(?<=COLOUR )WEAR", own) or nearest("{<pattern>|<hairstyle>} WEAR", own, clause.old, around)
    looks = [clause.story.look(one) for one in (who[0].ids if who else ()) or clause.story.members]
    worn = [trait for look in looks if (trait := look.trait(cast(Part, wear[-1].value) if wear else "coat"))]
    if wear and any(clause.story.is_prop(one) for token in who for one in token.ids):
        return []
    whose = say(who, "'s" if who and wear else "" if who else "the", wear)
    if clause.has("<rejects>"):
        return say("remove", whose) if wear and worn and not colour else []
    if colour:
        # "Her hat is red" may only say how things are.
        is_so = clause.has("is") and any(trait.colour == colour[0].value for trait in worn)
        return say("make", whose, colour) if (who or wear) and not is_so else []
    is_new = wear and (not worn or clause.has("<a_garment>") or not any(wear[-1].word in t.item for t in worn))
    return say("give", who, "a", wear) if is_new and who and clause.has("WEAR") else []


def command(clause: Clause, around: Tokens) -> Tokens:
    """Empty unless the spans leave just one command, and every other word can be spared."""
    own, story = clause.tokens, clause.story
    for before, token in pairwise(own):
        # "A black dog" is the story's dog, in black.
        token.kind = "WHO" if len(token.ids) == 1 and before.kind == "COLOUR" else token.kind
    values = of_kind(own, *VALUES)
    kinds = {token.kind for token in values}
    scope = [t for found in matches("<a_stretch>", own) for t in say("in" * bool(found.tokens[0].kind), found.tokens)]
    where = scope or say("in" * bool(far := nearest("<a_stretch>", clause.old, around)), far)
    # A mood or a shot belongs to the page that the feedback retells, and a garment to the whole story.
    is_momentary = kinds - {"COLOUR", "LIGHT"} or clause.has("<that_panel>|<redo>")
    told = (told_in(own, story) or told_in(around, story)) if is_momentary else []
    told = told or (told_in(own, story) if kinds == {"LIGHT"} or clause.has("<place>$") else [])
    where = where or (say("in", [panel_token(told[0])]) if len(told) == 1 else [])
    if clause.has("<rejects>") and not clause.has("<sheds>"):
        gone = clause.has("<absent>")
        return say("remove", gone.groups["who"], where) if gone and where and not clause.has("<loose_end>") else []
    if style := not clause.has("WHO|WEAR") and kinds <= {"STYLE", "COLOUR"} and nearest("<any_style>", own):
        return say("draw it in the style of", style, scope)
    if stranger(clause, but_for=clause.has("<a_stand_in>|^BEING [is] in$")) or clause.has("<loose_end>"):
        return []
    is_staging = kinds and kinds <= {"SHOT", "ANGLE", "TAKES", "LIGHT"} and not clause.has("WEAR")
    if (new := _stand_in(clause, around, where)) or (clause.has("<unplaced>|BEING") and not (is_staging and where)):
        return new
    if is_staging:
        return say("" if "TAKES" in kinds else "make it", values, where)
    who = nearest("WHO( and WHO)?", own, clause.old, around) or nearest("PRON", own, around)
    if kinds in ({"MOOD"}, {"SIDE"}) and who and not clause.has("WEAR"):
        return say("make" if "MOOD" in kinds else "put", who, values, where)
    if kinds <= {"COLOUR"} and (look := _look(clause, around, who)):
        return say(look, scope or (where if clause.has("<that_panel>") or find("in PANEL", around) else []))
    if not kinds and who and where and clause.has("^(put|add|bring) (it|PRON) (in|back|to that panel)$"):
        return say("add", who, where)
    if not kinds and clause.has("<redo>|again") and not clause.has("WHO|WEAR") and where:
        return say("redo it", where)
    if not kinds and who and scope and (deed := clause.has("(WHO|PRON) is (?P<deed>[a-z]+ing( \\S+)*?)<up_to_scope>")):
        return say("have", who, deed.groups["deed"], scope)
    return []
