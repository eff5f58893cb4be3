"""Finds the garments that a clause speaks of, and the traits that they come to."""

from typing import NamedTuple, cast

from panelwright.tools.language import lexicon
from panelwright.tools.language.feedback.clause import Clause
from panelwright.tools.language.feedback.english import table
from panelwright.tools.language.feedback.tokens import Token, Tokens, find, matches, merged, of_kind, spelt, use
from panelwright.tools.language.looks import read_trait
from panelwright.tools.language.words import first, stem
from panelwright.values import Part, Trait

_TONES = {tone: tone for tone in lexicon.SKIN_TONES} | {"darker": "dark", "lighter": "light"}
_HAIR_TONES = {"dark": "black", "fair": "blonde", "light": "blonde"}


class Garment(NamedTuple):
    """Anything worn or grown."""

    noun: Token
    how: tuple[Token, ...] = ()
    """The words that describe it."""

    def made(self, wish: Tokens) -> "Garment":
        """As in "make her red dress blue", where the wished colour takes the place of the present one."""
        kept = [token for token in self.how if token.kind != "COLOUR" or not of_kind(wish, "COLOUR")]
        return Garment(self.noun, (*kept, *wish))

    def trait(self) -> Trait:
        part, names = cast(Part, self.noun.value), table("plain_names")
        noun = names.get(self.noun.word, self.noun.text.lower())
        colour = next((token.value for token in of_kind(self.how, "COLOUR")[::-1]), "")
        if part in ("skin", "coat", "hair"):
            colour = colour or next((_TONES[token.word] for token in self.how if token.word in _TONES), "")
        cut = spelt([t for t in self.how if t.word not in _TONES and not find("COLOUR|<flattery>", [t])]).lower()
        if part == "hair":
            known = read_trait(f"{names.get(cut, cut)} {noun} hair")
            item = (known and known.item) or cut or noun.removesuffix("hair")
            return Trait(part=part, item=item, colour=_HAIR_TONES.get(colour, colour))
        if part in ("skin", "coat") or noun in ("top", "outfit", "clothes"):
            return Trait(part=part, colour=colour, item=f"{cut} {noun}" if cut and part == "top" else "")
        item = noun if " " in noun else first(noun, lexicon.WARDROBE.get(part, [])) or noun
        return Trait(part=part, item=f"{cut} {item}".strip(), colour=colour)


def _traits(clause: Clause) -> list[Trait]:
    return [trait for look in clause.story.looks.values() for trait in look.traits if trait.item]


def _mark_unforeseen(clause: Clause) -> None:
    """Marks what someone is given, or already has, as a garment, though no list holds it."""
    found = clause.has("<is_given>") or clause.has("<is_put_on>") or clause.has("<is_recoloured>")
    if found and not find("<abstract>|<verb>$|shave", thing := found.groups["it"]):
        place = clause.tokens.index(thing[0])
        clause.tokens[place : place + len(thing)] = [merged(thing, "WEAR", "other")]
        return
    owned = {stem(trait.item.split()[-1]) for trait in _traits(clause) if trait.part == "other"}
    for token in of_kind(clause.tokens, ""):
        if stem(token.word) in owned:
            token.kind, token.value = "WEAR", "other"


def _drop_places(clause: Clause) -> None:
    """In "her hair in a bun" and "a ribbon in her hair", the hair only says where."""
    hair = clause.has("WEAR ... (in|into|as) [a] WEAR")
    if hair and hair.tokens[0].word == "hair" and hair.tokens[-1].value == "hair":
        clause.tokens.remove(hair.tokens[0])
    part = where.tokens[-1] if (where := clause.has("<on_the_body>")) else None
    if part and (part.value in ("", "hair") or part.word in ("costume", "outfit")) and clause.free("WEAR") != [part]:
        clause.tokens.remove(part)


def _sort(clause: Clause, before: Tokens) -> Tokens:
    """The unknown words that say what sort of garment follows, such as "sailor's"."""
    if not (found := find("<sort_of_garment>", before)):
        return []
    known = {stem(word) for trait in _traits(clause) for word in trait.item.split()}
    # After "the", a word that no look holds may be a stranger whose garment it is.
    if found.tokens[0].word == "the" and stem(found.tokens[-1].word) not in known:
        clause.is_strict = True
        return []
    return found.groups["sort"]


def garments(clause: Clause) -> list[Garment]:
    if not clause.free("WEAR"):
        _mark_unforeseen(clause)
    if not clause.free("WEAR"):
        return []
    _drop_places(clause)
    own = []
    for found in matches("(?P<how>{COLOUR|<pattern>|<hairstyle>|<size>} )(?P<it>WEAR( WEAR)?)", clause.tokens):
        *kinds, noun = found.groups["it"]
        how = _sort(clause, clause.tokens[: found.start]) + found.groups["how"]
        use(found.tokens + how)
        how += [token for token in kinds if token.value != "hair"]
        own.append(Garment(kinds[0] if kinds and noun.word == "hair" else noun, tuple(how)))
    return own
