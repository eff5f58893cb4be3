"""Sets aside the words that must be kept exactly as written: a caption, a title, a new page."""

import re

FIRST_MARK = 0xE000
"""Each quotation leaves a private-use character in its place."""
_QUOTED = re.compile(
    '"([^"]+)"|[\u201c\u201e\u201d]([^\u201c\u201d]+)[\u201d\u201c"]|\u00ab([^\u00bb]+)\u00bb|`([^`]+)`'
    "|(?<!\\w)['\u2018](?!s\\b)(.+?)['\u2019](?!\\w)(?![^'\u2018]*[.!?]['\u2019]\\W*$)"
)
_TEXT = r"(?:re)?capt\w+|text|words|wording|line|narration|subtitle|sentence"
_NEW_PAGE = r"(?:insert|add|new|extra|another)\b[^:.]*\b(?:panel|page|frame)"
_TITLE = (
    r"(?:re)?title[ds]?"
    r"|(?:call|name|rename) (?:it|this one|this|the (?:whole )?(?:story|book|storyboard|thing|comic|film))"
)
_WANTS_WORDS = re.compile(
    rf"(?i)\b(?:{_TEXT}|{_TITLE}|says?|reads?|call\w*|\w*name\w*|insert|add|new|write|under|below)\b|\d *: *$"
)
_END = r"(?=,? (?:and|then) (?:also |then )?(?:make|give|lock|delete|redo|remove|put|change|turn|add|swap)\b|$)"
_UNQUOTED = [
    re.compile(source, re.IGNORECASE | re.DOTALL)
    for source in (
        rf"\b(?:{_TEXT}|{_TITLE}|says?|reads?|called|write)\b(?! too\b)[^:.!?]*"
        r"(?::|=>?|->| [-\u2013\u2014] )\s*(?P<words>.+)",
        rf"\b(?:{_NEW_PAGE}|insert)\b[^:.!?]*:\s*(?P<words>.+)",
        rf"\b(?:{_TEXT}|panel|page|frame)\b[^.!?]*?\b(?:should|to|must|it|could)(?: just)? (?:say|read),? "
        r"(?!that\b|something\b|more\b|less\b|better\b|like\b|as\b)(?P<words>.+)",
        rf"\b(?:{_TEXT})\b[^.!?]*? (?:to|be|with) (?P<words>(?-i:[A-Z]).+)",
        rf"\b(?:{_TITLE}|(?:story|book) (?:\w+ ){{1,2}}(?:called|named|titled)|name of the (?:story|book))"
        r"(?: (?:it|this|of|for|the (?:story|book|storyboard)|should|could|must|will|needs|to|be|as|is|now|into))*+ "
        rf"(?P<words>(?:(?<=to )|(?<=it )|(?<=story )|(?<=book )|(?<=called )|(?<=be )(?=the )|(?=(?-i:[A-Z])))"
        rf"(?!something|anything|a day|done|finished|good|a wrap).+?)(?:,? (?:please|instead|thanks))?\.?{_END}",
    )
]


def set_aside(text: str) -> tuple[str, list[str]]:
    """The text with a mark for each quotation, and the quotations."""
    quotes: list[str] = []

    def mark(words: str) -> str:
        quotes.append(words.strip())
        return f" {chr(FIRST_MARK + len(quotes) - 1)} "

    text = re.sub("[\ue000-\uf8ff]", " ", text).strip()
    # Elsewhere quotation marks only stress a word, as in: make it "watercolour".
    if _WANTS_WORDS.search(_QUOTED.sub(" ", text)):
        outer = next(filter(None, (source.search(text) for source in _UNQUOTED[:2])), None)
        inner = _QUOTED.search(text)
        # After a colon, speech within the caption belongs to it.
        if inner and outer and inner.start() >= outer.start("words"):
            follows = re.match(r"\s*[a-z]+ \w+\W*$", text[inner.end() :]) and inner[0][-2] in ",!?"
            if inner.start() > outer.start("words") or (follows and not re.search("please|thank", text[inner.end() :])):
                return text[: outer.start("words")] + mark(outer["words"]), quotes
        text = _QUOTED.sub(lambda match: mark(match[match.lastindex or 0]), text)
    if not quotes and (match := next(filter(None, (source.search(text) for source in _UNQUOTED)), None)):
        text = text[: match.start("words")] + mark(match["words"]) + text[match.end("words") :]
    return text, quotes
