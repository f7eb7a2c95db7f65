"""Who plays an evaluation's games. Players are pickled to reach other machines."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._bot import Bot
from ._settings import Deal, ObservationKind, Settings
from ._spaces import as_actions

#: Takes a batch of observations and their masks, and gives an action for each.
Policy = Callable[[NDArray[Any], NDArray[np.bool_]], ArrayLike]
#: Records as lines of JSON, and the seconds that their games took.
Games = tuple[list[str], float]


class Player(Protocol):
    @property
    def name(self) -> str: ...
    def play(self, deals: list[Deal], settings: Settings) -> Games: ...


@dataclass
class BotPlayer:
    bot: Bot
    threads: int | None

    @property
    def name(self) -> str:
        return self.bot.name

    def play(self, deals: list[Deal], settings: Settings) -> Games:
        return self.bot._bot.play(deals, settings, self.threads)


@dataclass
class PolicyPlayer:
    policy: Policy
    name: str
    observation: ObservationKind
    seed: int
    weights_hash: str | None

    def play(self, deals: list[Deal], settings: Settings) -> Games:
        began = time.process_time()
        games = _native.Sitting(
            deals, settings, self.observation, self.name, self.seed, self.weights_hash
        )
        while games:
            observations, masks = games.observe()
            games.step(as_actions(self.policy(observations, masks.view(np.bool_)), len(games)))
        return games.records(), time.process_time() - began


def play_shard(players: list[Player], deals: list[Deal], settings: Settings) -> list[Games]:
    return [player.play(deals, settings) for player in players]
