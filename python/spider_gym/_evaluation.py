"""`spider eval`, for policies written in Python."""

import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from typing_extensions import Unpack

from . import _native
from ._custom import Search
from ._players import Contestant, Player
from ._reports import Analysing, Judge, Report
from ._resets import native_deals
from ._settings import Deal, Deals, File, ObservationKind, Terms, check_names
from ._spaces import Setup


def evaluate(
    policy: Contestant,
    *,
    against: Contestant | Iterable[Contestant] | Mapping[str, Contestant] = (),
    suits: int | Iterable[int] = (1, 2, 4),
    deals: Deals | None = None,
    sprt: bool | float = False,
    luck: Judge = False,
    by_grade: bool = False,
    benchmark: str | None = None,
    record: File | None = None,
    resume: bool = False,
    name: str | None = None,
    weights: File | None = None,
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
            `PlanPolicy`, a `Search`, a `PerGame`, or the class of an `Agent`. A policy with a
            third parameter `games` also gets a number for each row, which stays with its game.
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
        settings: The `layout`, and those that the policy was trained with. `move_limit` is 5,000
            by default.
    """
    check_names(settings, "evaluate")
    setup = Setup({"move_limit": _native.MOVE_LIMIT, **settings}, observation)
    # Bad settings are refused here, before a cluster starts or a file is made.
    _native.Env(setup)
    if ray and threads is None:
        threads = 1
    analysing = Analysing(luck, None, by_grade, benchmark, threads)

    players, identities, is_kept = [], [], bool(record or benchmark)
    for number, (own, contestant) in enumerate([(name, policy), *_rivals(against)]):
        players.append(player := Player(contestant, setup, threads))
        identity = player.identity(number, own, None if number else weights, is_kept)
        identities.append(identity if seed is None else identity | {"seed": seed})

    terms = {
        **setup.settings,
        "deals": native_deals(deals),
        "suits": list(suits) if isinstance(suits, Iterable) else [suits],
        "sprt": sprt or None,
    }
    if batch_size is None:
        batch_size = 256 if any(isinstance(player.agent, Search) for player in players) else 128
    driver = _native.Driver(terms, identities, analysing, batch_size, record, resume)
    shards = iter(driver.next_shard, None)
    try:
        if ray:
            from ._cluster import Tasks, connected

            with connected(ray if isinstance(ray, str) else None):
                tasks = Tasks(_play_task, (players, analysing), analysing.threads)
                tasks.listen(lambda news: driver.add(*news), is_urgent=record is not None)
                tasks.run(shards, lambda result: driver.score(*result))
        else:
            for number, headers, _ in shards:
                for at, player in enumerate(players):
                    # Python code between the two would let Ctrl-C drop a game that has ended.
                    player.play(headers[at], partial(driver.add, number, at))
                driver.score(number, [])
    finally:
        shown, messages, reused = driver.finish()
    for message in messages:
        warnings.warn(message, stacklevel=2)
    report = Report._of(*shown)
    if reused:
        report.reused = reused[0]
        print(reused[1], file=sys.stderr)
    return report


def deals(names: Deals, suits: int) -> list[Deal]:
    """The deals of a set such as "training:easy" or "fresh:100", for `reset`'s option "deal"."""
    return _native.list_deals(native_deals(names), suits)


def _play_task(
    shared: tuple[list[Player], Analysing], shard: Any, post: Callable[[object], None]
) -> tuple[int, list[str]]:
    (players, analysing), (number, headers, unjudged) = shared, shard
    records = list(unjudged)

    def keep(player: int, game: tuple[int, str, float]) -> None:
        post((number, player, game))
        records.append(game[1])

    for at, player in enumerate(players):
        player.play(headers[at], partial(keep, at))
    return number, _native.find_luck(records, analysing)


def _rivals(against: Any) -> Iterable[tuple[str | None, Contestant]]:
    """Each with the name that a dict gives it."""
    if isinstance(against, Mapping):
        return against.items()
    is_one = isinstance(against, str) or callable(against) or not isinstance(against, Iterable)
    return [(None, rival) for rival in ([against] if is_one else against)]
