"""The least change to the user's own words that keeps them true."""

import re
from collections.abc import Sequence

from panelwright.tools.language import lexicon, looks
from panelwright.values import Look, Trait


def with_article(words: str) -> str:
    return f"{'an' if re.match('(?i)[aeio]|u(?!ni)', words) else 'a'} {words}"


def _cased(new: str, old: str) -> str:
    return new.upper() if old.isupper() and len(old) > 1 else new[0].upper() + new[1:] if old[0].isupper() else new


def renoun(text: str, old: str, new: str, keep: Sequence[str] = ()) -> str:
    """ "A hamster" becomes "An owl". The names to `keep` stay whole, though they hold the word."""

    def swap(match: re.Match[str]) -> str:
        if not match["noun"]:
            return match[0]
        article = f"{_cased(with_article(new).split()[0], match['article'])} " if match["article"] else ""
        return article + _cased(new, match["noun"])

    names = "".join(f"{re.escape(name)}|" for name in keep if old.lower() in name.lower() and name[0].isupper())
    return re.sub(rf"{names}(?i:\b(?:(?P<article>an?) )?(?P<noun>{re.escape(old)})\b)", swap, text)


def renamed(text: str, old: str, new: str) -> str:
    return re.sub(rf"(?<!\w)(?:{re.escape(old)}|{re.escape(old.upper())})(?!\w)", lambda _: new, text)


def redressed(description: str, look: Look, trait: Trait, remove: bool) -> str:
    """The description with its words for that part taken out, and the look's own put at the end."""
    colours = "|".join(map(re.escape, lexicon.COLOURS))
    if trait.part == "coat":
        plain = re.sub(
            rf"(?i)\b(?:{colours}) (?=(?:\w+ )?(?:{re.escape(look.noun)}|fur|feathers|scales)\b)", "", description
        )
        return renoun(plain or with_article(look.noun), look.noun, f"{trait.colour} {look.noun}".strip())
    items = "|".join(map(re.escape, lexicon.WARDROBE.get(trait.part, [trait.item])))
    # From the word that brings the thing in, such as "with" or "and", to its name.
    lead, adjectives = r",? (?:and|with|wearing|in) |, ", r"(?:(?!with |wearing |and |in )[\w-]+,? ){0,4}"
    phrase = rf"(?i)(?P<lead>{lead}){adjectives}(?:{items})\b(?P<next>,? and |, (?!with |wearing ))?"
    rest = re.sub(phrase, lambda match: match["lead"] if match["next"] else "", description).rstrip(". ")
    worn = None if remove else trait if trait.part == "other" else look.trait(trait.part)
    said = re.sub(r"^an? \w+ (with|wearing) ", "", looks.describe(Look(noun="one", traits=(worn,) if worn else ()), ""))
    said = "a bald head" if worn and worn.item == "bald" else said
    joint = " and" if re.search(r" (with|wearing|in) ", rest) else " with"
    return f"{rest or with_article(look.noun)}{joint} {said}" if worn else rest
