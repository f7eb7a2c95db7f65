"""Observations and actions as arrays."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._settings import ObservationKind

DEAL = _native.ACTIONS - 2
RESIGN = _native.ACTIONS - 1


def observation_space(kind: ObservationKind) -> Box:
    if kind == "compact":
        return Box(0, 255, (_native.COMPACT,), np.uint8)
    return Box(0, 1, (_native.FEATURES,), np.float32)


def action_space() -> "Discrete[np.int64]":
    return Discrete(_native.ACTIONS)


def as_actions(actions: ArrayLike, count: int) -> NDArray[np.int64]:
    array = np.asarray(actions)
    if array.dtype.kind not in "iu":
        raise TypeError(f"actions must be whole numbers, not {array.dtype}")
    if array.shape != (count,):
        raise ValueError(f"expected {count} actions in one dimension, not the shape {array.shape}")
    return np.ascontiguousarray(array, np.int64)


def to_features(compact: NDArray[Any]) -> NDArray[np.float32]:
    """Turns `compact` observations, along the last axis, into `features`."""
    array = np.asarray(compact)
    if array.dtype != np.uint8 or array.shape[-1:] != (_native.COMPACT,):
        raise ValueError(
            f"expected rows of {_native.COMPACT} uint8, not {array.dtype} of shape {array.shape}"
        )
    features = _native.expand(array.reshape(-1, _native.COMPACT))
    return features.reshape(*array.shape[:-1], _native.FEATURES)
