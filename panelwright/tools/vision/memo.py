"""Keeps what was worked out about a picture for the calls that follow."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from PIL import Image

from panelwright.tools.bench import Bench

Result = TypeVar("Result")
KEPT = 64


class _Memo:
    def __init__(self, *purpose: Hashable) -> None:
        self.results: dict[Hashable, Any] = {}


def remembered(bench: Bench, kind: str, key: Hashable, work: Callable[[], Result]) -> Result:
    """`key` must name the content, as a file's name does, since projects share the models that hold the results."""
    results = bench.models.get(kind, _Memo, kind, bench.profile.vision).results
    result: Result = results.pop(key) if key in results else work()
    results[key] = result
    if len(results) > KEPT:
        del results[next(iter(results))]
    return result


def fingerprint(picture: Image.Image) -> Hashable:
    return picture.size, hashlib.sha256(picture.tobytes()).digest()
