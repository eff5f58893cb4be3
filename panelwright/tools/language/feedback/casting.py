"""Reads changes to who is in the story, where they stand and what they do."""

from typing import Literal, cast

from panelwright.changes import Act, Add, Change, Move, Redesign, Remove, Rename, Replace
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.english import words
from panelwright.tools.language.feedback.request import Unclear
from panelwright.tools.language.feedback.subjects import nobody
from panelwright.tools.language.feedback.tokens import Tokens, find, matches, of_kind, spelt
from panelwright.tools.language.words import stem
from panelwright.values import Mood

Side = Literal["left", "right"]
_UP_TO_SCOPE = "(?= (?:<scope>|instead|[<modal>] (?:work|be|look) better)(?: |$)|$)"


def _one(clause: Clause, among: Tokens) -> str:
    who = clause.who(among)
    if len(who) > 1:
        raise Unclear(
            f"Which one do you mean: {' or '.join(clause.story.members[one].name for one in who)}?",
            spelt(among, raw=True),
        )
    return who[0]


def _entrance(clause: Clause, who: tuple[str, ...], panels: tuple[int, ...]) -> list[Change]:
    """Someone who is told to do something in a panel has to be in it."""
    if len(who) == len(panels) == 1 and who[0] not in clause.story.pages[panels[0] - 1].shows:
        return [Add(who=who[0], panels=panels)]
    return []


def read_rename(clause: Clause) -> list[Change]:
    name = "(?P<name>QUOTE|(?!<vague>(?: |$))\\S+( \\S+){0,2}?)(?: instead| from now on| PANEL)?$"
    found = clause.has(f"(?P<lead><renames>) {name}")
    # A word with a capital, where a name would go, is one.
    if not found and (
        found := clause.has(
            "(?P<lead>(change|turn) WHO (to|into)|^WHO (to|<modal> (be|become)|become|is)) (?P<name>[a-z]+)$"
        )
    ):
        found = found if found.groups["name"][0].raw.istitle() else None
    if not found and clause.topic.about == "name":
        found = clause.has(
            f"(?P<lead>(change|make) it [to]|wish|use|try|go with|prefer|it <modal> be|(call|name) it) {name}"
        ) or clause.has("(?P<lead>)^(?P<name>(?!<plain>)[a-z]+|QUOTE)( (would|is|sounds|suit|might) ... \\S+)?$")
    if not found or not (of_kind(found.groups["lead"], "WHO", "PRON") or clause.topic.who):
        return []
    new = found.groups["name"]
    if find("<preposition>|^(a|an)", new[:1]) or (
        len(new) > 1 and spelt(new, raw=True).islower() and new[0].word not in words("titles")
    ):
        return []
    for token in found.tokens:
        token.used = True
    text = new[0].value if new[0].kind == "QUOTE" else spelt(new, raw=True)
    return [
        Rename(
            who=_one(clause, of_kind(found.groups["lead"], "WHO", "PRON")[:1]),
            name=text.title() if text.islower() else text,
        )
    ]


def read_replace(clause: Clause) -> list[Change]:
    new = f"(?P<new>(a|an|some) (?!<vague> )\\S+( \\S+)*?|{{COLOUR}} BEING|(?:(?<=to )|(?<=with )|(?<=for ))(?!<plain>(?: |$))[a-z]+$){_UP_TO_SCOPE}"
    found = clause.has(f"(?P<lead><replaces>) {new}")
    found = (
        found
        or clause.has("(substitute|use|have|put|swap in) (?P<new>(a|an) \\S+( \\S+)*?) (?P<lead>(for|where) WHO)")
        if clause.has("substitute|swap in")
        else found
    )
    old = [token for token in clause.old if token.ids]
    if not found and (old or (clause.topic.who and clause.has("instead") and not clause.has("WHO"))):
        found = clause.has(f"(?P<lead>^{{<plain>}} ){new}")
    if (
        not found
        and old
        and old[0].ids[0] not in {member.id for member in clause.story.cast}
        and (found := clause.has(f"(?P<lead><verb>) {new}"))
    ):
        # In "Sam should ride a scooter, not a bicycle" it is the bicycle that changes.
        clause.tokens = clause.tokens[found.start :]
    if not found:
        return []
    lead, by = found.groups["lead"], found.groups["new"]
    head = by[: cut.start] if (cut := find("with|in|wear|call|name|that|who", by)) else by
    if of_kind(head[-1:], "WEAR") and not any(one in {m.id for m in clause.story.props} for t in lead for one in t.ids):
        return []
    if of_kind(head[-1:], "SHOT", "STYLE", "LIGHT", "ANGLE", "COLOUR", "MOOD") or find(
        "<abstract>|panel|scene|one$", head[-1:]
    ):
        return []
    named = of_kind(lead, "WHO", "PRON")
    if not named and not old and (not clause.topic.who or clause.topic.wear):
        return []
    is_prop = any(
        one not in {m.id for m in clause.story.cast} for token in named or old or clause.topic.who for one in token.ids
    )
    # "Make Pip a cake" may be a gift, and "Pip should be a hero" is the plot.
    if not (
        is_prop
        or old
        or of_kind(head, "BEING", "WHO")
        or find("<exchanges>|into|become", lead)
        or clause.has("instead")
    ):
        return []
    for token in [*(t for t in lead if not t.kind), *by]:
        token.used = True
    text = spelt(by) if by[0].word in ("a", "an", "some") else f"a {spelt(by)}"
    who = (
        clause.who(named)
        if named or not old
        else (_one(clause, []) if old[0].kind == "WHO" or len(old[0].ids) > 1 else old[0].ids[0],)
    )
    changes: list[Change] = []
    if called := find("(call|name) (?P<name>\\S+)$", by):
        text = spelt(by[: called.start])
        changes.append(Rename(who=who[0], name=called.groups["name"][0].raw))
    return [*(Replace(who=one, by=text, panels=clause.some_panels(onward=True)) for one in who), *changes]


def read_redesign(clause: Clause) -> list[Change]:
    again = clause.topic.subject == "WHO" and not clause.has("WHO|PRON") and clause.has("<redo>")
    if clause.free("WEAR", "COLOUR", "MOOD", "STYLE", "SIDE", "SHOT") or not (again or clause.has("<redesigns>")):
        return []
    if any(token.value != "all" for token in of_kind(clause.tokens, "PANEL", "SCENE")):
        return []
    for token in clause.free("BEING"):
        token.kind = "WHO" if len(token.ids) == 1 else token.kind
    if not clause.has("WHO|PRON") and not (clause.topic.who and not clause.topic.scope and not clause.topic.wear):
        return []
    clause.allow("<redesigns>|<redo>|design|character|sheet|model|concept|appearance|scratch|fresh|come up")
    return [Redesign(who=who) for who in clause.who()]


def read_move(clause: Clause) -> list[Change]:
    if not clause.free("SIDE"):
        if (
            len(pair := clause.free("WHO")) == 2
            and clause.has("<swap>")
            and clause.has("WHO and WHO")
            and (panels := clause.panels())
        ):
            # The cast of a page is listed from left to right.
            clause.take("<swap>")
            shows, ids = clause.story.pages[panels[0] - 1].shows, clause.who(pair)
            if len(panels) == 1 and len(ids) == 2 and set(ids) <= set(shows):
                return [Move(who=min(ids, key=shows.index), side="right", panels=panels)]
        return []
    if not clause.has("WHO|PRON") and not clause.topic.who:
        return []
    side = clause.only("SIDE")
    assert side
    clause.allow("<stands>")
    if others := clause.take("SIDE of (?P<who>WHO|PRON|panel)"):
        clause.tokens.remove(others.groups["who"][0])
    panels = clause.panels(points_back=True)
    clause.allow("add")
    movers = clause.who()
    return [
        *_entrance(clause, movers, panels),
        *(Move(who=who, side=cast(Side, side.value), panels=panels) for who in movers),
    ]


def read_presence(clause: Clause) -> list[Change]:
    """Who or what comes into a panel, or leaves it."""
    if clause.free("WEAR", "MOOD") or any(token.used for token in of_kind(clause.tokens, "WHO", "PRON")):
        return []
    if found := clause.has("<leaves>"):
        named = of_kind(found.tokens, "WHO", "PRON")
        if named or (clause.topic.subject == "WHO" and not clause.topic.wear and clause.has("it")):
            clause.take("<leaves>")
            clause.guessed = True
            panels = () if clause.has("from the story") else clause.panels(points_back=True)
            return [
                Remove(who=who, panels=() if panels == clause.story.numbers else panels) for who in clause.who(named)
            ]
    if (found := clause.take("<alone>")) and len(panels := clause.panels(points_back=True)) == 1:
        staying = clause.who(found.tokens)
        others = [member.id for member in clause.story.cast if member.id not in staying]
        return [Remove(who=who, panels=panels) for who in others if who in clause.story.pages[panels[0] - 1].shows]
    if clause.has("not|no|<remove>|without"):
        return []
    if not clause.free("COLOUR") and (found := clause.take("<joins>")):
        clause.guessed = True
        panels = clause.panels(points_back=True, onward=True)
        if not panels:
            raise Unclear(f"In which panels? They run from 1 to {clause.story.panels}.")
        return [Add(who=who, panels=panels) for who in clause.who(of_kind(found.tokens, "WHO", "PRON"))]
    thing = "(a|an|some) {COLOUR|<size>} (?P<it>(?!<plain>(?: |$))([a-z]+|BEING)( (?!<plain>(?: |$))([a-z]+|BEING))?)"
    found = clause.has(f"<brings> {thing}") or (
        clause.has("^(a|an|some) ... (would|could|please)|^(a|an) ... in PANEL$") and clause.has(f"^{thing}")
    )
    found = found or clause.has(
        "<brings> {COLOUR|<size>} (?P<it>((?!<plain>)[a-z]+ )?(?!<plain>)[a-z]+s)(?= (?:in|to|into|on) (?:PANEL|SCENE))"
    )
    if not found or find("<abstract>", found.groups["it"]) or clause.has("(on|to|for|give) (WHO|PRON)"):
        return []
    for token in found.tokens:
        token.used = token.used or token.kind not in ("PANEL", "SCENE")
    clause.allow("<somewhere>")
    panels = clause.panels(points_back=True, onward=True)
    if not panels:
        raise Unclear(f"In which panels? They run from 1 to {clause.story.panels}.")
    noun = found.groups["it"][-1]
    props = [one for one in noun.ids if one in {member.id for member in clause.story.props}]
    if noun.ids and not props:
        raise Unclear(nobody(noun.text, clause.story), noun.raw)
    return [Add(who=props[0] if props else spelt(found.groups["it"]).lower(), panels=panels)]


def read_act(clause: Clause) -> list[Change]:
    if not clause.has("WHO|PRON") and not clause.topic.who:
        return []
    action: Tokens = []
    subject = "(?P<who>(WHO|PRON)( [and] (WHO|PRON))*|^)"
    found = clause.has(
        f"{subject} {{'s (?:pose|action|posture)|<modal>|to|be|is|have|MOOD|and|look(?= MOOD)|PANEL|in PANEL}} (?P<deed>[a-z]+( \\S+)*?){_UP_TO_SCOPE}".replace(
            "|^)", ")"
        )
    )
    if found:
        verb = found.groups["deed"][0]
        is_verb = stem(verb.word) in map(stem, words("verb")) or (
            verb.text.endswith("ing")
            and bool(clause.panels(points_back=True))
            and verb.word not in words("plain") | words("abstract") | words("command")
        )
        # After "should", or "have Eli", grammar says that it is a verb.
        is_verb = is_verb or bool(
            (
                find("(<modal>|to)$", found.tokens[: -len(found.groups["deed"])])
                or (clause.has("^(have|let|can|could) (WHO|PRON)") and not find("be", found.tokens))
            )
            and not find(
                "^(<plain>|<command>|<preposition>|not|no|stay|appear|tag|join|match|feature|disappear|vanish|leave|left|gone|absent|[a-z]+er)",
                [verb],
            )
            and clause.has("PANEL|SCENE")
        )
        if is_verb and not find(
            "^\\S+ WEAR|^carry ... WEAR|^look (like|more|less|MOOD|[a-z]+er|different|good|bad|weird|<size>)|^look$|^\\S+ (on|to|at) SIDE",
            found.groups["deed"],
        ):
            deed = found.groups["deed"]
            for idiom in matches("(for|in|with) MOOD", deed):
                idiom.tokens[1].kind = ""
            action = [token for token in deed if token.kind != "MOOD" and not token.used]
    gift = clause.has("(give|hand) (?P<who>WHO|PRON) (?P<it>WHO)|(give|hand) (?P<thing>WHO) to (?P<to>WHO|PRON)")
    if not action and not gift and not clause.free("MOOD"):
        return []
    if clause.has("not|no|less|stop|too"):
        raise Unclear("What should they do or feel instead?")
    mood = clause.only("MOOD")
    clause.allow("<expression>|pose|action|posture")
    named = found.groups["who"] if found and action else None
    text = spelt(action[:-1] if action and action[-1].word == "and" else action)
    if gift:
        action, named = gift.groups["it"] or gift.groups["thing"], gift.groups["who"] or gift.groups["to"]
        text = f"holding {spelt(action)}"
    for token in action:
        token.used = True
    panels = clause.panels(points_back=True, onward=True)
    actors = clause.who(named)
    acts = [
        Act(who=who, action=text or None, mood=cast(Mood, mood.value) if mood else None, panels=panels)
        for who in actors
    ]
    return [*_entrance(clause, actors, panels), *acts]
