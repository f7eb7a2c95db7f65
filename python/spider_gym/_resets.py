"""The arguments of `reset`."""

import json
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import Env
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from . import _native
from ._settings import Deal, Views

# Places in a compact observation.
SUITS, RELAXED = 20, 21

NativeViews = NDArray[np.uint8] | Sequence[Mapping[str, Any]]


@dataclass(kw_only=True)
class Reset:
    """What the native half is asked to do. An empty list holds nothing for any slot."""

    slots: Sequence[int]
    seed: int | None = None
    seeds: Sequence[int | None] = ()
    deals: Sequence[Deal | None] = ()
    views: NativeViews = ()
    suits: int | None = None

    def __post_init__(self) -> None:
        if len(self.views) and any(deal is not None for deal in self.deals):
            raise ValueError("reset takes the option `deal` or `view`, and not both")
        self.deals = [
            json.loads(deal) if isinstance(deal, str) and deal.startswith("{") else deal
            for deal in self.deals
        ]


def native_views(views: Views, dealing: str = "strict") -> NativeViews:
    """Compact observations in two dimensions, or dicts, which get `dealing` if they have none."""
    if games := getattr(getattr(views, "unwrapped", None), "_games", None):
        views = games.compact().reshape(-1, _native.COMPACT)
    if isinstance(views, Mapping):
        views = views["view"] if "plans" in views and "view" in views else [views]
    if isinstance(views, list | tuple) and views and isinstance(views[0], Mapping):
        return [{"dealing": dealing, **view} for view in views]
    rows = np.asarray(views)
    if rows.dtype != np.uint8 or rows.shape[-1:] != (_native.COMPACT,) or not rows.size:
        raise ValueError(
            f"expected views: dicts, compact observations of {_native.COMPACT} uint8, or one "
            f"environment, not {rows.dtype} of shape {rows.shape}"
        )
    return rows.reshape(-1, _native.COMPACT)


def rules_of(views: NativeViews) -> list[dict[str, Any]]:
    """Each view's suits and dealing rule, as settings."""
    if isinstance(views, np.ndarray):
        rules = views[:, [SUITS, RELAXED]].tolist()
        return [
            {"suits": suits, "dealing": "relaxed" if relaxed else "strict"}
            for suits, relaxed in rules
        ]
    return [{key: view[key] for key in ("suits", "dealing") if key in view} for view in views]


def native_seed(seed: SupportsIndex) -> int:
    """Gymnasium's seeds may be of any size, and ours have 64 bits."""
    number = operator.index(seed)
    if number < 0:
        raise ValueError(f"a seed must be 0 or more, not {number}")
    return number if number < 2**64 else draw_seed(np.random.default_rng(number))


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**64, dtype=np.uint64))


def has_own_generator(env: Env[Any, Any] | VectorEnv[Any, Any, Any]) -> bool:
    """Whether its `np_random` was set, which Gymnasium marks by this seed."""
    return env.np_random_seed == -1


def read_options(options: Mapping[str, Any] | None, *known: str) -> list[Any]:
    """The value of each known option, or `None`. A misspelt one would otherwise go unnoticed."""
    options = options or {}
    if unknown := [key for key in options if key not in known]:
        raise ValueError(f"reset has no option {unknown[0]!r}: choose from {', '.join(known)}")
    return [options.get(key) for key in known]
