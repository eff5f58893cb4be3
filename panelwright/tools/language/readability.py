"""How old a child must be to read an English text, by the Flesch-Kincaid grade, and for how old a child it is meant."""

import re
from collections.abc import Iterable, Sequence

from panelwright.tools.language.sentences import sentences
from panelwright.tools.language.words import first, listed

YOUNGEST = 6
"""The formula says nothing below the first grade."""
ADULT = 18
_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)*")
_SILENT = re.compile(r"(?<=[^aeiouy])(?<![^aeiouyl]l)e$|(?<=[^aeiouytd])ed$|(?<=[^aeiouyszxcgh])(?<![^aeiouyl]l)es$")
_NUMBERS = listed(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
_NUMBER = rf"\b(\d{{1,2}}|{'|'.join(_NUMBERS)})\b"
_AGE = re.compile(rf"{_NUMBER}[ -]years?[ -]olds?|\bage[ds]?:? (?:\w+ ?(?:-|\u2013|to|and) ?)?{_NUMBER}")
_CHILDREN = listed("picture_book child kid toddler preschool preschooler kindergarten nursery bedtime early_reader")
_GROWN = listed("adult grown-up")


def syllables(word: str) -> int:
    """By its groups of vowels, less a silent ending."""
    return max(1, len(re.findall(r"[aeiouy]+", _SILENT.sub("", word.lower()))))


def reading_age(pages: Iterable[str], names: Iterable[str] = ()) -> float:
    """The grade plus five. A name counts as one syllable, since no rewriting could change it."""
    known = {word for name in names for word in _WORD.findall(name)}
    said = [words for page in pages for sentence in sentences(page) if (words := _WORD.findall(sentence))]
    known |= {word for words in said for word in words[1:] if word.istitle()}
    counts = [1 if word in known else syllables(word) for words in said for word in words]
    if not counts:
        return YOUNGEST
    grade = 0.39 * len(counts) / len(said) + 11.8 * sum(counts) / len(counts) - 15.59
    return round(max(YOUNGEST, grade + 5), 1)


def named_age(story_style: str) -> int | None:
    """As in "for ten-year-olds". Of a range, the older end."""
    said = _AGE.search(story_style.lower())
    number = said and (said[1] or said[2])
    return None if not number else int(number) if number.isdigit() else _NUMBERS.index(number)


def readers_age(story_style: str, usual: int) -> int | None:
    """None unless the story is for children."""
    if (age := named_age(story_style)) is not None:
        return max(YOUNGEST, age) if age < ADULT else None
    return usual if first(story_style, _CHILDREN) and not first(story_style, _GROWN) else None


def too_hard(pages: Sequence[str], names: Sequence[str], age: int) -> list[int]:
    """The places of the pages above that age, hardest first, unless the whole is within it."""
    if reading_age(pages, names) <= age:
        return []
    ages = [reading_age([page], names) for page in pages]
    return sorted((place for place in range(len(pages)) if ages[place] > age), key=lambda place: -ages[place])


def verdict(pages: Sequence[str], names: Sequence[str], age: int) -> str:
    found = reading_age(pages, names)
    return f"The reading age is about {found:g}, which is {'above' if found > age else 'within'} the readers' {age}."
