"""The arguments of `panelwright edit`, derived from the operations so that the two cannot drift apart."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from panelwright import limits
from panelwright.changes import AnyChange, Change


def _numbers(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d{1,4}(-\d{1,4})?(,\d{1,4}(-\d{1,4})?)*", text := text.replace(" ", "")):
        raise argparse.ArgumentTypeError(f'takes numbers such as 2,4-6, not "{text}"')
    spans = [[int(end) for end in span.split("-")] for span in text.split(",")]
    if any(span[0] > span[-1] for span in spans):
        raise argparse.ArgumentTypeError(f'takes ranges that rise, not "{text}"')
    return tuple(number for span in spans for number in range(span[0], span[-1] + 1))[: limits.PANELS + 1]


def _how(field: FieldInfo) -> dict[str, Any]:
    kind = field.annotation
    if choices := [one for part in (kind, *get_args(kind)) if get_origin(part) is Literal for one in get_args(part)]:
        return {"choices": choices}
    known: dict[object, dict[str, Any]] = {
        bool: {"action": "store_true"},
        int: {"type": int},
        tuple[int, ...]: {"type": _numbers},
        tuple[Path, ...]: {"nargs": "+"},
    }
    return known.get(kind, {})


def read_change(arguments: Sequence[str]) -> Change:
    """What an operation requires comes in order, and the rest as options."""
    parser = argparse.ArgumentParser(prog="panelwright edit DIR", epilog="Panels and scenes are given as 2,4-6.")
    commands = parser.add_subparsers(dest="op", required=True, metavar="OPERATION")
    operations = {kind.model_fields["op"].default: kind for kind in get_args(AnyChange)}
    for op, kind in operations.items():
        command = commands.add_parser(
            op, help=kind.__doc__, description=kind.__doc__, argument_default=argparse.SUPPRESS
        )
        for name, field in kind.model_fields.items():
            if name != "op":
                command.add_argument(name if field.is_required() else f"--{name}", **_how(field))
    given = vars(parser.parse_args(arguments))
    change: Change = operations[given["op"]](**given)
    return change
