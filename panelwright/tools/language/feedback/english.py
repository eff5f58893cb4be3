"""The wording of feedback, which is kept as data in english.toml."""

import functools
import re
import tomllib
from pathlib import Path
from typing import Any

from panelwright.tools.language.words import listed

_OPTIONAL = r"\[(?!a-z)([^\[\]]+)\]"


@functools.cache
def table(name: str, file: str = "english") -> dict[str, Any]:
    rows: dict[str, Any] = _read(file)[name]
    return rows


@functools.cache
def _read(file: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{file}.toml").read_text("utf-8"))


@functools.cache
def words(name: str) -> frozenset[str]:
    return frozenset(listed(table("words")[name]))


def _expand(source: str) -> str:
    def named(match: re.Match[str]) -> str:
        if match[1] in table("words"):
            return f"(?:{'|'.join(sorted(words(match[1]), key=lambda phrase: (-len(phrase), phrase)))})(?![^ ])"
        return f"(?:{_expand('|'.join(table('cues', 'cues')[match[1]]))})"

    source = re.sub(r"\{([^{}\d][^{}]*)\} ", r"(?:(?:\1) )*", source)
    # An optional token takes the space after it, or where it ends a pattern, the space before.
    while (shorter := re.sub(rf" {_OPTIONAL}(?! )", r"(?: (?:\1))?", source)) != source:
        source = shorter
    source = re.sub(f"{_OPTIONAL} ", r"(?:(?:\1) )?", source)
    return re.sub(r"(?<!\?P)<([a-z_]+)>", named, source.replace("... ", r"(?:\S+ )*?"))


@functools.cache
def pattern(source: str) -> re.Pattern[str]:
    """A regular expression over whole tokens; cues.toml explains the short forms."""
    return re.compile(rf"(?<![^ ])(?:{_expand(source)})(?![^ ])")


@functools.cache
def known_words() -> frozenset[str]:
    """Every word that means something here, and so is what a typo may have been."""
    return frozenset(
        re.findall(
            r"[a-z]+",
            repr([_read("english")[name] for name in _read("english") if name != "spellings"]) + repr(_read("cues")),
        )
    )
