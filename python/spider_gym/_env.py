"""One game at a time, a move at a time."""

import operator
from typing import Any, SupportsIndex

from numpy.typing import NDArray

from ._single import SingleEnv


class _ActionOfMove(int):
    """An action that remembers its move, since its number names no particular empty column."""

    move: str


class SpiderEnv(SingleEnv[NDArray[Any]]):
    """Spider Solitaire. `gymnasium.make("spider_gym:Spider-v0")` makes one.

    An action that the mask forbids changes nothing, and sets `info["illegal_action"]`. With
    `strict_actions` it raises `InvalidAction` instead.

    `pickle` and `deepcopy` keep the true hidden cards. To look ahead honestly, use `sample`.
    """

    def action_of(self, move: str) -> int:
        """The action for "resign", or for a legal move such as "4>8:3" or "deal".

        Given to `step` as it is, it plays that very move, into whichever empty column it names.
        """
        action = _ActionOfMove(self._games.action_of(move))
        action.move = move
        return action

    def move_of(self, action: SupportsIndex) -> str | None:
        """The move that an action plays now, or "resign", or `None` if it breaks the rules."""
        return self._games.move_of(operator.index(action), getattr(action, "move", None))
