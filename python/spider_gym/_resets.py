"""The arguments of `reset`."""

import operator
from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np


def native_seed(seed: SupportsIndex) -> int:
    """Gymnasium's seeds may be of any size, and ours have 64 bits."""
    number = operator.index(seed)
    if number < 0:
        raise ValueError(f"a seed must be 0 or more, not {number}")
    return number if number < 2**64 else draw_seed(np.random.default_rng(number))


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**64, dtype=np.uint64))


def read_options(options: Mapping[str, Any] | None, *known: str) -> list[Any]:
    """The value of each known option, or `None`. A misspelt one would otherwise go unnoticed."""
    options = options or {}
    if unknown := [key for key in options if key not in known]:
        raise ValueError(f"reset has no option {unknown[0]!r}: choose from {', '.join(known)}")
    return [options.get(key) for key in known]
