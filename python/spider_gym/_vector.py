"""Many games, stepped together in native code, a move at a time."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Unpack

from . import _native, _spaces
from ._many import ManyEnvs, Step
from ._settings import ObservationKind, Settings, check_names


class SpiderVectorEnv(ManyEnvs[NDArray[Any]]):
    """Many `SpiderEnv`s. `gymnasium.make_vec("spider_gym:Spider-v0", num_envs)` makes one.

    A step releases the GIL, and returns arrays that are never written again. An environment's
    games depend on the seed, its index and its actions, and not on `num_envs` or `threads`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        *,
        observation: ObservationKind = "features",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        strict_actions: bool = False,
        **settings: Unpack[Settings],
    ) -> None:
        check_names(settings, "SpiderVectorEnv")
        mode = AutoresetMode(autoreset_mode)
        games = _native.Batch(settings, observation, num_envs, mode.name.lower(), max_episode_steps)
        spaces = _spaces.observation_space(observation), _spaces.action_space()
        super().__init__(games, num_envs, spaces, mode, threads, render_mode, strict_actions)

    def step_into(
        self, actions: ArrayLike, observations: NDArray[Any], action_masks: NDArray[np.int8]
    ) -> Step[NDArray[Any]]:
        """The same as `step`, but writes into your own arrays, such as rows of a rollout buffer."""
        out = observations, action_masks
        return self._concluded(self._games.step(self._checked(actions), out))
