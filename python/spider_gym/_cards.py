"""What the hidden cards are likely to be, and what can be done by one who sees them."""

from collections.abc import Mapping
from typing import Any, Literal

import gymnasium

from . import _native
from ._resets import native_deal, native_views
from ._settings import Deal, Layout, Views
from ._single import SingleEnv
from ._text import SpiderTextEnv


def odds(view: Views) -> dict[str, float]:
    """The chance that the next card to be turned or dealt is each card that is still unseen.

    `view` is a dict, a compact observation or an environment, and nothing hidden is used. For the
    last two, the suits in play are called S, H, D and C, in that order.
    """
    return _native.odds(native_views(view))


def solve(
    position: Deal | gymnasium.Env[Any, Any],
    *,
    seconds: float = 10,
    suits: int | None = None,
    layout: Layout | None = None,
    dealing: Literal["strict", "relaxed"] = "strict",
    threads: int | None = 1,
) -> dict[str, Any]:
    """Seeing every card, looks for a win.

    It returns a `verdict`, which is "won", "unwinnable" or "unknown", and the `moves` of a win.

    Args:
        position: A position, an id, or an environment, whose game is solved from where it stands.
        suits, layout: Those of an id.
        dealing: The rule for a position or an id.
    """
    games = getattr(position, "unwrapped", None)
    if isinstance(games, SpiderTextEnv):
        games = games._env
    if isinstance(games, SingleEnv):
        return _native.solve(games._games, seconds, threads)
    if isinstance(position, gymnasium.Env) or games is not None:
        raise TypeError(
            f"expected a position, an id or one environment, not {type(games).__name__}"
        )
    if isinstance(position, Mapping) and "face_up" in position:
        raise ValueError(
            "the solver needs a position, but this is a view, which has no hidden cards"
        )
    problem = {
        "position": native_deal(position),
        "suits": suits,
        "layout": layout or {},
        "dealing": dealing,
    }
    return _native.solve(problem, seconds, threads)
