"""Who plays an evaluation's games. Players are pickled to reach other machines."""

import hashlib
import inspect
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._bot import Bot
from ._content import Content
from ._custom import AGENT_NAME, SEARCH_NAME, CustomBot, PerGame, Search
from ._net import ValueNet
from ._settings import File, ObservationKind, PlannerKind
from ._spaces import Setup, as_actions, planner_settings

#: Takes a batch of observations and their masks, and gives an action for each. If it has a
#: parameter `games` with no default, that gets a number for each row, which stays with its game.
Policy = Callable[..., ArrayLike]


@dataclass(frozen=True)
class PlanPolicy:
    """A policy for `SpiderPlans-v0`, with its environment's arguments, for `evaluate`."""

    #: Takes a batch of observations, as a dict, and their masks, and gives an action for each.
    policy: Policy
    _: KW_ONLY
    plans: int | None = None
    effort: float = 1.0
    hints: bool = False
    planner: PlannerKind = "standard"
    #: By default, that of `evaluate`.
    observation: ObservationKind | None = None


#: What `evaluate` takes: a bot or its name, a policy, or the class of an `Agent`.
Contestant = str | Bot | Policy | PlanPolicy | type


class Player:
    """Any contestant, as `evaluate` plays it."""

    def __init__(self, agent: Contestant, setup: Setup, threads: int | None) -> None:
        self._names_itself = False
        if isinstance(agent, str):
            agent = Bot(agent)
        elif isinstance(agent, type):
            agent = PerGame(agent, name=agent.__name__)
        elif isinstance(agent, Search):
            self._names_itself = agent.name != SEARCH_NAME
        elif isinstance(agent, PerGame):
            self._names_itself = agent.name != AGENT_NAME or bool(agent._settings)
        elif type(agent) is Bot and agent.name.startswith(("exec:", "python:")):
            # Its files may have been edited since it started.
            agent = Bot(agent.name, seed=agent._bot.seed)
        elif isinstance(agent, PlanPolicy):
            planner = planner_settings(agent.plans, agent.effort, agent.hints, agent.planner)
            setup = Setup(setup.settings, agent.observation or setup.observation, planner)
        elif not isinstance(agent, Bot) and not callable(agent):
            raise TypeError(
                f"expected a bot's name, a function or a bot of your own, not {agent!r}"
            )
        #: A bot or a function.
        self.agent: Any = agent.policy if isinstance(agent, PlanPolicy) else agent
        # Python objects share one interpreter lock, and may not expect threads.
        self._threads = 1 if isinstance(agent, PerGame) and not threads else threads
        self._setup, self._takes_games = setup, _takes_games(self.agent)

    def identity(self, number: int, name: str | None, weights: File | None, is_kept: bool) -> Any:
        """What records say of it, as the first player or a later one.

        Its content takes time to find, so that is left out unless its games are kept or checked.
        """
        agent = code = self.agent
        if isinstance(agent, Bot):
            identity = agent._bot.identity()
        else:
            own = getattr(agent, "__name__", "<lambda>").replace("<lambda>", f"rival {number}")
            settings = _native.Env(self._setup).record("")["settings"]
            identity = {"name": own if number else "policy", "settings": settings}
        if isinstance(agent, Bot) and not isinstance(agent, CustomBot):
            if number == 0 and (name or weights):
                raise ValueError(
                    'a bot takes no `name` or `weights`: name its file, as in "neural:PATH"'
                )
            return identity
        if isinstance(agent, Search | PerGame):
            code = agent._value if isinstance(agent, Search) else agent._make
        if name is not None:
            identity["name"] = name
        if weights:
            identity["weights"] = hashlib.sha256(Path(weights).read_bytes()).hexdigest()
        elif isinstance(code, ValueNet):
            identity["weights"] = code._bot._bot.identity()["weights"]
        if not is_kept:
            return identity

        content = Content(code, is_whole=not (name or weights or self._names_itself))
        if isinstance(agent, PerGame) and "TextAgent" in content.names:
            # Its settings show only once one has been made.
            for text_agent in Content(code(0), is_whole=False).text_agents[:1]:
                identity["settings"] |= text_agent.settings
        identity["content"] = content.digest
        if content.unread:
            identity["doubt"] = (
                f"it has no name, and uses a {content.unread}, which can't be looked into. "
                "Give it a `name`, and change that whenever the player changes"
            )
        return identity

    def play(self, headers: list[tuple[int, str]], keep: Callable[[Any], object]) -> None:
        """`keep` gets each game as it ends."""
        if isinstance(self.agent, Bot):
            _native.play_games(self.agent._bot, headers, self._threads, keep)
        else:
            _native.play_policy(self._choose, self._setup, headers, self._threads, keep)

    def as_bot(self) -> _native.Bot:
        """The same player, for one game at a time."""
        if isinstance(self.agent, Bot):
            return self.agent._bot
        return _native.Bot.of_policy(self._choose, self._setup)

    def _choose(
        self, observations: Any, masks: NDArray[np.int8], games: NDArray[np.int64]
    ) -> NDArray[np.int64]:
        more = {"games": games} if self._takes_games else {}
        return as_actions(self.agent(observations, masks.view(np.bool_), **more), len(masks))


def _takes_games(policy: Any) -> bool:
    try:
        # A PyTorch module passes its arguments on to `forward`.
        parameters = inspect.signature(getattr(policy, "forward", policy)).parameters
    except (TypeError, ValueError):
        return False
    # One of the first two may have that name.
    games = parameters["games"] if "games" in list(parameters)[2:] else None
    return games is not None and games.default is games.empty
