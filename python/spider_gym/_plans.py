"""The game, played a plan at a time."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

from numpy.typing import ArrayLike, NDArray

from . import _native
from ._many import ManyEnvs, Step
from ._settings import PlannerKind
from ._single import SingleEnv
from ._spaces import planner_settings

#: `view` holds the table as it is, and `plans` a row for each plan, padded with zeros.
PlanObservation = dict[str, NDArray[Any]]
#: The index of a listed plan, or any legal moves.
PlanAction = SupportsIndex | Sequence[str]


class _WithPlans:
    """Adds the planner's arguments to those of an environment."""

    _planner: dict[str, Any] | None

    def __init__(
        self,
        *args: int,
        plans: int | None = None,
        effort: float = 1.0,
        hints: bool = False,
        planner: PlannerKind = "standard",
        **others: Any,
    ) -> None:
        if "mask" in others:
            raise ValueError("`mask` is a setting for single moves, and doesn't apply to plans")
        self._planner = planner_settings(plans, effort, hints, planner)
        super().__init__(*args, **{"move_limit": _native.MOVE_LIMIT, **others})


class SpiderPlanEnv(_WithPlans, SingleEnv[PlanObservation]):
    """An action picks a plan, and a step plays it through to the next new card.

    `gymnasium.make("spider_gym:SpiderPlans-v0")` makes one. Where the planner finds no way on, the
    game is resigned.

    Args:
        plans: The most plans in a position: 16 by default, or 32 with the wide planner.
        effort: Scales the planner's work. At 1 the standard one is as patient as `heuristic`.
        hints: Whether observations and `plans()` tell each plan's hand-made score.
        planner: "wide" looks as widely as `neural` does, and takes several times as long.
        others: As for `SpiderEnv`, but `move_limit` is 5,000 by default, and there is no `mask`.
    """

    def step(self, action: PlanAction) -> tuple[PlanObservation, float, bool, bool, dict[str, Any]]:
        """Plays a listed plan, or any list of legal moves, which may end in "resign".

        An illegal move sets `info["illegal_action"]`. The list then changes nothing, unless it has
        already shown a card, in which case its moves so far stand. An empty list resigns.
        """
        return super().step(action)  # type: ignore[arg-type]

    def _play(self, action: Any) -> tuple[float, str | None]:
        return self._games.play(_moves(action)) if _is_moves(action) else super()._play(action)

    def plans(self) -> list[dict[str, Any]]:
        """For each allowed action, its `moves`, their `end`, and the views that they lead to."""
        return self._games.plans()


class SpiderPlanVectorEnv(_WithPlans, ManyEnvs[PlanObservation]):
    """Many `SpiderPlanEnv`s. `gymnasium.make_vec("spider_gym:SpiderPlans-v0", num_envs)` makes one.

    It takes the arguments of that class and of `SpiderVectorEnv`.
    """

    def step(self, actions: ArrayLike | Sequence[PlanAction]) -> Step[PlanObservation]:
        """Plays a listed plan or a list of moves in each environment, as `SpiderPlanEnv` does."""
        return self._step(actions, None)

    def _play(self, actions: Any, out: tuple[Any, Any] | None) -> Step[PlanObservation]:
        if not (isinstance(actions, list | tuple) and any(map(_is_moves, actions))):
            return super()._play(actions, out)
        each = [_moves(own) if _is_moves(own) else operator.index(own) for own in actions]
        return self._games.play(each, self._strict_actions)

    def plans(self) -> list[list[dict[str, Any]]]:
        """What `SpiderPlanEnv.plans` gives, for each environment."""
        return self._games.plans()


def _is_moves(action: object) -> bool:
    return isinstance(action, list | tuple | str)


def _moves(action: Sequence[Any]) -> list[str]:
    if isinstance(action, str) or not all(isinstance(move, str) for move in action):
        raise TypeError(f'expected a list of moves such as ["4>8:1", "deal"], not {action!r:.80}')
    return list(action)
