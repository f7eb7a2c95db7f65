"""`spider eval`, for policies written in Python."""

from __future__ import annotations

import hashlib
import os
import warnings
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._bot import Bot
from ._players import BotPlayer, Games, Player, Policy, PolicyPlayer, play_shard
from ._settings import Deal, ObservationKind, Settings, Terms

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Report(dict[str, Any]):
    """What `spider eval --json` prints, as a dict. Printing it gives the usual tables."""

    _tables = ""

    def __str__(self) -> str:
        return self._tables


def evaluate(
    policy: Policy | str,
    *,
    against: str | Iterable[str] = (),
    suits: int | Iterable[int] = (1, 2, 4),
    deals: Deal | os.PathLike[str] | Iterable[Deal] = "1-1000",
    record: str | os.PathLike[str] | None = None,
    name: str | None = None,
    weights: str | os.PathLike[str] | None = None,
    observation: ObservationKind = "features",
    seed: int = 0,
    batch_size: int = 128,
    threads: int | None = None,
    ray: bool | str = False,
    **settings: Unpack[Terms],
) -> Report:
    """Plays a policy on a set of deals, with the statistics and records of `spider eval`.

    Args:
        policy: Called with a batch of observations and their boolean masks, it returns an action
            for each row. An illegal one forfeits that game. Or it is a bot's name.
        against: Bots to compare it with, on the same deals.
        suits: The modes to play.
        deals: What `--deals` takes, or a range, or a list of ids and positions.
        record: A file to add the games to.
        name: The policy's name in the results and records, "policy" by default.
        weights: The policy's file, whose hash goes into the records.
        observation: The kind that the policy takes.
        seed: Seeds the bots.
        batch_size: How many deals start together. Finished games drop out of the batch.
        threads: How many games a bot plays at once. By default all cores, or one in a Ray task.
        ray: Sends the batches to Ray: `True` starts it locally if need be, and a string is a
            cluster's address.
        settings: Those that the policy was trained with. `move_limit` is 5,000 by default.
    """
    settings = {"move_limit": _native.MOVE_LIMIT, **settings}
    if isinstance(policy, str) and (name or weights):
        raise ValueError('a bot takes no `name` or `weights`: name its file, as in "neural:PATH"')
    if ray and threads is None:
        threads = 1
    players: list[Player] = []
    for agent in [policy, *([against] if isinstance(against, str) else against)]:
        if isinstance(agent, str):
            players.append(BotPlayer(Bot(agent, seed=seed), threads))
        elif agent is policy and callable(agent):
            digest = hashlib.sha256(Path(weights).read_bytes()).hexdigest() if weights else None
            players.append(PolicyPlayer(agent, name or "policy", observation, seed, digest))
        else:
            raise TypeError(f"expected a bot's name, or for `policy` a function, not {agent!r}")
    if len({player.name for player in players}) < len(players):
        raise ValueError(f"two agents share a name: {[player.name for player in players]}")
    # Bad settings are refused here, before a cluster starts or a file is made.
    _native.Env(settings, observation)

    modes = list(suits) if isinstance(suits, Iterable) else [suits]
    shards = _native.Shards(_deal_set(deals), modes, batch_size)
    if shards.warning:
        warnings.warn(shards.warning, stacklevel=2)
    jobs = ((shard, Settings(suits=mode, **settings)) for mode, shard in shards)
    scores = _native.Scores(record)
    with closing(_play(players, jobs, ray, threads)) as played:
        for games in played:
            scores.add(games)

    data, tables, messages = scores.report()
    for message in messages:
        warnings.warn(message, stacklevel=2)
    report = Report(data)
    report._tables = tables.rstrip()
    return report


def _play(
    players: list[Player],
    jobs: Iterable[tuple[list[Deal], Settings]],
    ray: bool | str,
    threads: int | None,
) -> Generator[list[Games], None, None]:
    if not ray:
        return (play_shard(players, *job) for job in jobs)
    from ._cluster import play_on_ray

    return play_on_ray(players, jobs, ray if isinstance(ray, str) else None, threads or 1)


def _deal_set(deals: Deal | os.PathLike[str] | Iterable[Deal]) -> Deal | list[Deal]:
    if isinstance(deals, os.PathLike):
        # With a folder in it, a name such as `17` is not taken for a deal.
        return os.path.abspath(deals)
    if isinstance(deals, range) and deals and deals.step == 1:
        return f"{deals.start}-{deals.stop - 1}"
    if isinstance(deals, str | dict) or not isinstance(deals, Iterable):
        return deals
    return list(deals)
