"""The built-in bots, as teachers."""

from typing import Any, overload

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from . import _native
from ._env import SpiderEnv
from ._vector import SpiderVectorEnv


class Bot:
    """A bot by the name that `spider eval --agent` takes, such as "neural:effort=0.1".

    It sees only the player's view. It follows the games of one environment, and notices when they
    restart or leave its plan, so make one for each environment that you ask about.
    """

    def __init__(self, name: str, *, seed: int = 0) -> None:
        self._bot = _native.Bot(name, seed)
        self._seed = seed

    @property
    def name(self) -> str:
        """Its name, with its settings."""
        return self._bot.name

    @overload
    def act(self, env: gymnasium.Env[Any, Any]) -> int: ...
    @overload
    def act(self, env: VectorEnv[Any, Any, Any]) -> NDArray[np.int64]: ...
    def act(
        self, env: gymnasium.Env[Any, Any] | VectorEnv[Any, Any, Any]
    ) -> int | NDArray[np.int64]:
        """Its action in an environment, or in each of a vector's. It plays nothing itself.

        The mask always allows the action. Where the mask forbids the bot's own choice, it deals or
        makes some other move, so give a teacher `mask={"resign": "always"}` to let it give up.
        """
        games = env.unwrapped
        if isinstance(games, SpiderEnv):
            return self._bot.act(games._games)
        if isinstance(games, SpiderVectorEnv):
            return self._bot.act_all(games._games)
        raise TypeError(f"expected a SpiderEnv or a SpiderVectorEnv, not {type(games).__name__}")

    def __getstate__(self) -> tuple[str, int]:
        return self.name, self._seed

    def __setstate__(self, state: tuple[str, int]) -> None:
        self._bot, self._seed = _native.Bot(*state), state[1]

    def __repr__(self) -> str:
        return f"Bot({self.name!r}, seed={self._seed})"
