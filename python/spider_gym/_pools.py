"""Pools of deals, for one game or many."""

from numpy.typing import ArrayLike

from . import _native
from ._resets import native_deals, native_weights
from ._settings import Deals


class WithPool:
    """An environment that can draw its random games from a set."""

    _games: _native.Env | _native.Batch

    def set_deals(self, deals: Deals | None, weights: ArrayLike | None = None) -> None:
        """Draws later games from this set, or with `None` from all the training deals.

        The deals are indexed from 0, in the order in which `spider_gym.deals` lists them.
        """
        each = None if weights is None else native_weights(weights).tolist()
        self._games.set_deals(native_deals(deals), each)

    def set_weights(self, weights: ArrayLike) -> None:
        """Draws each of the pool's deals in proportion to its weight, from the next game on."""
        self._games.set_weights(native_weights(weights))
