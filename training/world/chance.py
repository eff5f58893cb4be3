"""Kinds of random draw that `random.Random` has no short form for."""

from collections.abc import Mapping
from random import Random
from typing import TypeVar

T = TypeVar("T")


def weighted(rng: Random, weights: Mapping[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def happens(rng: Random, probability: float) -> bool:
    """Draws nothing if it cannot happen, so a repertoire that lacks a feature keeps its seeds."""
    return probability > 0 and rng.random() < probability


def sometimes(rng: Random, probability: float, value: T) -> T | None:
    return value if rng.random() < probability else None
