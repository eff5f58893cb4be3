"""Finding English words in a text, whatever their endings."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

import snowballstemmer

Key = TypeVar("Key", bound=str)
WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def listed(text: str) -> list[str]:
    """Splits a table's row at spaces; an underscore joins the words of a phrase."""
    return [word.replace("_", " ") for word in text.split()]


FUNCTION_WORDS = set(
    listed("""a an the and or but so as while when then that this these those which who what how why where of in on at
    to from with without by for into onto over under above below through around about beside near towards toward up
    down out off back away across along behind between after before until is are was were be been being has have had do
    having does
    did not no can could would should will it its he she they them their his her him we our us i my me you your s t
    each other both all some very too just only even also still finally suddenly together there here than if now one
    himself herself themselves didn couldn don close-up shot wearing wears""")
)
_IRREGULAR = dict(
    pair.split(":")
    for pair in listed("""fell:fall ran:run sat:sit stood:stand held:hold flew:fly swam:swim slept:sleep
    knelt:kneel leapt:leap
    found:find went:go came:come lay:lie lying:lie took:take gave:give rode:ride crept:creep led:lead fled:flee saw:see
    brought:bring wept:weep hid:hide mice:mouse children:child wolves:wolf women:woman men:man geese:goose grey:gray
    blond:blonde dressed:wear presented:show trained:teach stole:steal ate:eat drank:drink sang:sing
    threw:throw caught:catch bought:buy built:build broke:break met:meet woke:wake dug:dig blew:blow drove:drive won:win
    sank:sink fought:fight grew:grow spun:spin shook:shake told:tell wrote:write fed:feed hung:hang
    swung:swing""")
)
_ALSO_PAST = dict(
    pair.split(":")
    for pair in listed("""read:read set:set put:put cut:cut hit:hit let:let lost:lose left:leave made:make got:get
    had:have became:become began:begin taught:teach thought:think felt:feel kept:keep knew:know heard:hear said:say
    sent:send sold:sell drew:draw wore:wear chose:choose forgot:forget spoke:speak stuck:stick slid:slide rose:rise
    understood:understand overcame:overcome""")
)
"""For writing only. Read as verbs, "left", "lost" and "rose" would no longer be a side, a mood and a colour."""


@functools.lru_cache(4096)
def stem(word: str) -> str:
    if word.lower() in ("shorts", "glasses"):  # or they would be "short" and "glass"
        return word.lower()
    return str(snowballstemmer.stemmer("english").stemWord(_IRREGULAR.get(word.lower(), word.lower())))


def stems(text: str) -> list[str]:
    return [stem(word) for word in WORD.findall(text)]


def past_forms(verb: str) -> list[str]:
    """How the past tense of a verb, or of a phrase that opens with one, may be spelled."""
    head, space, rest = verb.partition(" ")
    if head in _ALSO_PAST:
        return [verb]
    root = stem(head)
    regular = f"{root.removesuffix('e')}ed", f"{root}{root[-1]}ed"
    irregular = [
        past
        for past, plain in (_IRREGULAR | _ALSO_PAST).items()
        if stem(plain) == root and not past[3:].endswith(("ed", "ng"))
    ]
    return [form + space + rest for form in irregular or [form for form in regular if stem(form) == root]]


def content(text: str) -> set[str]:
    return {stem(word) for word in WORD.findall(text) if word.lower() not in FUNCTION_WORDS}


def own_words(idea: str) -> list[str]:
    """Those that carry its meaning, as they are spelled."""
    return [word for word in WORD.findall(idea.lower()) if len(word) > 2 and content(word)]


class Hit(NamedTuple):
    start: int
    phrase: str


def hits(text: str, phrases: Iterable[str]) -> list[Hit]:
    """The phrases that the text holds: earliest first, and the longest of those that start together."""
    words = stems(text)
    found = [
        Hit(start, phrase)
        for phrase in phrases
        for wanted in [stems(phrase)]
        for start in range(len(words))
        if wanted and words[start : start + len(wanted)] == wanted
    ]
    return sorted(found, key=lambda hit: (hit.start, -len(hit.phrase)))


def first(text: str, phrases: Iterable[str]) -> str | None:
    return next((hit.phrase for hit in hits(text, phrases)), None)


def lookup(text: str, table: Mapping[Key, Iterable[str]]) -> Key | None:
    """The key of the first of a table's phrases that the text holds."""
    keys = {phrase: key for key, phrases in table.items() for phrase in phrases}
    return keys.get(first(text, keys) or "")


def left_over(text: str, used: str) -> list[str]:
    """The runs of meaningful words in `text` that `used` does not hold."""
    known = set(stems(used))

    def blank(match: re.Match[str]) -> str:
        return "," if match[0].lower() in FUNCTION_WORDS or stem(match[0]) in known else match[0]

    runs = (run.strip(" -") for run in re.split(r"[^\w -]+", WORD.sub(blank, text)))
    return list(dict.fromkeys(filter(None, runs)))
