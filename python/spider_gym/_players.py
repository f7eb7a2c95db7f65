"""Who plays an evaluation's games. Players are pickled to reach other machines."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._bot import Bot
from ._settings import Deal, ObservationKind, Settings
from ._spaces import as_actions

#: Takes a batch of observations and their masks, and gives an action for each.
Policy = Callable[[NDArray[Any], NDArray[np.bool_]], ArrayLike]
#: For each deal, its record as a line of JSON and its seconds, once its game has ended.
Games = list[tuple[str, float] | None]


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
        self.bot._bot.play(deals, settings, self.threads, games)


@dataclass
class PolicyPlayer:
    policy: Policy
    name: str
    observation: ObservationKind
    seed: int
    weights_hash: str | None

    def header(self, deal: Deal, settings: Settings) -> str:
        return self._start([deal], settings).records()[0][0]

    def play(self, deals: list[Deal], settings: Settings, games: Games) -> None:
        began, batch = time.process_time(), self._start(deals, settings)
        try:
            while batch:
                observations, masks = batch.observe()
                batch.step(as_actions(self.policy(observations, masks.view(np.bool_)), len(batch)))
        finally:
            seconds = (time.process_time() - began) / max(1, len(deals))
            games[:] = [(line, seconds) if ended else None for line, ended in batch.records()]

    def _start(self, deals: list[Deal], settings: Settings) -> _native.PolicyGames:
        return _native.PolicyGames(
            deals, settings, self.observation, self.name, self.seed, self.weights_hash
        )


#: `header` gives the record of a game with no moves yet, which states the player's terms. `play`
#: fills in `games`, and after an exception leaves those that had ended.
Player = BotPlayer | PolicyPlayer


@dataclass
class Shard:
    """Some deals of one mode, and the games on them so far."""

    number: int
    settings: Settings
    #: For each player, the deals that the record file lacks.
    deals: list[list[Deal]]
    games: list[Games] = field(default_factory=list)


def play_shard(players: list[Player], shard: Shard) -> list[Games]:
    for player, deals in zip(players, shard.deals, strict=True):
        shard.games.append([None] * len(deals))
        player.play(deals, shard.settings, shard.games[-1])
    return shard.games
