"""Numbers for scenes and shots that are added after the others have theirs, as a production gives them."""

import itertools
import string
from collections.abc import Collection


def following(number: str, taken: Collection[str]) -> str:
    """12A comes after 12, and 12B after that. What comes before every other is 0A."""
    base = number.rstrip(string.ascii_uppercase) or number or "0"
    letters = (
        "".join(some) for n in itertools.count(1) for some in itertools.product(string.ascii_uppercase, repeat=n)
    )
    return next(base + letter for letter in letters if base + letter not in taken)
