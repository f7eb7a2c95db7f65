"""Who plays an evaluation's games. Players are pickled to reach other machines."""

import time
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._bot import Bot
from ._custom import PerGame, Search
from ._plans import PlanObservation
from ._settings import Deal, ObservationKind, Settings
from ._spaces import as_actions, plan_settings

#: Takes a batch of observations and their masks, and gives an action for each.
Policy = Callable[[NDArray[Any], NDArray[np.bool_]], ArrayLike]
#: For each deal, its record as a line of JSON and its seconds, once its game has ended.
Games = list[tuple[str, float] | None]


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


@dataclass
class BotPlayer:
    bot: Bot
    threads: int | None

    @property
    def name(self) -> str:
        return self.bot.name

    def header(self, deal: Deal, settings: Settings) -> str:
        return self.bot._bot.header(deal, settings)

    def play(self, deals: list[Deal], settings: Settings, games: Games) -> None:
        # Python objects share one interpreter lock, and may not expect threads.
        threads = self.threads or (1 if isinstance(self.bot, PerGame) else None)
        began = time.process_time()
        try:
            self.bot._bot.play(deals, settings, _native.thread_count(threads), games)
        finally:
            if isinstance(self.bot, Search):
                seconds = (time.process_time() - began) / max(1, len(deals))
                games[:] = [game and (game[0], seconds) for game in games]


@dataclass
class PolicyPlayer:
    policy: Policy | PlanPolicy
    name: str
    observation: ObservationKind
    seed: int
    weights_hash: str | None
    threads: int | None

    def header(self, deal: Deal, settings: Settings) -> str:
        return self._start([deal], settings).records()[0][0]

    def play(self, deals: list[Deal], settings: Settings, games: Games) -> None:
        began, batch = time.process_time(), self._start(deals, settings)
        choose = self.policy.policy if isinstance(self.policy, PlanPolicy) else self.policy
        try:
            while batch:
                observations, masks = batch.observe()
                batch.step(as_actions(choose(observations, masks.view(np.bool_)), len(batch)))
        finally:
            seconds = (time.process_time() - began) / max(1, len(deals))
            games[:] = [(line, seconds) if ended else None for line, ended in batch.records()]

    def _start(
        self, deals: list[Deal], settings: Settings
    ) -> _native.PolicyGames | _native.PlanPolicyGames:
        policy, player = self.policy, (self.name, self.seed, self.weights_hash)
        if not isinstance(policy, PlanPolicy):
            return _native.PolicyGames(deals, settings, self.observation, player)
        planner = plan_settings(policy.plans, policy.effort, policy.hints, {})
        kind, threads = policy.observation or self.observation, _native.thread_count(self.threads)
        return _native.PlanPolicyGames(deals, settings, planner, kind, player, threads)


#: `header` gives the record of a game with no moves yet, which states the player's terms. `play`
#: fills in `games`, and after an exception leaves those that had ended.
Player = BotPlayer | PolicyPlayer


#: What `evaluate` takes: a bot or its name, a policy, or the class of an `Agent`.
Contestant = str | Bot | Policy | PlanPolicy | type


@dataclass
class Shard:
    """Some deals of one mode, and the games on them so far."""

    number: int
    settings: Settings
    #: For each player, the deals that the record file lacks.
    deals: list[list[Deal]]
    #: The agent whose net finds the games' luck, if that is wanted, and on how many threads.
    judge: str | None
    threads: int | None
    #: The records of resumed games whose luck is not known.
    unjudged: list[str]
    games: list[Games] = field(default_factory=list)
    #: Lines of a `.luck` file, once all the work is done.
    luck: list[str] | None = None


def play_shard(players: list[Player], shard: Shard) -> Shard:
    for player, deals in zip(players, shard.deals, strict=True):
        shard.games.append([None] * len(deals))
        player.play(deals, shard.settings, shard.games[-1])
    records = shard.unjudged + [game[0] for games in shard.games for game in games if game]
    threads = _native.thread_count(shard.threads)
    shard.luck = _native.find_luck(records, shard.judge, threads) if shard.judge else []
    return shard
