"""The arguments of `reset`, and others that say which games are played."""

import json
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import Env
from gymnasium.vector import VectorEnv
from numpy.typing import ArrayLike, NDArray

from ._settings import Deal, Deals, Views
from ._spaces import COMPACT

# Places in a compact observation.
SUITS, RELAXED = 20, 21

#: A generator or a seed.
Rng = np.random.Generator | int | None
NativeViews = NDArray[np.uint8] | Sequence[Mapping[str, Any]]


def native_deal(deal: Deal | None) -> Any:
    """Minari keeps a position as JSON."""
    return json.loads(deal) if isinstance(deal, str) and deal.startswith("{") else deal


def native_deals(deals: Deals | None) -> Any:
    """A set of deals as text, one position or a list."""
    if isinstance(deals, os.PathLike):
        # With a folder in it, a name such as `17` is not taken for a deal.
        return os.path.abspath(deals)
    if isinstance(deals, range) and deals and deals.step == 1:
        return f"{deals.start}-{deals.stop - 1}"
    if isinstance(deals, str | dict) or not isinstance(deals, Iterable):
        return deals
    return list(deals)


def native_weights(weights: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(weights, np.float64, order="C")
    if array.ndim != 1:
        raise ValueError(
            f"expected a weight for each deal in one dimension, not the shape {array.shape}"
        )
    return array


def native_views(views: Views, dealing: str = "strict") -> NativeViews:
    """Compact observations in two dimensions, or dicts, which get `dealing` if they have none."""
    if games := getattr(getattr(views, "unwrapped", None), "_games", None):
        views = games.compact()
    if isinstance(views, Mapping):
        views = views["view"] if "plans" in views and "view" in views else [views]
    if isinstance(views, list | tuple) and views and isinstance(views[0], Mapping):
        return [{"dealing": dealing, **view} for view in views]
    rows = np.asarray(views)
    if rows.dtype != np.uint8 or rows.shape[-1:] != (COMPACT,) or not rows.size:
        raise ValueError(
            f"expected views: dicts, compact observations of {COMPACT} uint8, or one "
            f"environment, not {rows.dtype} of shape {rows.shape}"
        )
    return rows.reshape(-1, COMPACT)


def rules_of(views: NativeViews) -> list[dict[str, Any]]:
    """Each view's suits and dealing rule, as settings."""
    if isinstance(views, np.ndarray):
        rules = views[:, [SUITS, RELAXED]].tolist()
        return [
            {"suits": suits, "dealing": "relaxed" if relaxed else "strict"}
            for suits, relaxed in rules
        ]
    return [{key: view[key] for key in ("suits", "dealing") if key in view} for view in views]


def native_seed(seed: SupportsIndex | None) -> int | None:
    """Gymnasium's seeds may be of any size, and ours have 64 bits."""
    if seed is None:
        return None
    if (number := operator.index(seed)) < 0:
        raise ValueError(f"a seed must be 0 or more, not {number}")
    return number if number < 2**64 else draw_seed(number)


def draw_seed(rng: Rng) -> int:
    return int(np.random.default_rng(rng).integers(2**64, dtype=np.uint64))


def has_own_generator(env: Env[Any, Any] | VectorEnv[Any, Any, Any]) -> bool:
    """Whether its `np_random` was set, which Gymnasium marks by this seed."""
    return env.np_random_seed == -1


def read_options(options: Mapping[str, Any] | None, *known: str) -> list[Any]:
    """The value of each known option, or `None`. A misspelt one would otherwise go unnoticed."""
    options = options or {}
    if unknown := [key for key in options if key not in known]:
        raise ValueError(f"reset has no option {unknown[0]!r}: choose from {', '.join(known)}")
    return [options.get(key) for key in known]
