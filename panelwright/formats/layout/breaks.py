"""Where a line may break, by the main rules of Unicode's annex 14."""

import regex

_WIDE = r"[\p{lb=ID}\p{lb=CJ}\u3001\u3002\uff01\uff0c\uff1a\uff1b\uff1f\u300d\u300f\uff09]"
_CLINGS = r"[\s\p{M}\p{lb=CL}\p{lb=CP}\p{lb=EX}\p{lb=IS}\p{lb=NS}\p{lb=CJ}\p{lb=IN}\p{lb=EM}\u200d\u201d\u2019\u00bb]"
_BREAK = regex.compile(
    r"(?<=[^\u00ab] |\u200b)(?![ !?:;\u00bb])|(?<=\w[-\u2013\u2014]{1,3})(?=\w)"
    rf"|(?<={_WIDE})(?!{_CLINGS})|(?<![\p{{lb=OP}}\u201c\u2018\u200d ])(?=\p{{lb=ID}})"
)


def letters(text: str) -> list[str]:
    """Each with its accents."""
    return regex.findall(r"\X", text)


def units(text: str, longest: int | None = None) -> list[str]:
    """The pieces that stay on one line, each with the space after it. One past `longest` falls into its letters."""
    pieces = filter(None, _BREAK.split(text))
    return [unit for piece in pieces for unit in (letters(piece) if longest and len(piece) > longest else [piece])]
