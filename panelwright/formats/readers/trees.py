"""JSON and YAML, as people and language models write them."""

import difflib
import json
import re
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, ClassVar

import json_repair
import yaml

from panelwright import limits
from panelwright.errors import Mistake

MENDABLE = 30_000
"""Characters outside strings. The longest plan has fewer, and mending takes time by their square."""
_MARK = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\],:]|[^\s{}\[\],:"]+')


def _too_deep(path: Path) -> Mistake:
    return Mistake(f"{path} is nested too deeply to be a plan: the limit is {limits.NESTING} levels.")


def _twice(where: object, name: object) -> Mistake:
    return Mistake(f'{where}: "{name}" is given twice in one record, so one would be lost. Make each page its own.')


def _mendings(source: str, data: Any) -> list[str]:
    """Where the mended JSON differs from the file, line by line."""
    before, after = list(_MARK.finditer(source)), _MARK.findall(json.dumps(data, ensure_ascii=False))
    notes = []
    matcher = difflib.SequenceMatcher(None, [mark[0] for mark in before], after, autojunk=len(before) > 3000)
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        old, new = " ".join(mark[0] for mark in before[start:end])[:40], " ".join(after[new_start:new_end])[:40]
        line = source.count("\n", 0, before[max(0, start - (action == "insert"))].start()) + 1
        if action != "equal":
            did = {"delete": f"dropped {old!r}", "insert": f"added {new!r}"}.get(action, f"read {old!r} as {new!r}")
            notes.append(f"mended line {line}: {did}")
    return notes


def read_json(path: Path, source: str) -> tuple[Any, list[str]]:
    """Returns the data, and what had to be mended."""

    def record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in pairs:
            if found.setdefault(name, value) != value:
                raise _twice(path, name)
        return found

    marks = list(_MARK.finditer(source))
    if max(accumulate((mark[0] in "{[") - (mark[0] in "}]") for mark in marks), default=0) > limits.NESTING:
        raise _too_deep(path)
    try:
        return json.loads(source, object_pairs_hook=record, parse_int=str, parse_float=str), []
    except json.JSONDecodeError as error:
        fault = error
    # Outside a string, no JSON has two opening braces in a row; the library would nest a page inside nothing.
    doubled = {one.start() for one, following in pairwise(marks) if one[0] == following[0] == "{"}
    loose = sum(len(mark[0]) for mark in marks if not mark[0].startswith('"'))
    hopeless = loose > MENDABLE or not source.rstrip("` \r\n\t").endswith(("}", "]"))
    try:
        data = hopeless or json_repair.loads("".join(c for index, c in enumerate(source) if index not in doubled))
    except (RecursionError, ValueError):
        raise _too_deep(path) from None
    page = r"(?i)image[\W_]{0,9}prompt\W{0,9}:|text\W{0,9}:|plot[\W_]{0,9}correspondence"
    if not data or hopeless or len(re.findall(page, source)) != len(re.findall(page, json.dumps(data))):
        raise Mistake(f"{path}, line {fault.lineno}: this is not JSON ({fault.msg}), and mending it could lose pages.")
    return data, _mendings(source, data)


class _Loader(yaml.SafeLoader):
    """Every scalar but null is text, so that "No" and "1984" stay as they were written. Merge keys go with that."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(":null")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def _check_events(path: Path, source: str) -> None:
    """Before anything is built, since aliases let a small file stand for an enormous one."""
    keys: list[list[str | None] | None] = []
    """For each open mapping, its keys and values so far."""
    aliases = 0
    for event in yaml.parse(source, _Loader):
        where = f"{path}, line {event.start_mark.line + 1 if event.start_mark else 1}"
        if getattr(event, "tag", None):
            raise Mistake(f"{where}: a plan has no use for YAML tags. Put text that starts with ! in quotes.")
        if (aliases := aliases + isinstance(event, yaml.AliasEvent)) > 4 * limits.PANELS:
            raise Mistake(f"{where}: the limit is {4 * limits.PANELS} aliases.")
        if isinstance(event, yaml.NodeEvent) and keys and (record := keys[-1]) is not None:
            name = event.value if isinstance(event, yaml.ScalarEvent) else None
            if len(record) % 2 == 0 and len(record) < 400 and name in record[::2]:
                raise _twice(where, name)
            record.append(name)
        if isinstance(event, yaml.CollectionStartEvent):
            keys.append([] if isinstance(event, yaml.MappingStartEvent) else None)
        elif isinstance(event, yaml.CollectionEndEvent):
            keys.pop()
        if len(keys) > limits.NESTING:
            raise _too_deep(path)


def read_yaml(path: Path, source: str) -> Any:
    try:
        _check_events(path, source)
        return yaml.load(source, _Loader)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "a control character")
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise Mistake(f"{where}: this is not YAML ({problem}). Text that holds a colon goes in quotes.") from None
