"""The game, played a plan at a time."""

from __future__ import annotations

from typing import Any

from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native, _spaces
from ._many import ManyEnvs
from ._settings import ObservationKind, PlanEnvSettings, check_names
from ._single import SingleEnv

#: `view` holds the table as it is, and `plans` a row for each plan, padded with zeros.
PlanObservation = dict[str, NDArray[Any]]


class SpiderPlanEnv(SingleEnv[PlanObservation]):
    """An action picks a plan, and a step plays it through to the next new card.

    `gymnasium.make("spider_gym:SpiderPlans-v0")` makes one. Where the planner finds no way on, the
    game is resigned.

    Args:
        plans: The most plans in a position.
        effort: Scales the planner's work. At 1 it is as patient as `heuristic`.
        hints: Whether observations and `plans()` tell each plan's hand-made score.
        settings: As for `SpiderEnv`, but `move_limit` is 5,000 by default, and there is no `mask`.
    """

    def __init__(
        self,
        *,
        plans: int = 16,
        effort: float = 1.0,
        hints: bool = False,
        observation: ObservationKind = "features",
        render_mode: str | None = None,
        strict_actions: bool = False,
        **settings: Unpack[PlanEnvSettings],
    ) -> None:
        check_names(settings, "SpiderPlanEnv")
        planner = _spaces.plan_settings(plans, effort, hints, settings)
        games = _native.Env({"move_limit": _native.MOVE_LIMIT, **settings}, observation, planner)
        super().__init__(games, render_mode, strict_actions)
        self.observation_space = _spaces.plan_space(observation, int(plans))
        self.action_space = _spaces.action_space(int(plans))

    def plans(self) -> list[dict[str, Any]]:
        """For each allowed action, its `moves`, their `end`, and the views that they lead to."""
        return self._games.plans()


class SpiderPlanVectorEnv(ManyEnvs[PlanObservation]):
    """Many `SpiderPlanEnv`s. `gymnasium.make_vec("spider_gym:SpiderPlans-v0", num_envs)` makes one.

    It takes the arguments of that class and of `SpiderVectorEnv`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        *,
        plans: int = 16,
        effort: float = 1.0,
        hints: bool = False,
        observation: ObservationKind = "features",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        strict_actions: bool = False,
        **settings: Unpack[PlanEnvSettings],
    ) -> None:
        check_names(settings, "SpiderPlanVectorEnv")
        mode = AutoresetMode(autoreset_mode)
        planner = _spaces.plan_settings(plans, effort, hints, settings)
        rules = {"move_limit": _native.MOVE_LIMIT, **settings}
        games = _native.Batch(
            rules, observation, num_envs, mode.name.lower(), max_episode_steps, planner
        )
        spaces = _spaces.plan_space(observation, int(plans)), _spaces.action_space(int(plans))
        super().__init__(games, num_envs, spaces, mode, threads, render_mode, strict_actions)

    def plans(self) -> list[list[dict[str, Any]]]:
        """What `SpiderPlanEnv.plans` gives, for each environment."""
        return self._games.plans()
