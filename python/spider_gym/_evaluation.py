"""`spider eval`, for policies written in Python."""

from __future__ import annotations

import hashlib
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._bot import Bot
from ._players import BotPlayer, Player, Policy, PolicyPlayer, Shard, play_shard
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
    resume: bool = False,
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
        record: A file to add the games to. After Ctrl-C or an error it holds all that had ended.
        resume: Plays only the games that `record` lacks, and reports them all. A policy is known
            by its `name`, `weights` and settings.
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
    if resume and record is None:
        raise ValueError("`resume` needs a `record` file")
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
    batches = _native.Shards(_deal_set(deals), modes, batch_size)
    for message in batches.warnings:
        warnings.warn(message, stacklevel=2)
    scores = _native.Scores(record, resume)
    shards = _shards(batches, players, settings, scores)
    if ray:
        from ._cluster import play_on_ray

        address = ray if isinstance(ray, str) else None
        play_on_ray(players, shards, scores.add, address, threads or 1)
    else:
        for shard in shards:
            try:
                play_shard(players, shard)
            finally:
                scores.add(shard.number, shard.games)

    data, tables, messages = scores.finish()
    for message in messages:
        warnings.warn(message, stacklevel=2)
    report = Report(data)
    report._tables = tables.rstrip()
    return report


def _shards(
    batches: _native.Shards, players: list[Player], terms: Terms, scores: _native.Scores
) -> Iterator[Shard]:
    for number, (suits, deals) in enumerate(batches):
        settings = Settings(suits=suits, **terms)
        headers = [player.header(deals[0], settings) for player in players]
        lacking = scores.begin(number, deals, headers)
        yield Shard(number, settings, [[deals[at] for at in places] for places in lacking])


def _deal_set(deals: Deal | os.PathLike[str] | Iterable[Deal]) -> Deal | list[Deal]:
    if isinstance(deals, os.PathLike):
        # With a folder in it, a name such as `17` is not taken for a deal.
        return os.path.abspath(deals)
    if isinstance(deals, range) and deals and deals.step == 1:
        return f"{deals.start}-{deals.stop - 1}"
    if isinstance(deals, str | dict) or not isinstance(deals, Iterable):
        return deals
    return list(deals)
