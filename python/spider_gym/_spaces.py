"""Observations and actions as arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._settings import ObservationKind

DEAL = _native.ACTIONS - 2
RESIGN = _native.ACTIONS - 1


def observation_space(kind: ObservationKind) -> Box:
    if kind == "compact":
        return Box(0, 255, (_native.COMPACT,), np.uint8)
    if kind == "feature_bytes":
        return Box(0, _native.FEATURE_ONE, (_native.FEATURES,), np.uint8)
    return Box(0, 1, (_native.FEATURES,), np.float32)


def plan_space(kind: ObservationKind, plans: int) -> Dict:
    view = observation_space(kind)
    width = _native.COMPACT_PLAN if kind == "compact" else _native.FEATURES_PLAN
    rows = Box(0, view.high[0], (plans, width), np.float32 if kind == "features" else np.uint8)
    return Dict(view=view, plans=rows)


def plan_settings(
    plans: int, effort: float, hints: bool, others: Mapping[str, Any]
) -> dict[str, Any]:
    if "mask" in others:
        raise ValueError("`mask` is a setting for single moves, and doesn't apply to plans")
    return {"plans": plans, "effort": effort, "hints": hints}


def action_space(actions: int = _native.ACTIONS) -> "Discrete[np.int64]":
    return Discrete(actions)


def as_actions(actions: ArrayLike, count: int) -> NDArray[np.int64]:
    array = np.asarray(actions)
    if array.dtype.kind not in "iu":
        raise TypeError(f"actions must be whole numbers, not {array.dtype}")
    if array.shape != (count,):
        raise ValueError(f"expected {count} actions in one dimension, not the shape {array.shape}")
    return np.ascontiguousarray(array, np.int64)


def to_features(compact: NDArray[Any]) -> NDArray[np.float32]:
    """Turns `compact` observations or plans, along the last axis, into `features`."""
    array = np.asarray(compact)
    if array.dtype == np.uint8 and array.shape[-1:] == (_native.COMPACT_PLAN,):
        rows = np.ascontiguousarray(array.reshape(-1, _native.COMPACT_PLAN))
        return _native.expand_plans(rows).reshape(*array.shape[:-1], _native.FEATURES_PLAN)
    if array.dtype != np.uint8 or array.shape[-1:] != (_native.COMPACT,):
        raise ValueError(
            f"expected rows of {_native.COMPACT} uint8, or of {_native.COMPACT_PLAN} for plans, "
            f"not {array.dtype} of shape {array.shape}"
        )
    rows = np.ascontiguousarray(array.reshape(-1, _native.COMPACT))
    return _native.expand(rows, "features").reshape(*array.shape[:-1], _native.FEATURES)
