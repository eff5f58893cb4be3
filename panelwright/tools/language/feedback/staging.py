"""Reads changes to the light, the place, the style and the camera."""

from typing import cast

from panelwright import limits
from panelwright.changes import Change, Choose, Redo, Relight, Relocate, Restyle
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.numbers import numbers_of
from panelwright.tools.language.feedback.request import Unclear
from panelwright.tools.language.feedback.tokens import Found, find, of_kind, spelt, use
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
    panels = () if scenes else clause.some_panels(points_back=bool(clause.has("it")))
    clause.is_strict = not scenes and not panels
    return [Relight(light=cast(Light, light.value), scenes=scenes, panels=panels)]


def _placing(clause: Clause) -> Found | None:
    sure = clause.has("(?P<lead><relocates>) <a_place>")
    found = sure or clause.has("(?P<lead><might_relocate>) <a_place>")
    if not found and of_kind(clause.old, "SCENE"):
        found = clause.has("(?P<lead>^{<plain>|PRON} )<a_place>")
    if not found or find("<no_place>", where := found.groups["place"]):
        return None
    if find("<place>|SCENE", where):
        return found
    # A word that no list holds is a place if something is set in it, or if it stands for a scene's place.
    lead = found.groups["lead"]
    is_set_in = find("(PANEL|SCENE) ... (in|on|at|inside)$", lead) and not find("mood|way|hurry|circle|row", where)
    stands_for = find("change SCENE", lead) or any(
        token.value == "described" for token in of_kind(lead + clause.old, "SCENE")
    )
    is_plain = sure or (is_set_in and not clause.has("<redo>")) or (stands_for and find("^(a|an)", where))
    return found if is_plain and find("^<article>", where) else None


def read_place(clause: Clause) -> list[Change]:
    if not (found := _placing(clause)):
        return []
    where = found.groups["place"]
    use(where + of_kind(found.groups["lead"], "", "PRON"))
    text = spelt(where)
    for token in of_kind(where, "SCENE"):
        token.value = "place"
        text = clause.story.scenes[numbers_of(token)[0] - 1] if where == [token] else text
    scenes = clause.scenes()
    panels = () if scenes else clause.panels(points_back=True)
    everywhere = len(clause.story.scenes) == 1 or (
        clause.has("story|everything|set it|it ... happen") and not clause.old
    )
    if not (scenes or panels or everywhere):
        raise Unclear(f"Which scene should be set there? They are: {'; '.join(clause.story.scenes)}.")
    return [Relocate(place=text, scenes=scenes, panels=() if panels == clause.story.numbers else panels)]


def _styling(clause: Clause) -> Found | None:
    found = clause.has("(style of|manner of|look ... make (of|from|out of)) (?P<style>\\S+( <style_word>)*)")
    found = found or clause.has("(?P<style>{<style_word>|style} STYLE( [and|on|with] <style_word>)*( style| look)?)")
    if found or clause.has("WHO|PRON|WEAR"):
        return found
    for source in ("<a_style> style", "<restyles> [<article>] <a_style>", "<a_style> (for|as) the [art] style"):
        if found := clause.has(source):
            return None if find("<vague>|(LIGHT|BEING|<place>)$", found.groups["style"]) else found
    return None


def read_style(clause: Clause) -> list[Change]:
    if not (found := _styling(clause)):
        return []
    first = found.groups["style"][0]
    if first.word == "black and white" and (clause.has("WHO|PRON|WEAR") or clause.topic.wear):
        first.kind, first.value = "COLOUR", first.word
        return []
    if clause.has("not|no|less|<remove> the"):
        raise Unclear("Which style do you want instead?")
    if clause.is_local or clause.has("WHO"):
        raise Unclear("A style applies to the whole story. Should every panel be drawn that way?")
    use(found.tokens)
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
        and clause.has("<chooses> PANEL|PANEL is [the] <chooses>|^PANEL (for|in|on) PANEL$")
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
    if clause.free("SHOT", "ANGLE") and clause.has("(not|no|less|too|<remove>(?! the camera| to)) ... (SHOT|ANGLE)"):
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
