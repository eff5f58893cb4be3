"""Which language a text is in. The image models, and the Splitter's own word lists, know only English."""

import functools
from typing import Any

from panelwright.tools.language.words import WORD, listed

NAMES = dict(
    pair.split(":")
    for pair in listed("""af:Afrikaans ar:Arabic bg:Bulgarian bn:Bengali ca:Catalan cs:Czech cy:Welsh da:Danish
    de:German el:Greek en:English es:Spanish et:Estonian fa:Persian fi:Finnish fr:French he:Hebrew hi:Hindi
    hr:Croatian hu:Hungarian id:Indonesian it:Italian ja:Japanese ko:Korean lt:Lithuanian lv:Latvian nl:Dutch
    no:Norwegian pl:Polish pt:Portuguese ro:Romanian ru:Russian sk:Slovak sl:Slovenian sr:Serbian sv:Swedish
    sw:Swahili ta:Tamil th:Thai tl:Tagalog tr:Turkish uk:Ukrainian ur:Urdu vi:Vietnamese zh:Chinese""")
)
_ENGLISH = set(listed("the and with who that his her their they she from while when into are were this"))
"""Common in English, and words of no other language here."""
MARGIN = 12
"""How much likelier than English another language must be, as a logarithm. A few words may look like anything."""
DOUBT = 4
"""In doubt a text is translated, which does English little harm."""
_WIDELY_READ = listed("zh es hi ar pt ru ja de fr")
"""A short line of Russian scores as well in Serbian, and is more often Russian."""
SAMPLE = 4000


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages([code for code in NAMES if code in identifier.labels])
    return identifier


def _plainly_english(text: str) -> bool:
    """Spares most stories the loading of the model."""
    words = WORD.findall(text.lower())
    return not words or 12 * sum(word in _ENGLISH for word in words) >= len(words) >= len(text) / 12


def _scores(text: str) -> dict[str, float]:
    return dict(_identifier().rank(text.lower() if text.isupper() else text))


def language_of(text: str) -> str:
    if _plainly_english(text := text[:SAMPLE]):
        return "en"
    # A name on every page would count as that many words of its own language.
    scores = _scores(" ".join(dict.fromkeys(text.split())))
    best = max(scores, key=lambda code: scores[code] + 2 * DOUBT * (code in _WIDELY_READ))
    return best if scores[best] - scores["en"] > MARGIN else "en"


def is_english(text: str, otherwise: str) -> bool:
    """Between two known languages, even a word or two can be told apart."""
    if otherwise.partition("-")[0] not in NAMES.keys() - {"en"}:
        return language_of(text) == "en"
    scores = _scores(text[:SAMPLE])
    return not WORD.search(text) or scores["en"] > scores[otherwise.partition("-")[0]] + DOUBT


def name_of(language: str) -> str:
    return NAMES.get(language.partition("-")[0], f'the language tagged "{language}"')
