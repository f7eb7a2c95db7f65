"""Observations and actions as arrays."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Space
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._settings import ObservationKind, PlannerKind, Terms

DEAL = _native.ACTIONS - 2
RESIGN = _native.ACTIONS - 1
COMPACT, COMPACT_PLAN = _native.widths("compact")


class Setup(NamedTuple):
    """What a native environment is made from."""

    settings: Terms
    observation: ObservationKind
    #: The planner's settings, if an action is a plan.
    planner: dict[str, Any] | None = None

    def spaces(self) -> tuple[Space[Any], Space[Any]]:
        """Those of one game's observations and actions."""
        kind = self.observation
        high = {"compact": 255, "feature_bytes": _native.FEATURE_ONE, "features": 1}[kind]
        box = partial(Box, 0, high, dtype=np.float32 if kind == "features" else np.uint8)
        width, plan_width = _native.widths(kind)
        if self.planner is None:
            return box((width,)), Discrete(_native.ACTIONS)
        plans = int(self.planner["plans"])
        return Dict(view=box((width,)), plans=box((plans, plan_width))), Discrete(plans)


def state_space() -> Box:
    """That of one game's `state()`."""
    return Box(0, 255, (_native.STATE,), np.uint8)


def planner_settings(
    plans: int | None, effort: float, hints: bool, planner: PlannerKind
) -> dict[str, Any]:
    usual = 32 if str(planner).lower() == "wide" else 16
    return {
        "plans": usual if plans is None else plans,
        "effort": effort,
        "hints": hints,
        "planner": planner,
    }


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
    if array.dtype != np.uint8 or array.shape[-1:] not in [(COMPACT,), (COMPACT_PLAN,)]:
        raise ValueError(
            f"expected rows of {COMPACT} uint8, or of {COMPACT_PLAN} for plans, "
            f"not {array.dtype} of shape {array.shape}"
        )
    rows = _native.expand(np.ascontiguousarray(array.reshape(-1, array.shape[-1])), "features")
    return rows.reshape(*array.shape[:-1], rows.shape[1])
