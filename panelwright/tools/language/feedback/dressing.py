"""Reads changes to what someone wears or looks like."""

from typing import cast

from panelwright.changes import Change, Dress
from panelwright.tools.language import lexicon
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.english import table, words
from panelwright.tools.language.feedback.request import Unclear, Unread
from panelwright.tools.language.feedback.subjects import meant_by, nobody, which
from panelwright.tools.language.feedback.tokens import Token, Tokens, find, matches, merged, of_kind, spelt
from panelwright.tools.language.looks import is_person, read_trait
from panelwright.tools.language.words import first, stem
from panelwright.values import Part, Trait

_GARMENT = "(?P<how>{COLOUR|<pattern>|<hairstyle>|<size>} )(?P<it>WEAR( WEAR)?)"


def _trait(garment: Token, how: Tokens) -> Trait:
    colour = " ".join(token.value for token in of_kind(how, "COLOUR")[-1:])
    part = cast(Part, garment.value)
    noun = table("plain_names").get(garment.word, garment.text.lower())
    if part in ("skin", "coat", "hair") and not colour:
        colour = next((t.word for t in how if t.word in (*lexicon.SKIN_TONES, "darker", "lighter")), "")
        colour = {"darker": "dark", "lighter": "light"}.get(colour, colour)
        colour = (
            {"dark": "black", "fair": "blonde", "light": "blonde"}.get(colour, colour) if part == "hair" else colour
        )
    cut = spelt(
        [
            t
            for t in how
            if t.kind != "COLOUR" and not find("dark|light|darker|lighter|fair|nice|lovely|cute|little", [t])
        ]
    ).lower()
    if part == "hair":
        known = read_trait(f"{table('plain_names').get(cut, cut)} {noun} hair")
        return Trait(part=part, item=(known and known.item) or cut or noun.removesuffix("hair"), colour=colour)
    if part in ("skin", "coat") or noun in ("top", "outfit", "clothes"):
        return Trait(part=part, colour=colour, item=f"{cut} {noun}" if cut and part == "top" else "")
    item = noun if " " in noun else first(noun, lexicon.WARDROBE.get(part, [])) or noun
    return Trait(part=part, item=f"{cut} {item}".strip(), colour=colour)


def _wearers(clause: Clause, garment: Token, how: Tokens, among: tuple[str, ...]) -> tuple[str, ...]:
    """Who has such a thing: the very item if anyone does, and in that colour if anyone does."""
    colours = {token.value for token in of_kind(how, "COLOUR")}
    worn = [(who, trait) for who in among for trait in clause.story.look(who).traits]
    same = [(who, trait) for who, trait in worn if stem(garment.word.split()[-1]) in map(stem, trait.item.split())]
    if not same and garment.value in ("hair", "skin"):
        return tuple(who for who in among if is_person(clause.story.look(who).noun))
    same = same or [(who, trait) for who, trait in worn if trait.part == garment.value != "other"]
    return tuple(dict.fromkeys([who for who, trait in same if trait.colour in colours] or [who for who, _ in same]))


def _owners(clause: Clause, garment: Token, how: Tokens) -> tuple[str, ...]:
    tokens, story = clause.tokens, clause.story
    place = tokens.index(garment) if garment in tokens else len(tokens)
    groups = [found for found in matches("(WHO|PRON)(?: ['s] [and] (WHO|PRON))*", tokens)]
    named = next((g.tokens for g in groups[::-1] if g.start < place), groups[0].tokens if groups else [])
    if of_kind(named, "PRON") and not of_kind(named, "WHO") and of_kind(tokens, "WHO"):
        named = [*named, *of_kind(tokens, "WHO")]
    is_new = bool(clause.has("<puts_on>|(a|an|some) {COLOUR|<pattern>|<size>} WEAR")) and not clause.has(
        "<takes_off>|<exchanges>"
    )
    if named or of_kind(clause.old, "WHO") or (clause.topic.who and (is_new or clause.topic.wear)):
        # Of two girls, "the girl's hat" is that of the one with a hat.
        named = named or of_kind(clause.old, "WHO") or clause.topic.who
        if len(named) == 1 and not is_new and (named[0].doubt or named[0].value in ("he", "she")):
            try:
                return clause.who(named)
            except Unclear:
                if (
                    len(wearers := _wearers(clause, garment, how, named[0].ids or meant_by(named[0].value, story, ())))
                    == 1
                ):
                    return wearers
        return clause.who(named)
    if stranger := find("(?<![^ ])(?!<plain> )[a-z]+(?= 's)|BEING", tokens):
        raise Unclear(nobody(spelt(stranger.tokens), story), spelt(stranger.tokens, raw=True))
    everyone = tuple(member.id for member in story.cast)
    wearers = (
        everyone
        if len(everyone) == 1
        else ()
        if is_new and not clause.old
        else _wearers(clause, garment, how, everyone)
    )
    if len(wearers) > 1 and (panels := clause.panels()):
        wearers = tuple(who for who in wearers if any(who in story.pages[n - 1].shows for n in panels))
    plural = garment.word.endswith("s") and garment.word not in words("pairs")
    if len(wearers) != 1 and not (wearers and plural):
        raise Unclear(f"Whose {garment.text}? {which(wearers or everyone, story)}")
    clause.guessed = True
    return wearers


def _unforeseen(clause: Clause) -> None:
    """Marks what is given or taken as a garment, though no list holds it."""
    thing = "(?P<it>(?!<plain> )[a-z]+( (?!<plain> )[a-z]+){0,2})(?= (?:<preposition>|and|starting|except|PANEL)|$)"
    lead = "[a|an|some|a pair of] {COLOUR|<size>|<pattern>} "
    found = clause.has(
        f"(give (WHO|PRON)( and WHO| PRON)?|wear|(WHO|PRON) (need|<modal> (have|get)|have)|want (WHO|PRON) (to have|with)) {lead}{thing}".replace(
            "<plain> )", "<plain>(?: |$))"
        )
    )
    if found and not find("<abstract>|<verb>$|shave", found.groups["it"]):
        place = clause.tokens.index(found.groups["it"][0])
        clause.tokens[place : place + len(found.groups["it"])] = [merged(found.groups["it"], "WEAR", "other")]
        return
    owned = {
        stem(w)
        for look in clause.story.looks.values()
        for t in look.traits
        if t.part == "other"
        for w in t.item.split()[-1:]
    }
    for token in clause.tokens:
        if not token.kind and stem(token.word) in owned:
            token.kind, token.value = "WEAR", "other"


def _garments(clause: Clause) -> list[tuple[Token, Tokens]]:
    """Each garment, with the words that stand before it."""
    garments = []
    for found in matches(_GARMENT, clause.tokens):
        *kinds, garment = found.groups["it"]
        how = found.groups["how"] + [Token(t.raw, t.text, t.word) for t in kinds if t.value != "hair"]
        if garment.word == "hair" and kinds:
            garment = kinds[0]
        # One unknown word between "a" and a garment says what sort it is.
        sort = find(
            "(a|an|some|need|wear|WHO|PRON|of|the|'s|in|with) (?P<sort>{COLOUR|<size>|<pattern>} (?!<not_a_sort>)([a-z]+ ){0,1}(?!<not_a_sort>)([a-z]+|BEING|LIGHT|MOOD)( 's)?|{COLOUR} BEING 's)$",
            clause.tokens[: found.start],
        )
        how = (
            sort.groups["sort"] if sort and (sort.tokens[0].word != "the" or not find("'s", sort.tokens)) else []
        ) + how
        if (
            sort
            and sort.tokens[0].word == "the"
            and not any(
                stem(sort.tokens[-1].word) in map(stem, t.item.split())
                for look in clause.story.looks.values()
                for t in look.traits
            )
        ):
            clause.guessed = True
            how = found.groups["how"]
        for token in found.tokens + how:
            token.used = True
        garments.append((garment, how))
    return garments


def read_dress(clause: Clause) -> list[Change]:
    if not clause.free("WEAR"):
        _unforeseen(clause)
    # In "her hair in a bun", the hair is the bun.
    if (
        (hair := clause.has("WEAR ... (in|into|as) [a] WEAR"))
        and hair.tokens[0].word == "hair"
        and hair.tokens[-1].value == "hair"
    ):
        clause.tokens.remove(hair.tokens[0])
        clause.allow("tie|tied|done|worn|pulled")
    # In "a ribbon in her hair" and "a hat on his head", the second noun only says where.
    if (
        (
            where := clause.has(
                "(in|on|over|around|round|to|from) (PRON|WHO 's|the) (?P<it>WEAR|head|neck|face|feet|back|shoulders|eyes|waist|hands)"
            )
        )
        and (part := where.groups["it"][0]).value in ("", "hair")
        and clause.free("WEAR") != [part]
    ):
        clause.allow("around|round|over")
        clause.tokens.remove(part)
    garments = _garments(clause) if clause.free("WEAR") else []
    wish = [
        t
        for found in matches("COLOUR|<pattern>|<hairstyle>|darker|lighter", clause.tokens)
        for t in found.tokens
        if not t.used
    ]
    removes = bool(clause.has("<takes_off>"))
    if (
        not garments
        and (wish or removes or clause.has("give ... one"))
        and (not of_kind(clause.tokens, "WHO") or clause.has("one"))
    ):
        earlier = of_kind(clause.old, "WEAR") or clause.topic.wear
        garments = [(garment, []) for garment in earlier if wish or not clause.has("(<remove>|take) PANEL")]
    if not garments:
        return _read_colour(clause)
    if len(of_kind(wish, "COLOUR")) > 1:
        raise Unclear(f"Which colour do you want, {wish[0].text} or {wish[-1].text}?")
    for token in wish:
        token.used = True
    exchange = (
        len(garments) == 2
        and clause.take("<exchanges>")
        and clause.has("WEAR ... (for|with|to|into|be|become|a|an) ... WEAR")
    )
    if wish:
        clause.allow("cut|trim|grow")
    removes = removes and not exchange and not wish and bool(clause.take("<takes_off>"))
    clause.allow("carry|grow|sport|sporting|outfit|accessory")
    panels = clause.some_panels(onward=not removes)
    changes: list[Change] = []
    replaced = garments.pop(0) if exchange else next(((old, []) for old in of_kind(clause.old, "WEAR")), None)
    for garment, how in garments:
        trait = _trait(
            garment, [token for token in how if not (of_kind(wish, "COLOUR") and token.kind == "COLOUR")] + wish
        )
        is_theirs = clause.has("('s|the|PRON) {<size>} WEAR") and not replaced
        is_theirs = is_theirs and (clause.has("only need") or not clause.has("<puts_on>|(a|an|some) ... WEAR"))
        if not removes and (not str(trait) or (is_theirs and not wish and not how)):
            raise Unread(f"What should change about the {garment.text}? Name a colour, or something else to wear.")
        for who in _owners(clause, *(replaced or (garment, how if wish or removes else []))):
            if replaced and replaced[0].value != garment.value:
                changes.append(Dress(who=who, trait=_trait(replaced[0], []), remove=True, panels=panels))
            look = clause.story.look(who)
            is_fur = garment.word == "coat" and is_theirs and not is_person(look.noun) and not look.trait("top")
            is_fur = is_fur or (trait.part in ("hair", "skin") and not trait.item and not is_person(look.noun))
            own = Trait(part="coat", colour=trait.colour) if is_fur else trait
            changes.append(Dress(who=who, trait=own, remove=removes, panels=panels))
    return changes


def _read_colour(clause: Clause) -> list[Change]:
    """A colour with no garment is the colour of an animal or a prop."""
    if clause.take("shave|shaven|clean shaven"):
        clause.take("clean")
        return [Dress(who=who, trait=Trait(part="beard", item="beard"), remove=True) for who in clause.who()]
    if hair := clause.take("(WHO|PRON) ... (?P<how>bald|blonde)$"):
        return [Dress(who=who, trait=Trait(part="hair", item=hair.groups["how"][0].word)) for who in clause.who()]
    named = of_kind(clause.tokens + clause.old, "WHO", "PRON") or (
        clause.topic.who if not clause.has("PANEL|SCENE") or clause.has("it") else []
    )
    if not named or clause.has("<takes_off>") or not (colour := clause.only("COLOUR")):
        return []
    changes: list[Change] = []
    for who in clause.who():
        look = clause.story.look(who)
        part: Part = "coat"
        if clause.take("wear|clothe|in COLOUR") and (is_person(look.noun) or look.trait("top")):
            part = "top"
        elif is_person(look.noun):
            if colour.value not in ("blonde", "brunette", "ginger", "auburn"):
                raise Unclear(
                    f"What of {clause.story.members[who].name}'s should be {colour.text}: clothes, hair or something else?"
                )
            part = "hair"
        changes.append(
            Dress(who=who, trait=Trait(part=part, colour=colour.value), panels=clause.some_panels(onward=True))
        )
    return changes
