"""Who plays an evaluation's games. Players are pickled to reach other machines."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._bot import Bot
from ._content import Content
from ._custom import CustomBot, PerGame, Search
from ._net import ValueNet
from ._plans import PlanObservation
from ._settings import ObservationKind, Terms
from ._spaces import as_actions, plan_settings

#: Takes a batch of observations and their masks, and gives an action for each.
Policy = Callable[[NDArray[Any], NDArray[np.bool_]], ArrayLike]
#: A game's place in its shard, and its record as a line of JSON: with no moves yet, or at its end
#: and with its seconds.
Header = tuple[int, str]
Ended = tuple[int, str, float]


@dataclass(frozen=True)
class PlanPolicy:
    """A policy for `SpiderPlans-v0`, with its environment's arguments, for `evaluate`."""

    #: Takes a batch of observations, as a dict, and their masks, and gives an action for each.
    policy: Callable[[PlanObservation, NDArray[np.bool_]], ArrayLike]
    _: KW_ONLY
    plans: int = 16
    effort: float = 1.0
    hints: bool = False
    #: By default, that of `evaluate`.
    observation: ObservationKind | None = None


#: What `evaluate` takes: a bot or its name, a policy, or the class of an `Agent`.
Contestant = str | Bot | Policy | PlanPolicy | type


class Player:
    """Any contestant, as `evaluate` plays it."""

    def __init__(
        self,
        contestant: Contestant,
        observation: ObservationKind,
        terms: Terms,
        threads: int | None,
    ) -> None:
        self._is_class = isinstance(contestant, type)
        if isinstance(contestant, str):
            contestant = Bot(contestant)
        elif isinstance(contestant, type):
            contestant = PerGame(contestant, name=contestant.__name__)
        elif type(contestant) is Bot and contestant.name.startswith("exec:"):
            # Its files may have been edited since it started.
            contestant = Bot(contestant.name, seed=contestant._seed)
        elif not isinstance(contestant, Bot | PlanPolicy) and not callable(contestant):
            raise TypeError(
                f"expected a bot's name, a function or a bot of your own, not {contestant!r}"
            )
        self.agent: Bot | Policy | PlanPolicy = contestant
        own_kind = contestant.observation if isinstance(contestant, PlanPolicy) else None
        self._kind, self._terms, self._threads = own_kind or observation, terms, threads

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.agent, Bot) and not isinstance(self.agent, CustomBot)

    def identity(self, usual_name: str, given: Mapping[str, Any], *, is_kept: bool) -> Any:
        """What records say of it. `given` has any name, seed and weights from `evaluate`.

        Its content takes time to find, so that is left out unless its games are kept or checked.
        """
        agent = self.agent
        if isinstance(agent, Bot):
            identity = agent._bot.identity()
        else:
            identity = {"name": usual_name, "settings": self._environment().record("")["settings"]}
        if isinstance(agent, Search) and isinstance(agent._value, ValueNet):
            identity["weights"] = agent._value._bot._bot.identity()["weights"]
        identity |= {key: value for key, value in given.items() if value is not None}
        if self.is_built_in or not is_kept:
            return identity

        is_named = bool(given.get("name") or given.get("weights")) or self._names_itself()
        content = Content(self._code(), is_whole=not is_named)
        if isinstance(agent, PerGame) and "TextAgent" in content.names:
            # Its settings show only once one has been made.
            for text_agent in Content(agent._make(0), is_whole=False).text_agents[:1]:
                identity["settings"] |= text_agent.settings
        identity["content"] = content.digest
        if content.unread:
            identity["doubt"] = (
                f"it has no name, and uses a {content.unread}, which can't be looked into. "
                "Give it a `name`, and change that whenever the player changes"
            )
        return identity

    def _names_itself(self) -> bool:
        agent = self.agent
        if not isinstance(agent, CustomBot) or self._is_class:
            return False
        return agent.name != agent._USUAL_NAME or bool(getattr(agent, "_settings", None))

    def _code(self) -> object:
        if isinstance(self.agent, Search):
            return self.agent._value
        return self.agent._make if isinstance(self.agent, PerGame) else self._policy()

    def _policy(self) -> Any:
        return self.agent.policy if isinstance(self.agent, PlanPolicy) else self.agent

    def _environment(self) -> _native.Env:
        planner = _planner(self.agent) if isinstance(self.agent, PlanPolicy) else None
        return _native.Env(self._terms, self._kind, planner)

    def play(self, headers: list[Header], keep: Callable[[Ended], object]) -> None:
        """`keep` gets each game as it ends."""
        # Python objects share one interpreter lock, and may not expect threads.
        is_alone = isinstance(self.agent, PerGame) and not self._threads
        threads = 1 if is_alone else _native.thread_count(self._threads)
        if isinstance(self.agent, Bot):
            self.agent._bot.play(headers, threads, keep)
        elif isinstance(self.agent, PlanPolicy):
            planner = _planner(self.agent)
            _native.play_plans(self._choose, headers, planner, self._kind, threads, keep)
        else:
            _native.play_moves(self._choose, headers, self._terms, self._kind, keep)

    def _choose(self, observations: Any, masks: NDArray[np.int8]) -> NDArray[np.int64]:
        return as_actions(self._policy()(observations, masks.view(np.bool_)), len(masks))


def _planner(policy: PlanPolicy) -> dict[str, Any]:
    return plan_settings(policy.plans, policy.effort, policy.hints, {})


def rivals(against: Any) -> Iterable[tuple[str | None, Contestant]]:
    """Each with the name that a dict gives it."""
    if isinstance(against, Mapping):
        return against.items()
    is_one = isinstance(against, str) or callable(against) or not isinstance(against, Iterable)
    return [(None, rival) for rival in ([against] if is_one else against)]
