"""The game, played a plan at a time."""

from typing import Any

from numpy.typing import NDArray

from . import _native
from ._many import ManyEnvs
from ._single import SingleEnv

#: `view` holds the table as it is, and `plans` a row for each plan, padded with zeros.
PlanObservation = dict[str, NDArray[Any]]


class _WithPlans:
    """Adds the planner's arguments to those of an environment."""

    _planner: dict[str, Any] | None

    def __init__(
        self, *args: int, plans: int = 16, effort: float = 1.0, hints: bool = False, **others: Any
    ) -> None:
        if "mask" in others:
            raise ValueError("`mask` is a setting for single moves, and doesn't apply to plans")
        self._planner = {"plans": plans, "effort": effort, "hints": hints}
        super().__init__(*args, **{"move_limit": _native.MOVE_LIMIT, **others})


class SpiderPlanEnv(_WithPlans, SingleEnv[PlanObservation]):
    """An action picks a plan, and a step plays it through to the next new card.

    `gymnasium.make("spider_gym:SpiderPlans-v0")` makes one. Where the planner finds no way on, the
    game is resigned.

    Args:
        plans: The most plans in a position.
        effort: Scales the planner's work. At 1 it is as patient as `heuristic`.
        hints: Whether observations and `plans()` tell each plan's hand-made score.
        others: As for `SpiderEnv`, but `move_limit` is 5,000 by default, and there is no `mask`.
    """

    def plans(self) -> list[dict[str, Any]]:
        """For each allowed action, its `moves`, their `end`, and the views that they lead to."""
        return self._games.plans()


class SpiderPlanVectorEnv(_WithPlans, ManyEnvs[PlanObservation]):
    """Many `SpiderPlanEnv`s. `gymnasium.make_vec("spider_gym:SpiderPlans-v0", num_envs)` makes one.

    It takes the arguments of that class and of `SpiderVectorEnv`.
    """

    def plans(self) -> list[list[dict[str, Any]]]:
        """What `SpiderPlanEnv.plans` gives, for each environment."""
        return self._games.plans()
