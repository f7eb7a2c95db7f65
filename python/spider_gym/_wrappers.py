"""Wrappers for libraries that want the mask elsewhere than in `info`."""

from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import NDArray


class MaskInObservation(
    gymnasium.ObservationWrapper[dict[str, NDArray[Any]], SupportsIndex, NDArray[Any]],
    RecordConstructorArgs,
):
    """Observes a dict of `observations` and `action_mask`, as RLlib's masking module wants."""

    def __init__(self, env: gymnasium.Env[NDArray[Any], SupportsIndex]) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        masks = Box(0, 1, env.get_wrapper_attr("action_masks")().shape, np.float32)
        self.observation_space = Dict(observations=env.observation_space, action_mask=masks)

    def observation(self, observation: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Adds the mask."""
        mask = self.env.get_wrapper_attr("action_masks")()
        return {"observations": observation, "action_mask": mask.astype(np.float32)}
