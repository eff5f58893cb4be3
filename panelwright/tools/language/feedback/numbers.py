"""Marks the spans that number panels, scenes and takes."""

from panelwright.tools.language.feedback.request import Unclear, Understand
from panelwright.tools.language.feedback.tokens import Found, Token, Tokens, backwards, find, merged, of_kind
from panelwright.tools.language.words import listed

_CARDINALS = listed("""one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty""")
_ORDINALS = listed("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
_FROM_THE_END = {"last": -1, "final": -1, "closing": -1, "penultimate": -2}
_NOT_A_NEW_SUBJECT = "(?! (?:should|need|must|is|can|could|look|more|TAKES)\\b)"


def _values(tokens: Tokens, count: int) -> tuple[int, ...]:
    """The numbers of a list such as "2, 4 to 6 and last", in the order given."""
    numbers: list[int] = []
    spans = False
    for token in tokens:
        if token.numbers:
            number = token.numbers[0] if token.numbers[0] >= 0 else count + 1 + token.numbers[0]
            numbers += (
                range(numbers[-1] + 1, min(number, count + 1) + 1) if spans and number > numbers[-1] else [number]
            )
            spans = False
        spans = spans or (bool(numbers) and token.word in ("-", "to", "through", "until"))
    return tuple(numbers)


def _put(tokens: Tokens, found: Found, kind: str, numbers: tuple[int, ...], value: str = "") -> None:
    token = merged(found.tokens, kind, value)
    token.numbers = numbers
    tokens[found.start : found.end] = [token]


def _mark_figures(tokens: Tokens) -> None:
    named = {word: ("NUM", n) for n, word in enumerate(_CARDINALS, 1)}
    named |= {word: ("NTH", n) for word, n in (*_FROM_THE_END.items(), *zip(_ORDINALS, range(1, 13), strict=True))}
    for index, token in enumerate(tokens):
        digits = token.word.rstrip("stndrh")
        if token.kind or (
            token.word == "one"
            and not find(
                "(panel|scene|<take>|NUM ,|NUM and) one$|one (and|to|through) \\S+",
                tokens[max(0, index - 2) : index + 1],
            )
        ):
            continue
        if token.word in named:
            token.kind, token.numbers = named[token.word][0], (named[token.word][1],)
        elif digits.isdecimal() and len(digits) < 4 and not token.word.endswith(("0s", "2d", "3d")):
            token.kind, token.numbers = "NUM" if token.word == digits else "NTH", (int(digits),)
    for found in backwards("NTH (to|from) [the] (NTH|end)(?= panel| one|$)|NTH NTH|next to NTH|NTH but one", tokens):
        if found.tokens[-1].word in ("last", "end", "one") and found.tokens[0].word != "first":
            _put(tokens, found, "NTH", (-max(2, *found.tokens[0].numbers, 0),))


def _mark_takes(tokens: Tokens, story: Understand) -> None:
    for found in backwards("NUM or(?= NUM {more|different} <take>)", tokens):
        del tokens[found.start : found.end]
    for found in backwards("(NUM|few) (SHOT|ANGLE) <take>", tokens):
        tokens[found.start + 1 : found.end] = found.tokens[:0:-1]
    for found in backwards("<some_takes>", tokens):
        figure = of_kind(found.tokens, "NUM")
        numbered = found.start and tokens[found.start - 1].word in ("panel", "scene") and figure
        if not numbered:
            _put(
                tokens, found, "TAKES", figure[0].numbers if figure else (2,) if find("couple", found.tokens) else (3,)
            )
    for found in backwards("[the] NTH <take>|<take> [number] NUM(?! (?:out|off|away)\\b)", tokens):
        if of_kind(found.tokens, "NUM", "NTH")[0].numbers[0] > 0 or any(page.takes for page in story.pages):
            _put(tokens, found, "TAKE", of_kind(found.tokens, "NUM", "NTH")[0].numbers)
    for found in backwards("(NUM|[a] few|several|some) [more] to (choose|pick) (from|between)", tokens):
        if find("(panel|scene)$", tokens[: found.start]):
            del tokens[found.start + 1 : found.end]
            continue
        _put(tokens, found, "TAKES", found.tokens[0].numbers or (3,))
    for found in backwards(
        "(option|take|version|variant) (a|b|c|d)(?= (?:for|of|on|in|is|please|\\W)(?: |$)|$)", tokens
    ):
        _put(tokens, found, "TAKE", ("abcd".index(found.tokens[1].word) + 1,))
    for found in backwards("twice", tokens):
        _put(tokens, found, "TAKES", (2,))


def _mark(tokens: Tokens, noun: str, kind: str, count: int) -> None:
    for found in backwards(
        f"[the] (NTH|opening) (NUM|couple [of]|few|half) {noun}" + ("|the NTH (NUM|half)" if kind == "PANEL" else ""),
        tokens,
    ):
        figure = of_kind(found.tokens, "NUM")
        size = (
            figure[0].numbers[0]
            if figure
            else count // 2
            if find("half", found.tokens)
            else 2 + bool(find("few", found.tokens))
        )
        opens = any(token.word in ("first", "1st", "opening") for token in found.tokens)
        _put(tokens, found, kind, tuple(range(1, size + 1) if opens else range(max(0, count - size) + 1, count + 1)))
    nth = "(?<!new )(?<!a )(?<!an )(?<!extra )[the] [very] NTH"
    for found in backwards(f"{nth}(?: (?:,|and|, and|to|through) {nth})* {noun}", tokens):
        _put(tokens, found, kind, _values(found.tokens, count))
    for found in backwards(
        f"(?<!new )(?<!an )(?<!extra )(?<!another )[the] (opening|end|ending) {noun}(?! NUM)", tokens
    ):
        if kind == "PANEL" or find("opening", found.tokens):
            _put(tokens, found, kind, (1,) if find("opening", found.tokens) else (count,))
    for found in backwards(f"{noun} NUM(?: [,] [and] NUM)+", tokens):
        is_whole = found.tokens[0].text.lower().endswith("s") or not find("<command>|<modal>", tokens[: found.start])
        if is_whole and not find("^(-|to|through|until|TAKES)", tokens[found.end :]):
            _put(tokens, found, kind, _values(found.tokens, count))
    item = f"[{noun}] [number|no] NUM"
    for found in backwards(
        f"{noun} [number|no] NUM(?: (?:-|to|through|until) {item}| [,] [and] NUM{_NOT_A_NEW_SUBJECT})*", tokens
    ):
        # "Move panel 2 to 5" names no range, though "move panels 2 to 5 to the end" does.
        moves = find("<shift>$", tokens[: found.start]) and not found.tokens[0].text.lower().endswith("s")
        if moves and found.tokens[2:] and found.tokens[2].word == "to":
            tokens[found.end - 1].kind = kind
            tokens[found.start : found.end] = found.tokens[:3] + found.tokens[-1:]
            found = Found(found.start, found.start + 2, found.tokens[:2], {})
        _put(tokens, found, kind, _values(found.tokens, count))


def mark_numbers(tokens: Tokens, story: Understand) -> None:
    _mark_figures(tokens)
    _mark_takes(tokens, story)
    for found in backwards("NTH (?=caption)\\S+|caption(?= NUM)", tokens):
        tokens.insert(found.start + 1, Token("", "", "panel"))
    _mark(tokens, "scene", "SCENE", len(story.scenes))
    _mark(tokens, "panel", "PANEL", story.panels)
    for found in backwards("<bare_ordinal>", tokens):
        _put(tokens, found, "PANEL", _values(found.tokens, story.panels), "bare")
    for found in backwards("(?<=PANEL and )NTH(?= \\W|$| where| showing)", tokens):
        _put(tokens, found, "PANEL", _values(found.tokens, story.panels))
    # A number that counts nothing is a panel's.
    for found in backwards("<bare_number>", tokens):
        before = tokens[: found.start]
        if (
            found.tokens[0].word.isalpha()
            and not find("(in|on|of|from|after|before|and|with|<command>)$", before)
            and found.tokens[0].word != "number"
        ):
            continue
        if find("^NUM to NUM$", found.tokens) and find("<shift>$", before):
            found.tokens[0].kind = found.tokens[2].kind = "PANEL"
        else:
            _put(tokens, found, "PANEL", _values(found.tokens, story.panels), "bare")
    for found in backwards("<every_panel>", tokens):
        _put(tokens, found, "PANEL", story.numbers, "all")
    for found in backwards("[the] (odd|even) [numbered] panel", tokens):
        _put(tokens, found, "PANEL", story.numbers[bool(find("even", found.tokens)) :: 2])
    for token in of_kind(tokens, "PANEL", "SCENE"):
        noun, count = token.kind.lower(), story.panels if token.kind == "PANEL" else len(story.scenes)
        if outside := [number for number in token.numbers if not 1 <= number <= count]:
            token.doubt = f"There is no {noun} {outside[0]}; the story has {count}. Which do you mean?"


def numbers_of(token: Token) -> tuple[int, ...]:
    if token.doubt:
        raise Unclear(token.doubt, token.raw)
    return token.numbers
