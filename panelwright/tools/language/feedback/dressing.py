"""Reads changes to what someone wears or looks like."""

from panelwright.changes import Change, Dress
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.english import words
from panelwright.tools.language.feedback.garments import Garment, garments
from panelwright.tools.language.feedback.request import Unclear, Understand, Unread
from panelwright.tools.language.feedback.subjects import meant_by, nobody, which
from panelwright.tools.language.feedback.tokens import Tokens, find, matches, of_kind, spelt, use
from panelwright.tools.language.looks import is_person
from panelwright.tools.language.words import stem
from panelwright.values import Look, Part, Trait


def _wearers(garment: Garment, among: tuple[str, ...], story: Understand) -> tuple[str, ...]:
    """Who has such a thing: the very item if anyone does, and in that colour if anyone does."""
    worn = [(who, trait) for who in among for trait in story.look(who).traits]
    same = [(who, trait) for who, trait in worn if stem(garment.noun.word.split()[-1]) in map(stem, trait.item.split())]
    if garment.noun.value in ("hair", "skin") and (not same or garment.noun.word == "hair"):
        return tuple(who for who in among if is_person(story.look(who).noun))
    same = same or [(who, trait) for who, trait in worn if trait.part == garment.noun.value != "other"]
    colours = {token.value for token in of_kind(garment.how, "COLOUR")}
    return tuple(dict.fromkeys([who for who, trait in same if trait.colour in colours] or [who for who, _ in same]))


def _named_beside(clause: Clause, garment: Garment) -> Tokens:
    """Those named last before the garment, or else first after it."""
    place = clause.tokens.index(garment.noun) if garment.noun in clause.tokens else len(clause.tokens)
    groups = list(matches("(WHO|PRON)(?: ['s] [and] (WHO|PRON))*", clause.tokens))
    named = next((group.tokens for group in groups[::-1] if group.start < place), groups[0].tokens if groups else [])
    others = [token for token in of_kind(clause.tokens, "WHO") if not clause.story.is_prop(token.ids[0])]
    return named if of_kind(named, "WHO") else named + others


def _owners(clause: Clause, garment: Garment) -> tuple[str, ...]:
    story = clause.story
    is_new = clause.has("<puts_on>|<a_garment>") and not clause.has("<takes_off>|<exchanges>")
    named = _named_beside(clause, garment) or of_kind(clause.old, "WHO")
    if named := named or (clause.topic.who if is_new or clause.topic.wear else []):
        try:
            return clause.who(named)
        except Unclear:
            # Of two girls, "the girl's hat" is that of the one with a hat.
            wearers = _wearers(garment, named[0].ids or meant_by(named[0].value, story, ()), story)
            if is_new or len(named) > 1 or len(wearers) != 1 or len(named[0].ids) == 1:
                raise
            return wearers
    if stranger := find("(?!<plain>)[a-z]+(?= 's)|BEING", [token for token in clause.tokens if not token.used]):
        raise Unclear(nobody(spelt(stranger.tokens), story), spelt(stranger.tokens, raw=True))
    wearers = everyone = tuple(member.id for member in story.cast)
    if len(everyone) > 1:
        wearers = () if is_new and not clause.old else _wearers(garment, everyone, story)
    if len(wearers) > 1 and (panels := clause.panels()):
        wearers = story.shown(wearers, panels)
    is_plural = garment.noun.word.endswith("s") and garment.noun.word not in words("pairs")
    if not wearers or (len(wearers) > 1 and not is_plural):
        raise Unclear(f"Whose {garment.noun.text}? {which(wearers or everyone, story)}")
    clause.is_strict = True
    return wearers


def _suited(trait: Trait, look: Look, *, is_theirs: bool) -> Trait:
    """An animal's hair, and its "coat" if it wears none, are its own colour."""
    is_coat = trait.item == "coat" and is_theirs and not look.trait("top")
    is_fur = is_coat or (trait.part in ("hair", "skin") and not trait.item and not look.trait(trait.part))
    return Trait(part="coat", colour=trait.colour) if is_fur and not is_person(look.noun) else trait


def _spoken_of(clause: Clause, wish: Tokens) -> list[Garment]:
    """What "it" or "one" stands for."""
    removes = clause.has("<takes_off>") and not clause.has("(<remove>|take) PANEL")
    if (wish or removes or clause.has("give ... one")) and (clause.has("one") or not clause.has("WHO")):
        return [Garment(noun) for noun in of_kind(clause.old, "WEAR") or clause.topic.wear]
    return []


def read_dress(clause: Clause) -> list[Change]:
    own = garments(clause)
    wish = [t for found in matches("<quality>", clause.tokens) for t in found.tokens if not t.used]
    if not (own := own or _spoken_of(clause, wish)):
        return _read_body(clause)
    if find("dark|fair|darker|lighter", wish) and not any(garment.noun.value in ("hair", "skin") for garment in own):
        raise Unclear(f"Which colour should the {own[0].noun.text} be?")
    if len(colours := of_kind(wish, "COLOUR")) > 1:
        raise Unclear(f"Which colour do you want, {colours[0].text} or {colours[-1].text}?")
    use(wish)
    replaced = next((Garment(noun) for noun in of_kind(clause.old, "WEAR")), None)
    if exchange := len(own) == 2 and clause.take("<exchanges>") and clause.has("<one_for_another>"):
        replaced = own.pop(0)
    removes = not exchange and not wish and bool(clause.take("<takes_off>"))
    clause.allow("<dressing>|cut|trim" if wish else "<dressing>")
    panels = clause.some_panels(onward=not removes)
    is_theirs = bool(clause.has("('s|the|PRON) {<size>} WEAR")) and not replaced
    is_theirs = is_theirs and bool(clause.has("only need") or not clause.has("(<puts_on>|a|an|some) ... WEAR"))
    changes: list[Change] = []
    for garment in own:
        trait = garment.made(wish).trait()
        if not removes and (not str(trait) or (is_theirs and not wish and not garment.how)):
            raise Unread(f"What should change about the {garment.noun.text}? Name a colour, or something else to wear.")
        for who in _owners(clause, replaced or (garment if wish or removes else Garment(garment.noun))):
            if replaced and replaced.noun.value != garment.noun.value:
                changes.append(Dress(who=who, trait=Garment(replaced.noun).trait(), remove=True, panels=panels))
            suited = _suited(trait, clause.story.look(who), is_theirs=is_theirs)
            changes.append(Dress(who=who, trait=suited, remove=removes, panels=panels))
    return changes


def _read_body(clause: Clause) -> list[Change]:
    """With no garment named, a colour is that of an animal or a prop."""
    if clause.take("[clean] (shave|shaven)"):
        beard = Trait(part="beard", item="beard")
        return [Dress(who=who, trait=beard, remove=True, panels=clause.some_panels()) for who in clause.who()]
    if not clause.has("not") and clause.take("bald"):
        return [
            Dress(who=who, trait=Trait(part="hair", item="bald"), panels=clause.some_panels()) for who in clause.who()
        ]
    points_back = clause.topic.who and (clause.has("it") or not clause.has("PANEL|SCENE"))
    if not (points_back or of_kind(clause.tokens + clause.old, "WHO", "PRON")) or clause.has("<takes_off>"):
        return []
    if not (colour := clause.only("COLOUR")):
        return []
    clause.allow("cover|paintwork|outside")
    changes: list[Change] = []
    for who in clause.who():
        look = clause.story.look(who)
        part: Part = "coat"
        if clause.take("wear|clothe|in COLOUR") and (is_person(look.noun) or look.trait("top")):
            part = "top"
        elif is_person(look.noun):
            if colour.value not in ("blonde", "brunette", "ginger", "auburn"):
                raise Unclear(f"What should be {colour.text}: {clause.story.members[who].name}'s clothes, or the hair?")
            part = "hair"
        trait = Trait(part=part, colour=colour.value)
        changes.append(Dress(who=who, trait=trait, panels=clause.some_panels(onward=True)))
    return changes
