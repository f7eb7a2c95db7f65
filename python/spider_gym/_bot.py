"""Bots as teachers: their advice, and all that they know of a view."""

from dataclasses import dataclass
from typing import Any, overload

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from . import _native
from ._many import ManyEnvs
from ._resets import native_views
from ._settings import ObservationKind, Views
from ._single import SingleEnv


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis:
    """The plans that a bot weighed in some views, view after view, and its own choice first."""

    #: For each view, how many plans it has. It has none if the bot would resign.
    counts: NDArray[np.int64]
    #: From here on, one for each plan: its moves, and its row as a plan environment would have it.
    moves: list[list[str]]
    plans: NDArray[Any]
    #: The hand-made score, which is 0 for the planner's favourite and less for the others.
    scores: NDArray[np.float64]
    #: The value function's chance of winning, and its ranking of the view's plans, in log-odds.
    values: NDArray[np.float64]
    advantages: NDArray[np.float64]
    #: How many rollouts it had, and their mean, which is NaN if it had none.
    rollouts: NDArray[np.int64]
    rollout_means: NDArray[np.float64]
    #: The bot's final estimate of winning after it.
    chances: NDArray[np.float64]

    @property
    def views(self) -> NDArray[np.int64]:
        """Each plan's view, as an index."""
        return np.repeat(np.arange(len(self.counts)), self.counts)


class Bot:
    """A bot by the name that `spider eval --agent` takes, such as "neural:effort=0.1".

    It sees only the player's view. It follows the games of one environment, and notices when they
    restart or leave its plan, so make one for each environment that you ask about.
    """

    def __init__(self, name: str, *, seed: int = 0) -> None:
        self._bot = _native.Bot(name, seed)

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
        In a plan environment it picks the listed plan that is most like its own.
        """
        games = env.unwrapped
        if isinstance(games, SingleEnv):
            return int(_native.advise(self._bot, games._games, 1)[0])
        if isinstance(games, ManyEnvs):
            return _native.advise(self._bot, games._games, games._threads)
        raise TypeError(
            "expected a SpiderEnv, a SpiderPlanEnv or a native vector of either, "
            f"not {type(games).__name__}"
        )

    def analyse(
        self,
        views: Views,
        *,
        observation: ObservationKind = "features",
        hints: bool = False,
        threads: int | None = None,
    ) -> Analysis:
        """Its candidates in each view, with their values and rollout means.

        `views` is one or many dicts or compact observations, or an environment. `observation` and
        `hints` choose the form of the plans' rows. It uses all cores, unless told.
        """
        fields = _native.analyse(self._bot, native_views(views), observation, hints, threads)
        return Analysis(**fields)

    def __getstate__(self) -> Any:
        return self._bot.__getnewargs__()

    def __setstate__(self, state: Any) -> None:
        self._bot = _native.Bot(*state)

    def __repr__(self) -> str:
        return f"Bot({self.name!r}, seed={self._bot.seed})"
