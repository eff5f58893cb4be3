"""What a sentence shows, as against what it only speaks of."""

import re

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


def in_sight(words: str) -> str:
    """Without what is denied, wished for or sought: a missing lantern must not be in the picture."""
    return _ONLY_SPOKEN_OF.sub(lambda said: said[1] or "", words)
