"""Reads changes to the light, the place, the style and the camera."""

from typing import cast

from panelwright import limits
from panelwright.changes import Change, Choose, Redo, Relight, Relocate, Restyle
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.request import Unclear
from panelwright.tools.language.feedback.tokens import find, of_kind, spelt
from panelwright.values import Angle, Light, Shot


def read_light(clause: Clause) -> list[Change]:
    lights = clause.free("LIGHT")
    if not lights:
        return []
    if clause.has("(<remove>|no|not|stop|without|less) ... LIGHT|LIGHT ... (stop|out of|away)"):
        if {token.value for token in lights} != {"rain"} or clause.has("less"):
            raise Unclear("What should the light be instead: day, sunset, night or rain?")
        clause.take("<remove>|no|not|stop|without|out|away")
        lights[0].value = "day"
    # "A rainy day" is rain, and "a clear night" is night.
    for token in lights:
        token.used = token.value == "day" and any(other.value != "day" for other in lights)
    light = clause.only("LIGHT")
    assert light
    clause.allow("<lighting>")
    scenes = clause.scenes()
    panels = () if scenes else clause.panels(points_back=bool(clause.has("it")))
    clause.guessed = not scenes and not panels
    return [
        Relight(light=cast(Light, light.value), scenes=scenes, panels=() if panels == clause.story.numbers else panels)
    ]


def read_place(clause: Clause) -> list[Change]:
    place = "(?P<place>(?:(?!<scope>(?: |$))\\S+ )*?(?!PANEL)\\S+)(?= (?:<scope>|instead|(?:at|in|during) [the] LIGHT)(?: |$)|$)"
    sure = clause.has(f"(?P<lead><relocates>) {place}")
    found = sure or clause.has(f"(?P<lead><might_relocate>) {place}")
    if not found and of_kind(clause.old, "SCENE"):
        found = clause.has(f"(?P<lead>^{{<plain>|PRON}} ){place}")
    if not found:
        return []
    where = found.groups["place"]
    if of_kind(where, "SHOT", "ANGLE", "STYLE", "SIDE", "QUOTE", "TAKES", "TAKE") or of_kind(
        where[-1:], "LIGHT", "WEAR", "COLOUR", "WHO", "MOOD", "NUM", "NTH"
    ):
        return []
    if find("^LIGHT (<preposition>|and|outside)", where):
        return []
    if (
        find("^[<article>] (<vague>|<abstract>|end|start|beginning|front|back|middle|position|place)", where)
        or (of_kind(found.groups["lead"], "WHO")
        and not find("SCENE|PANEL", clause.tokens))
    ):
        return []
    is_place = find("<place>|SCENE", where)
    sure = sure or (
        of_kind(found.groups["lead"], "PANEL", "SCENE")
        and find("(in|on|at|inside)$", found.groups["lead"])
        and not clause.has("<redo>")
        and not find("mood|way|hurry|circle|row|frame", where)
    )
    sure = (
        sure
        or ((of_kind(found.groups["lead"], "SCENE") or of_kind(clause.old, "SCENE"))
        and find("^(a|an)", where)
        and of_kind([*found.groups["lead"], *clause.old], "SCENE")[0].value == "described")
    )
    if not is_place and (not sure or not find("^<article>", where)):
        return []
    for token in [*where, *(token for token in found.groups["lead"] if token.kind in ("", "PRON"))]:
        token.used = True
    text = spelt(where)
    for token in of_kind(where, "SCENE"):
        token.value = "place"
        text = clause.story.scenes[token.numbers[0] - 1] if where == [token] and not token.doubt else text
    scenes = clause.scenes()
    panels = () if scenes else clause.panels(points_back=True)
    if (
        not scenes
        and not panels
        and len(clause.story.scenes) > 1
        and not (clause.has("story|everything|set it|it ... happen") and not clause.old)
    ):
        raise Unclear(f"Which scene should be set there? They are: {'; '.join(clause.story.scenes)}.")
    return [Relocate(place=text, scenes=scenes, panels=() if panels == clause.story.numbers else panels)]


def read_style(clause: Clause) -> list[Change]:
    word = "(?:(?!<plain>(?: |$))[a-z0-9]+|STYLE|COLOUR|LIGHT|BEING)"
    found = clause.has(f"style of (?P<style>\\S+( {word})*)") or clause.has(
        f"(?P<style>{{{word}|style}} STYLE( [and] {word})*( style| look)?)"
    )
    subject = clause.has("WHO|PRON|WEAR")
    if not found and not subject:
        found = clause.has(f"(?P<style>{word}( {word})* style)") or clause.has(
            f"(style (to|<modal> be [more] [like]|be)|restyle ... (as|in|to|like)|(it|everything|PANEL|art|panel) [<modal>|to] look [more] like|(?:redo|draw) (it|everything|PANEL) (as|like)) [<article>] (?P<style>{word}( {word})*)"
        )
        found = (
            found
            or clause.has(
                f"(?P<style>{word}( {word})*) (for|as) the [art] style|^[art] style (?P<named>.+)".split("|^")[0]
            )
            or clause.has(f"^[new] [art] style (?P<style>{word}( {word})*)")
        )
        if found and (
            of_kind(found.groups["style"][-1:], "LIGHT", "BEING") or find("<vague>|<place>$", found.groups["style"])
        ):
            return []
    if not found:
        return []
    if (first := found.groups["style"][0]).word == "black and white" and (subject or clause.topic.wear):
        first.kind, first.value = "COLOUR", first.word
        return []
    if clause.has("not|no|less|<remove> the"):
        raise Unclear("Which style do you want instead?")
    if any(token.value != "all" for token in of_kind(clause.tokens, "PANEL", "SCENE")) or clause.has("WHO"):
        raise Unclear("A style applies to the whole story. Should every panel be drawn that way?")
    for token in [*found.tokens, *of_kind(clause.tokens, "PANEL")]:
        token.used = True
    clause.take("<redo>")
    return [Restyle(style=spelt(found.groups["style"]))]


def read_choice(clause: Clause) -> list[Change]:
    offered = [number for number, page in enumerate(clause.story.pages, 1) if page.takes]
    bare = [token for token in clause.free("PANEL") if token.value == "bare" and len(token.numbers) == 1]
    others = len(clause.free("PANEL")) > 1 or clause.topic.scope
    if (
        not clause.free("TAKE")
        and bare
        and (offered or others)
        and clause.has("<chooses> PANEL|PANEL is [the] <chooses>")
        and not clause.has("<as_is>|WHO|WEAR|out")
    ):
        bare[0].kind = "TAKE"
    if not (takes := clause.free("TAKE")):
        return []
    if len(takes) > 1 or clause.has("not|no|<remove>|<redo>|<bad>"):
        raise Unclear("Which take do you want?")
    takes[0].used = True
    clause.take("<chooses>")
    panels = clause.panels(points_back=True) or tuple(offered)
    if len(panels) != 1:
        raise Unclear("Which panel is that take of?")
    count, take = clause.story.pages[panels[0] - 1].takes, takes[0].numbers[0]
    take = take if take >= 0 else count + 1 + take
    if take < 1 or (count and take > count):
        raise Unclear(f"Panel {panels[0]} has {count or 'no'} takes. Which do you mean?", takes[0].raw)
    return [Choose(panel=panels[0], take=take)]


def read_camera(clause: Clause) -> list[Change]:
    if clause.free("SHOT", "ANGLE") and clause.has("(not|no|less|too|<remove>) ... (SHOT|ANGLE)"):
        raise Unclear("Which shot do you want instead: wide, medium or close-up?")
    shot, angle, takes = clause.only("SHOT"), clause.only("ANGLE"), clause.only("TAKES")
    options = clause.take("<options>")
    if not (clause.take("<redo>") or shot or angle or takes or options):
        return []
    if shot or angle:
        clause.allow("<camera>")
        clause.take("(on|of|at|to|onto|see|show) (?P<who>WHO|PRON)( and WHO)? ['s] [face|faces|expression|eyes]")
    count = takes.numbers[0] if takes else 3 if options else 1
    if not 1 <= count <= limits.TAKES:
        raise Unclear(f"How many takes? There can be up to {limits.TAKES}.", takes.raw if takes else "")
    if clause.has("everything") and not clause.has("PANEL|SCENE"):
        panels = clause.story.numbers
    else:
        panels = clause.named_panels("draw again")
    return [
        Redo(
            panels=panels,
            shot=cast(Shot, shot.value) if shot else None,
            angle=cast(Angle, angle.value) if angle else None,
            takes=count,
        )
    ]
