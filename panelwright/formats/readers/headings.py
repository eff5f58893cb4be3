"""What a scene heading, such as "INT. MINA'S HOUSE - KITCHEN - NIGHT", says of the place and the light."""

import re

from panelwright.tools.language import lexicon
from panelwright.tools.language.words import lookup
from panelwright.values import Light

OPENING = re.compile(r"(?i)(INT\.?/EXT|EXT\.?/INT|I/E|INT|EXT|EST)(?:\. ?| )")
_TIMES: dict[Light | None, str] = {
    "day": "day|morning|afternoon|noon|midday|jour|matin|tag|morgen|d[ií]a|giorno|日|白天|昼",
    "night": "night|midnight|nuit|nacht|noche|noite|notte|夜|夜晚",
    "sunset": "sunset|sunrise|dusk|dawn|evening|twilight|magic hour|soir|aube|abend|atardecer|黄昏",
    "rain": "rain|raining|storm",
    None: "continuous|later|same|same time",
}
_BUILDINGS = "house|home|cottage|hut|cabin|flat|apartment|school|castle|shop|store|office|barn|shed|tower|church|lab"


def light_of(time: str) -> Light | None:
    said = (light for light, words in _TIMES.items() if re.search(rf"(?i)\b(?:{words})\b", time))
    return next(said, None) or lookup(time, lexicon.LIGHTS)


def read_heading(heading: str) -> tuple[str, Light | None]:
    """The place with its innermost part first, as a prompt wants it. No light means the same as before."""
    opening = OPENING.match(heading)
    rest = re.sub(r"\([^()]*\)", "", heading[opening.end() :] if opening else heading)
    parts = [part.strip(" .") for part in re.split(r" -+ |--|[\u2013\u2014]", rest) if part.strip(" .")]
    times, time = (
        list[str](),
        rf"(?i)(?:(?:early|late|next|that|the|moments?|\w+ \w+s) )*(?:{'|'.join(_TIMES.values())})",
    )
    while len(parts) > 1 and re.fullmatch(time, parts[-1]):
        times.append(parts.pop())
    place = ", ".join(part.lower() if part.isupper() else part for part in reversed(parts))
    # A house is one place from the street and another from within.
    if opening and opening[1].upper() in ("EXT", "EST") and re.search(rf"(?i)\b(?:{_BUILDINGS})$", place.split(",")[0]):
        place = f"outside {place}"
    return place, light_of(" ".join(times))
