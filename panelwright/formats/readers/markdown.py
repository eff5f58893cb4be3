"""Reads a story in Markdown: its words, without the marks."""

import html
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from panelwright import limits
from panelwright.errors import Mistake
from panelwright.formats.readers.prose import prose_of, prose_plan, unwrap
from panelwright.formats.readers.source import Plan, Source, key
from panelwright.formats.readers.trees import read_yaml

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w -]*:.*?)\n(?:---|\.\.\.)[ \t]*\n", re.S)


def _words(inline: Token) -> str:
    parts = [""]
    for token in inline.children or []:
        if token.type == "hardbreak" or (token.type == "html_inline" and re.match(r"(?i)<br\b", token.content)):
            parts.append("")
        elif token.type in ("text", "code_inline", "softbreak"):
            parts[-1] += token.content or "\n" * (token.type == "softbreak")
    return "\n".join(unwrap(part.strip().split("\n")) for part in parts).strip()


def _blocks(tokens: list[Token]) -> Iterator[tuple[str, bool]]:
    number = ""
    for before, token in zip([tokens[0], *tokens], tokens, strict=False):
        if token.type == "hr":
            yield "***", False
        elif token.type == "list_item_open":
            number = token.info and f"{token.info}{token.markup} "
        elif token.type == "inline":
            yield from [("[Illustration]", False)] * any(child.type == "image" for child in token.children or [])
            yield number + _words(token), before.type == "heading_open"
            number = ""
        elif token.content:  # an indented paragraph passes for code
            text = token.content
            if token.type == "html_block":
                text = html.unescape(re.sub(r"(?s)<!--.*?(?:-->|\Z)|<[^<>]*>", " ", text))
            yield from ((unwrap(part.split("\n")), False) for part in re.split(r"\n\s*\n", text.strip()))


def read_markdown(source: Source) -> Plan:
    text, about = prose_of(source).lstrip("\n"), {}
    if (front := _FRONT_MATTER.match(text)) and isinstance(fields := read_yaml(source.path, front[1]), dict):
        text = text[front.end() :]
        about = {key(str(name)): value for name, value in fields.items() if isinstance(value, str)}
    tokens = MarkdownIt("commonmark", {"maxNesting": 2 * limits.NESTING}).enable("table").parse(text)
    if any(token.level > limits.NESTING for token in tokens):
        raise Mistake(f"{source.path} is nested too deeply: the limit is {limits.NESTING} levels.")
    title = about.get("title", "")
    # A heading is the title only if it is above all the others. Otherwise it opens the first chapter.
    levels = [token.tag for token in tokens if token.type == "heading_open"]
    opens = tokens and tokens[0].type == "heading_open" and all(level > levels[0] for level in levels[1:])
    if opens and title in ("", _words(tokens[1])):
        title, tokens = _words(tokens[1]), tokens[3:]
    return prose_plan(source, title, about.get("author", ""), list(_blocks(tokens)) if tokens else [])
