"""Scores how feedback is understood: `python -m benchmarks.feedback FILE... [--misses]`.

A file holds `stories` by key, and `cases`. A case's `meant` lists the right readings, each a list of changes; where it
is empty, only a question is right. Free text in a reading is given as key words that the answer must hold.
"""

import argparse
import itertools
import json
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from panelwright.changes import Change
from panelwright.configs.profile import read_setup
from panelwright.tools.bench import Bench
from panelwright.tools.language.feedback import Understand, Understood, understand
from panelwright.tools.language.words import stems
from panelwright.tools.models import Models

Verdict = Literal["right", "wrongly questioned", "wrongly changed"]
Fields = dict[str, Any]
_CHANGE: TypeAdapter[Change] = TypeAdapter(Change)
_FREE = {"by", "place", "style", "action", "item", "colour"}


class Outcome(NamedTuple):
    request: Understand
    understood: Understood
    verdict: Verdict
    seconds: float


def _fields(change: Fields, story: Understand) -> Fields:
    """The change in a form in which equal effects are equal."""
    # A reading may leave free text empty, which a change may not.
    blank = {key for key in ("by", "place", "style", "action", "text", "feedback") if change.get(key) == ""}
    filled = change | dict.fromkeys(blank | ({"feedback"} if change["op"] == "rewrite" else set()), "-")
    fields: Fields = _CHANGE.validate_python(filled).model_dump() | dict.fromkeys(blank, "")
    fields |= fields.pop("trait", {})
    fields.pop("feedback", None)
    if "panels" in fields:
        pages = dict(enumerate(story.pages, 1))
        scenes = fields.pop("scenes", ())
        panels = {*fields["panels"], *(n for n, page in pages.items() if page.scene in scenes)} or set(pages)
        if "who" in fields and fields["op"] != "add":
            panels &= {n for n, page in pages.items() if fields["who"] in page.shows}
        fields["panels"] = panels
    return fields


def _holds(answer: str | None, keys: str | None) -> bool:
    if keys is None:
        return answer is None
    words = (answer or "").lower()
    return all(key in words or set(stems(key)) <= set(stems(words)) for key in keys.lower().split())


def _same(found: Fields, meant: Fields) -> bool:
    free = _FREE | ({"text"} if meant["op"] == "insert" else set())
    # A new prop is given in the user's words, and a member of the story by its id.
    free |= {"who"} if meant["op"] == "add" and " " in found.get("who", "") else set()
    return found["op"] == meant["op"] and all(
        _holds(found[key], value) if key in free else found[key] == value for key, value in meant.items()
    )


def judge(request: Understand, understood: Understood, readings: Sequence[Sequence[Fields]]) -> Verdict:
    if not understood.changes:
        return "right" if not readings or [] in readings else "wrongly questioned"
    found = [_fields(change.model_dump(), request) for change in understood.changes]
    for reading in readings:
        meant = [_fields(change, request) for change in reading]
        if len(meant) == len(found) and any(all(map(_same, found, order)) for order in itertools.permutations(meant)):
            return "right"
    return "wrongly changed"


def outcomes(bench: Bench, path: Path) -> Iterator[Outcome]:
    cases = json.loads(path.read_text("utf-8"))
    for case in cases["cases"]:
        story = cases["stories"][case["story"]]
        request = Understand.model_validate(story | {"text": case["text"], "asked": case.get("asked")})
        start = time.perf_counter()
        understood = understand(bench, request)
        yield Outcome(request, understood, judge(request, understood, case["meant"]), time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each miss")
    parser.add_argument("--profile", default="pocket")
    arguments = parser.parse_args()
    bench = Bench(read_setup(arguments.profile).profile(), Models())
    for path in arguments.files:
        results = list(outcomes(bench, path))
        for request, understood, verdict, _ in results:
            if arguments.misses and verdict != "right":
                found = [change.model_dump(exclude_defaults=True) | {"op": change.op} for change in understood.changes]
                print(f"{verdict}: {request.text}\n    {found or understood.question}")
        counts = Counter(result.verdict for result in results)
        print(
            f"{path.name}: {counts['right']} of {len(results)} right, {counts['wrongly questioned']} wrongly "
            f"questioned, {counts['wrongly changed']} wrongly changed; median "
            f"{statistics.median(result.seconds for result in results) * 1000:.0f} ms a sentence"
        )


if __name__ == "__main__":
    main()
