"""`spider eval`, for policies written in Python."""

from __future__ import annotations

import hashlib
import itertools
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from typing_extensions import Unpack

from . import _native
from ._custom import Search
from ._players import Contestant, Ended, Header, Player, rivals
from ._reports import Analysing, Judge, Report, judge_of
from ._settings import Deal, ObservationKind, Terms, check_names


def evaluate(
    policy: Contestant,
    *,
    against: Contestant | Iterable[Contestant] | Mapping[str, Contestant] = (),
    suits: int | Iterable[int] = (1, 2, 4),
    deals: Deal | os.PathLike[str] | Iterable[Deal] | None = None,
    sprt: bool | float = False,
    luck: Judge = False,
    by_grade: bool = False,
    benchmark: str | None = None,
    record: str | os.PathLike[str] | None = None,
    resume: bool = False,
    name: str | None = None,
    weights: str | os.PathLike[str] | None = None,
    observation: ObservationKind = "features",
    seed: int | None = None,
    batch_size: int | None = None,
    threads: int | None = None,
    ray: bool | str = False,
    **settings: Unpack[Terms],
) -> Report:
    """Plays a policy on a set of deals, with the statistics and records of `spider eval`.

    Args:
        policy: Called with a batch of observations and their boolean masks, it returns an action
            for each row. An illegal one forfeits that game. Or it is a bot or its name, a
            `PlanPolicy`, a `Search`, a `PerGame`, or the class of an `Agent`.
        against: More of those, to compare it with on the same deals. A dict names them, though
            a built-in bot keeps its own name.
        suits: The modes to play.
        deals: What `--deals` takes, or a range, or a list of ids and positions. By default it
            is 1-1000, or with `sprt` the validation deals.
        sprt: Ends a mode once it is settled whether the two players differ by this many percentage
            points. `True` means 2.
        luck: Adds luck-adjusted figures, which `sprt` then goes by. The judge may be given: a
            `ValueNet`, its path, or a bot with one. Luck is found wherever the games are played.
        by_grade: Splits the results by how hard the deals are.
        benchmark: Such as "v1" or "v1:quick,plans". It sets the deals and the rules, and adds the
            reference bots.
        record: A file that gets each game as it ends.
        resume: Plays only the games that `record` lacks, and reports them all. The report's
            `reused` says how many it had. A player whose code, weights or settings have changed
            plays its games again.
        name: The policy's name in the results and records, "policy" by default.
        weights: The policy's file, whose hash goes into the records.
        observation: The kind that the policy takes.
        seed: Seeds the bots. By default a `Bot` keeps its own, and the rest get 0.
        batch_size: How many deals start together: 128 by default, or 256 with a `Search`. Finished
            games drop out of the batch.
        threads: How many games a bot works on at once. By default it is all cores, but one for a
            `PerGame` or in a Ray task.
        ray: Sends the batches to Ray: `True` starts it locally if need be, and a string is a
            cluster's address: "HOST:PORT" on one of its nodes, or else "ray://HOST:10001".
        settings: Those that the policy was trained with. `move_limit` is 5,000 by default.
    """
    check_names(settings, "evaluate")
    settings = {"move_limit": _native.MOVE_LIMIT, **settings}
    # Bad settings are refused here, before a cluster starts or a file is made.
    _native.Env(settings, observation)
    if ray and threads is None:
        threads = 1
    analysing = Analysing(judge_of(luck), None, by_grade, benchmark, threads)

    players, identities = [], []
    for number, (own, contestant) in enumerate([(name, policy), *rivals(against)]):
        players.append(player := Player(contestant, observation, settings, threads))
        if number == 0 and player.is_built_in and (name or weights):
            raise ValueError(
                'a bot takes no `name` or `weights`: name its file, as in "neural:PATH"'
            )
        given = {"name": None if player.is_built_in else own, "seed": seed}
        if number == 0 and weights:
            given["weights"] = hashlib.sha256(Path(weights).read_bytes()).hexdigest()
        usual = _name_of(contestant, number)
        identities.append(player.identity(usual, given, is_kept=bool(record or benchmark)))

    terms = {
        **settings,
        "deals": None if deals is None else _deal_set(deals),
        "suits": list(suits) if isinstance(suits, Iterable) else [suits],
        "sprt": sprt or None,
    }
    if batch_size is None:
        batch_size = 256 if any(isinstance(player.agent, Search) for player in players) else 128
    driver = _native.Driver(terms, identities, analysing, batch_size, record, resume)
    try:
        for message in driver.warnings:
            warnings.warn(message, stacklevel=2)
        if ray:
            address = ray if isinstance(ray, str) else None
            _play_on_ray(driver, players, analysing, address, is_kept=record is not None)
        else:
            for shard in _shards(driver):
                for at, player in enumerate(players):
                    # Python code between the two would let Ctrl-C drop a game that has ended.
                    player.play(shard.headers[at], partial(driver.add, shard.number, at))
                driver.score(shard.number, [])
    finally:
        reported, reused = driver.finish()
    report = Report._of(*reported)
    if reused:
        report.reused = reused[0]
        print(reused[1], file=sys.stderr)
    return report


def deals(names: Deal | os.PathLike[str] | Iterable[Deal], suits: int) -> list[Deal]:
    """The deals of a set such as "training:easy" or "fresh:100", for `reset`'s option "deal"."""
    return _native.list_deals(_deal_set(names), suits)


@dataclass
class _Shard:
    """Some deals of one mode."""

    number: int
    #: For each player, the games that the record file lacks.
    headers: list[list[Header]]
    #: The records of resumed games whose luck is not known.
    unjudged: list[str]


def _shards(driver: _native.Driver) -> Iterator[_Shard]:
    for number in itertools.count():
        if (headers := driver.begin(number)) is None:
            return
        yield _Shard(number, headers, driver.unjudged(number))


def _play_on_ray(
    driver: _native.Driver,
    players: list[Player],
    analysing: Analysing,
    address: str | None,
    *,
    is_kept: bool,
) -> None:
    from ._cluster import Tasks, connected

    with connected(address):
        tasks = Tasks(_play_task, (players, analysing), analysing.threads)
        tasks.listen(lambda news: driver.add(*news), is_urgent=is_kept)
        tasks.run(_shards(driver), lambda result: driver.score(*result))


def _play_task(
    shared: tuple[list[Player], Analysing], shard: _Shard, post: Callable[[object], None]
) -> tuple[int, list[str]]:
    (players, analysing), records = shared, list(shard.unjudged)

    def keep(player: int, game: Ended) -> None:
        post((shard.number, player, game))
        records.append(game[1])

    for at, player in enumerate(players):
        player.play(shard.headers[at], partial(keep, at))
    return shard.number, _native.find_luck(records, analysing)


def _name_of(contestant: Contestant, number: int) -> str:
    name = getattr(getattr(contestant, "policy", contestant), "__name__", "<lambda>")
    return name.replace("<lambda>", f"rival {number}") if number else "policy"


def _deal_set(deals: Deal | os.PathLike[str] | Iterable[Deal]) -> Deal | list[Deal]:
    if isinstance(deals, os.PathLike):
        # With a folder in it, a name such as `17` is not taken for a deal.
        return os.path.abspath(deals)
    if isinstance(deals, range) and deals and deals.step == 1:
        return f"{deals.start}-{deals.stop - 1}"
    if isinstance(deals, str | dict) or not isinstance(deals, Iterable):
        return deals
    return list(deals)
