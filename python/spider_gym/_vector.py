"""Many games, stepped together in native code, a move at a time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._many import ManyEnvs, Step


class SpiderVectorEnv(ManyEnvs[NDArray[Any]]):
    """Many `SpiderEnv`s. `gymnasium.make_vec("spider_gym:Spider-v0", num_envs)` makes one.

    A step releases the GIL, and returns arrays that are never written again. An environment's
    games depend on the seed, its index and its actions, and not on `num_envs` or `threads`.
    """

    def step_into(
        self, actions: ArrayLike, observations: NDArray[Any], action_masks: NDArray[np.int8]
    ) -> Step[NDArray[Any]]:
        """The same as `step`, but writes into your own arrays, such as rows of a rollout buffer."""
        return self._step(actions, (observations, action_masks))
