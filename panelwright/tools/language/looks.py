"""Between a character's look and the words for it."""

import re

from panelwright.tools.language import lexicon
from panelwright.tools.language.words import WORD, content, first, hits, lookup
from panelwright.values import Look, Part, Trait

_JOINS = re.compile(r"[,;.]|\b(?:with|and|wearing|wears|dressed|in|has|holding|carrying)\b", re.IGNORECASE)
_HAVING = re.compile(r"\b(?:with|wearing|wears|in|has)\b", re.IGNORECASE)
_ADJECTIVES = content(" ".join(lexicon.COLOURS + lexicon.SKIN_TONES + lexicon.HAIRSTYLES)) - content(
    "pigtails ponytail bun braids afro"
)
_ORDER: tuple[Part, ...] = ("hair", "beard", "skin", "top", "bottom", "hat", "cape", "scarf", "glasses", "other")


def person_kind(text: str) -> str | None:
    return lookup(text, lexicon.PEOPLE)


def is_person(noun: str) -> bool:
    return bool(person_kind(noun) or first(noun, lexicon.ANY_CHILD + lexicon.ANY_ADULT)) and not first(
        noun, lexicon.ANIMALS
    )


def height(noun: str) -> float:
    """Beside a grown-up. Small animals are drawn larger than life, so that their faces can be read."""
    if first(noun, lexicon.SMALL_ANIMALS):
        return 0.72
    if first(noun, lexicon.LARGE_ANIMALS):
        return 1.08
    if noun == "baby":
        return 0.62
    if person_kind(noun) in ("girl", "boy") or first(noun, lexicon.ANY_CHILD):
        return 0.88
    return 1 if is_person(noun) else 0.82


def read_trait(phrase: str) -> Trait | None:
    """A phrase such as "a red striped dress", if it names something worn or grown."""
    part = lookup(phrase, lexicon.WARDROBE)
    if part is None:
        return None
    colour = first(phrase, lexicon.COLOURS + (lexicon.SKIN_TONES if part == "skin" else [])) or ""
    item = first(phrase, lexicon.WARDROBE[part]) or ""
    if part == "hair":
        colour = colour or ("black" if first(phrase, ["dark"]) else "")
        styles = [hit.phrase for hit in hits(phrase, lexicon.HAIRSTYLES)]
        item = styles[-1] if styles else ""
    elif part in ("skin", "coat") or item in ("top", "outfit", "clothes"):
        item = ""
    elif first(phrase, ["striped"]):
        item = f"striped {item}"
    return Trait(part=part, item=item, colour=colour)


def trait_from(words: str) -> Trait:
    """Any words as a trait: "purple dress", a bare colour for fur or paint, or something unforeseen."""
    colour = first(words, lexicon.COLOURS)
    if colour and content(words) == content(colour):
        return Trait(part="coat", colour=colour)
    return read_trait(words) or Trait(part="other", item=re.sub(r"^(an?|the) ", "", " ".join(words.lower().split())))


def opening(description: str) -> str:
    """The "a fat cat" of "a fat cat with a hat"."""
    return re.split(r"\b(?:of|that|who|called|named)\b|,(?= an? )", _HAVING.split(description)[0])[0]


def head_noun(description: str) -> str:
    beings = hits(opening(description), lexicon.BEINGS)
    words = WORD.findall(opening(description)) or [description]
    whole = [hit.phrase for hit in beings if hit.start + len(hit.phrase.split()) == len(words)]
    return whole[0] if whole else words[-1].lower()


def _phrases(category: str, description: str) -> list[str]:
    """The words up to the noun, and then one phrase for each thing that the character has."""
    opening, *rest = _HAVING.split(description, maxsplit=1)
    phrases = _JOINS.split(opening)
    noun = next((i for i, phrase in enumerate(phrases) if first(phrase, [category, *lexicon.BEINGS])), 0)
    phrases = [" ".join(phrases[: noun + 1]), *phrases[noun + 1 :]]
    carried = ""
    for phrase in _JOINS.split("".join(rest)):
        # In "a red and white shirt" and "long, dark hair", a lone adjective belongs to what follows.
        if content(phrase) <= _ADJECTIVES:
            carried += f"{phrase} "
        else:
            phrases.append(carried + phrase)
            carried = ""
    return phrases


def read_look(category: str, description: str) -> Look:
    """What a description says outright."""
    opening, *details = _phrases(category, description)
    noun = category.lower()
    if is_person(noun):
        kinds = list(filter(None, [person_kind(opening), person_kind(noun)]))
        noun = next((kind for kind in kinds if kind.startswith("grand")), kinds[0]) if kinds else noun
    look = Look(noun=noun)
    if not is_person(noun) and not read_trait(opening) and (colour := first(opening, lexicon.COLOURS)):
        look = look.wearing(Trait(part="coat", colour=colour))
    for index, phrase in enumerate([opening, *details]):
        if trait := read_trait(phrase):
            look = look.wearing(trait) if str(trait) else look
        elif index and content(phrase):
            look = look.wearing(Trait(part="other", item=re.sub(r"^(an?|the) ", "", " ".join(phrase.lower().split()))))
    return look


def in_words(trait: Trait) -> str:
    if trait.part == "skin":
        return f"{trait.colour} skin"
    if trait.part == "hair" and trait.item not in lexicon.WARDROBE["hair"]:
        return " ".join(filter(None, [trait.item, trait.colour, "hair"]))
    plural = trait.item.endswith("s") and not trait.item.endswith("dress")
    return str(trait) if plural else f"a {trait}"


def describe(look: Look, mark: str) -> str:
    """The look as a prompt, with the concept's mark before the noun."""
    traits = sorted((t for t in look.traits if t.part != "coat"), key=lambda trait: _ORDER.index(trait.part))
    seated = [trait for trait in traits if trait.item == "wheelchair"]
    traits, bald = [t for t in traits if t not in seated], [trait for trait in traits if trait.item == "bald"]
    has = [in_words(t) for t in traits if t.part in ("hair", "beard", "skin", "other") and t not in bald]
    wears = [in_words(t) for t in traits if t.part not in ("hair", "beard", "skin", "other")]
    coat = look.trait("coat")
    text = " ".join(filter(None, ["a", mark, "bald" if bald else "", coat.colour if coat else "", look.noun]))
    text += (" with " + " and ".join(has) if has else "") + (" wearing " + " and ".join(wears) if wears else "")
    return re.sub(r"\ba (?=[aeio])", "an ", text) + " in a wheelchair" * bool(seated)
