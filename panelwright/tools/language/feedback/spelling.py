"""Cuts text into words, and mends the ones that are typos."""

import functools
import json
import re
from pathlib import Path

from panelwright.configs.profile import locate
from panelwright.tools.language import lexicon
from panelwright.tools.language.feedback.english import known_words, table, words
from panelwright.tools.language.feedback.request import Understand
from panelwright.tools.language.feedback.tokens import Token, Tokens
from panelwright.tools.language.words import FUNCTION_WORDS, stem

_PIECE = re.compile(
    r"n't\b|'(?:s|d|ll|re|ve|m)\b|\d+(?:st|nd|rd|th|s|d)\b|\d+|[^\W\d_]+?(?=n't\b)|[^\W\d_]+|[.,;:!?()&\ue000-\uf8ff-]",
    re.I,
)
_TIDYING = {
    "[\u2018\u2019`]": "'",
    "(?<=\\d) ?[\u2013\u2014] ?(?=\\d)": "-",
    "[\u2013\u2014]|--+|(?<!\\d) - | - (?!\\d)": " , ",
    r"-+>|=+>?|\u2192": " to ",
    r"(?<=[^\W\d])-(?=\w)": " ",
    r"(?i)\b(mr|mrs|ms|dr|st|prof|no|pg|p)\.(?= ?\d| (?-i:[A-Z])(?<!no\. .))": r"\1 ",
    r"(?i)\bb ?[&/] ?w\b": "black and white",
    r"(?i)\brework(?=(?: \w+){1,3} so\b)": "rewrite",
    r"(?i)\bw/o\b": "without",
    r"(?i)\bw/": "with ",
    r"(?<=\w)s'(?= )": "s's",
    r"\s\+\s": " and ",
    r"\.{2,}|\u2026": " , ",
    r"\n+": " . ",
}


@functools.cache
def _english(embedder: str) -> frozenset[str] | None:
    """The stems of the embedder's vocabulary, which tell a rare word from a typo without loading any model."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        local = Path(locate(embedder)) / "tokenizer.json"
        path = local if local.is_file() else try_to_load_from_cache(embedder, local.name)
        text = Path(path if isinstance(path, str | Path) else hf_hub_download(embedder, local.name)).read_text("utf-8")
        return frozenset(json.loads(text)["model"]["vocab"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _is_english(word: str, embedder: str) -> bool:
    known = _english(embedder)
    if known is None:
        return len(word) < 6
    roots = [
        word.removesuffix(end) + more
        for end in ("s", "ed", "ing", "er", "y", "ly")
        for more in ("", "e")
        if word.endswith(end)
    ]
    return word in known or any(len(root) > 3 - word.endswith("s") and root in known for root in roots)


@functools.cache
def _lexicon() -> frozenset[str]:
    rows = [*lexicon.WARDROBE.values(), *lexicon.MOODS.values(), *lexicon.LIGHTS.values(), lexicon.HAIRSTYLES]
    phrases = [*lexicon.COLOURS, *lexicon.SHADES, *lexicon.BEINGS, *(phrase for row in rows for phrase in row)]
    return known_words() | FUNCTION_WORDS | set(" ".join(phrases).split())


def _distance(typed: str, word: str) -> float:
    """Edits between the two. Swapped, dropped and doubled letters are the likeliest slips, so they cost less."""
    rows = [[float(j) for j in range(len(word) + 1)]]
    for i, a in enumerate(typed, 1):
        row = [float(i)]
        for j, b in enumerate(word, 1):
            extra = 0.7 if typed[i - 2 : i - 1] == a else 1
            row.append(min(rows[-1][j] + extra, row[-1] + 0.8, rows[-1][j - 1] + (a != b)))
            if i > 1 and j > 1 and a == word[j - 2] and typed[i - 2] == b:
                row[-1] = min(row[-1], rows[-2][j - 2] + 0.7)
        rows.append(row)
    return rows[-1][-1]


def _nearest(typed: str, names: set[str], others: frozenset[str]) -> str | None:
    most = 0.8 if len(typed) < 4 else 1 if len(typed) < 7 else 1.8
    near = [
        word for word in names | others if word[0] == typed[0] and abs(len(word) - len(typed)) < 3 and len(word) > 2
    ]
    ranked = [
        (cost - 0.25 * (word in names) - 0.15 * (word in words("common")), word)
        for word in near
        if (cost := _distance(typed, word)) <= most
    ]
    return min(ranked)[1] if ranked else None


@functools.cache
def _verbs() -> dict[str, str]:
    return {stem(verb): verb for verb in words("inflected")}


def tokenise(text: str, story: Understand, embedder: str) -> Tokens:
    if re.search(r"(?m)(?:^|: )\(?1[.)] ", text):
        text = re.sub(r"(?<!panel )(?<!page )(?<!frame )(?<!scene )(?<!shot )(?<!\S)\(?\d[.)] ", ". ", text)
    for wrong, right in _TIDYING.items():
        text = re.sub(wrong, right, text)
    names = set(re.findall(r"[^\W\d_]+", " ".join(f"{m.name} {m.category}" for m in story.members.values()).lower()))
    told = set(re.findall(r"[^\W\d_]+", " ".join([*story.scenes, *(page.text for page in story.pages)]).lower()))
    known, roots = _lexicon() | told, {*_verbs(), *map(stem, told)}
    pieces = _PIECE.findall(text)
    tokens: Tokens = []
    for index, raw in enumerate(pieces):
        word, before, after = raw.lower(), "".join(pieces[index - 1 : index]), "".join(pieces[index + 1 : index + 2])
        if word not in names and word in table("spellings"):
            head, *rest = table("spellings")[word].split()
            tokens += [
                Token(raw, raw if rest or "'" in raw + after else head, head),
                *(Token("", "", more) for more in rest),
            ]
            continue
        if word == "'s" and before.lower() in words("contracted"):
            tokens.append(Token(raw, raw, "us" if before.lower() == "let" else "is"))
            continue
        mended = word
        if (
            word.isalpha()
            and word not in names
            and word not in known
            and word.removesuffix("s") not in names | known
            and not (word.endswith(("ing", "ed")) and stem(word) in roots)
        ):
            # A name that is nobody's must stay as it is, and not become the nearest ordinary word.
            is_name = after == "'s" or (raw.istitle() and before not in ("", ".", "!", "?"))
            # So must a short new thing, such as "a tipi".
            is_new = before.lower() in ("a", "an") and len(word) < 5
            near = _nearest(word, names, frozenset() if is_name else words("common") if is_new else known)
            is_respelt = (
                near in names and (is_name or raw.istitle()) and len(word) > 3 and _distance(word, near or "") < 0.8
            )
            mended = near if near and (is_respelt or not _is_english(word, embedder)) else word
        lemma = _verbs().get(stem(mended), mended) if mended.endswith(("s", "ed", "ing")) else mended
        tokens.append(
            Token(raw, raw if mended == word else mended, mended if mended in names | words("nouns") else lemma)
        )
    return tokens
