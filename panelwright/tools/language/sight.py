"""What a sentence shows, as against what it only speaks of."""

import re

from panelwright.tools.language import lexicon
from panelwright.tools.language.sentences import QUOTED
from panelwright.tools.language.words import lookup
from panelwright.values import Light

_ONLY_SPOKEN_OF = re.compile(
    r"""\b( not | no | never | without | missing | lost | \w+n['\u2019]t | too\ \w+\ to | (?:afraid|scared)\ (?:of|to)
        | (?:want|wish|dream|hop)(?:e?[ds]|ing)?\ (?:to|of|for|about) | knew | thought | wondered
        | forgot(?:ten)?
        | (?:look|search|hunt|call|ask)\w*(?:\ \w+){0,3}?\ for
    )\b .*? (?= [,.;!] | \ (?:and|but|while|as)\b | $ )
    | the\ stars | (?:ran|runs?)\ out\ of\ (?!the)\w+
    | \w+\ (?:is|was|were|had)\ (?:gone|missing|lost|vanished|disappeared|nowhere)""",
    re.VERBOSE,
)
_A_HUG = re.compile(r"\bg[ai]v\w+ (.{1,30}?) an? (?:\w+ )?hug\b")
_BRUSHING = re.compile(r"\bbrush\w* (?:his|her|their|its) teeth\b")
_HAD_AGAIN = re.compile(
    r"""\b( (?:found|gave|held|saw|brought|(?:find|give|hold|bring|return|spot|hug|pick|hand|show)\w*)
        (?:\ \w+){0,2}?\ (?:the|a|her|his|their|\w+['\u2019]s)
    )\ (?:lost|missing)\b""",
    re.VERBOSE,
)


def mended(words: str) -> str:
    """A key that is found is lost no more."""
    return _HAD_AGAIN.sub(r"\1", words)


def light_in(page: str) -> Light | None:
    """Talk of the night brings none, and whoever storms off brings no rain."""
    return lookup(re.sub(r"\bstorm(?:ed|ing|s) (?:off|out|away|into)\b", "", QUOTED.sub(" ", page)), lexicon.LIGHTS)


def in_sight(words: str) -> str:
    """Without what is said, denied, wished for or sought: a missing lantern must not be in the picture.

    Two idioms are put as the deed that is seen.
    """
    seen = _ONLY_SPOKEN_OF.sub(lambda said: said[1] or "", mended(QUOTED.sub(" ", words)))
    return _BRUSHING.sub("holding a toothbrush", _A_HUG.sub(r"hugged \1", seen))
