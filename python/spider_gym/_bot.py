"""Bots as teachers: their advice, and all that they know of a view."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, overload

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from . import _native
from ._many import ManyEnvs
from ._plans import SpiderPlanEnv
from ._resets import native_views
from ._settings import ObservationKind, Views
from ._single import SingleEnv
from ._text import SpiderTextEnv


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
    def act(self, env: SpiderTextEnv) -> str: ...
    @overload
    def act(self, env: gymnasium.Env[Any, Any]) -> int: ...
    @overload
    def act(self, env: VectorEnv[Any, Any, Any]) -> NDArray[np.int64]: ...
    def act(self, env: gymnasium.Env[Any, Any] | VectorEnv[Any, Any, Any]) -> Any:
        """Its action in an environment, or in each of a vector's. It plays nothing itself.

        The mask always allows the action. Where the mask forbids the bot's own choice, it deals or
        makes some other move, so give a teacher `mask={"resign": "always"}` to let it give up.
        In a plan environment it picks the listed plan that it judges best, or if it judges none,
        the one most like its own. In a text environment it gives a reply such as "Answer: plan 2".
        """
        if isinstance(text := env.unwrapped, SpiderTextEnv):
            return f"Answer: {self._answer(text)}"
        games, threads = _native_games(env)
        actions = _native.advise(self._bot, games, threads)
        return actions if isinstance(env, VectorEnv) else int(actions[0])

    def _answer(self, text: SpiderTextEnv) -> str | None:
        if not text._plans:
            return text._env.move_of(_native.advise(self._bot, text._env._games, 1)[0])
        listed = SpiderPlanEnv.from_view(text.view(), 0, plans=text._plans)
        if not listed.plans()[0]["moves"]:
            return "resign"
        return f"plan {_native.advise(self._bot, listed._games, 1)[0] + 1}"

    @overload
    def plan(self, env: gymnasium.Env[Any, Any]) -> list[str]: ...
    @overload
    def plan(self, env: VectorEnv[Any, Any, Any]) -> list[list[str]]: ...
    def plan(self, env: gymnasium.Env[Any, Any] | VectorEnv[Any, Any, Any]) -> Any:
        """Its very own moves up to the next new card, for a plan environment's `step`.

        They end in "resign" if it gives up. Followed from a game's start, they make the game that
        `evaluate` gets from it.
        """
        plans = _native.own_plans(self._bot, *_native_games(env))
        return plans if isinstance(env, VectorEnv) else plans[0]

    def judge(
        self, env: gymnasium.Env[Any, Any], choices: Iterable[str | Sequence[str]] | None = None
    ) -> NDArray[np.float64]:
        """The chance of winning after each choice, by its value net. It sees only the view.

        A choice is a move or a list of moves, or in a text environment a reply. By default they are
        the listed plans. Resigning gets 0, and what can't be played NaN.
        """
        games = env.unwrapped
        if not isinstance(games, SingleEnv | SpiderTextEnv):
            raise TypeError(f"expected one of our single environments, not {type(games).__name__}")
        if isinstance(choices, str):
            raise TypeError("`choices` must be a list, even of one choice")
        if choices is None and not isinstance(games, SpiderPlanEnv | SpiderTextEnv):
            raise ValueError("this environment lists no plans, so give it `choices`")
        if choices is None:
            lists = [plan["moves"] for plan in games.plans()]  # type: ignore[union-attr]
        elif isinstance(games, SpiderTextEnv):
            turn = games._in_words()
            # A bad reply has no moves, and stands here for an illegal one.
            lists = [turn.hear(reply, 0, 1)[0] or [""] for reply in choices]  # type: ignore[arg-type]
        else:
            lists = [[own] if isinstance(own, str) else list(own) for own in choices]
        return np.array(_native.judge_moves(self._bot, games.view(), lists), np.float64)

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


def _native_games(
    env: gymnasium.Env[Any, Any] | VectorEnv[Any, Any, Any],
) -> tuple[_native.Env | _native.Batch, int]:
    """With the threads to use on them."""
    games = env.unwrapped
    if isinstance(games, SpiderTextEnv):
        games = games._env
    if isinstance(games, SingleEnv):
        return games._games, 1
    if isinstance(games, ManyEnvs):
        return games._games, games._threads
    raise TypeError(
        "expected a SpiderEnv, a SpiderPlanEnv, a native vector of either, or a SpiderTextEnv, "
        f"not {type(games).__name__}"
    )
