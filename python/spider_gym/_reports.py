"""`spider report`, `spider review` and `spider suite`, as data."""

import os
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import numpy as np

from . import _native
from ._bot import Bot
from ._custom import CustomBot, Search, Value
from ._net import ValueNet, name_of_net
from ._settings import File, Records

#: `True` is the shipped net. A string names a bot, and a path a net.
Judge = bool | File | ValueNet | Bot | None


class Analysing:
    """What to find out about each game, in the form that the native half reads."""

    def __init__(
        self, luck: Judge, review: Judge, by_grade: bool, benchmark: str | None, threads: int | None
    ) -> None:
        if not isinstance(benchmark, str | None):
            raise TypeError(f'`benchmark` must be a name such as "v1", not {benchmark!r}')
        self.judge, self.reviewer = _judge_of(luck), _judge_of(review)
        self.by_grade, self.benchmark = bool(by_grade), benchmark
        self.threads = _native.thread_count(threads)


class Report(dict[str, Any]):
    """What the command prints with `--json`, as a dict. Printing it gives the usual text."""

    _tables = _html = ""
    #: How many of an evaluation's games were in its record file already.
    reused = 0

    @classmethod
    def _of(cls, data: dict[str, Any], text: str, html: str = "") -> "Report":
        report = cls(data)
        report._tables, report._html = text.rstrip(), html
        return report

    def __str__(self) -> str:
        return self._tables

    def _repr_html_(self) -> str:
        return self._html or f"<pre>{escape(self._tables)}</pre>"


def report(
    *files: File,
    groups: Mapping[str, str] | None = None,
    luck: Judge = False,
    review: Judge = False,
    by_grade: bool = False,
    benchmark: str | None = None,
    threads: int | None = None,
) -> Report:
    """The statistics of `evaluate` for the games in record files, whoever played them.

    Args:
        groups: Names for methods, each with a pattern such as "ppo-*" that its training seeds'
            names fit. It adds each method's win rate, and the difference between each pair.
        luck: Adds luck-adjusted figures. The judge may be given, as for `evaluate`.
        review: Reviews every game, and adds its luck and each player's errors. The bot that
            reviews may be given in the same way.
        by_grade: Splits the results by how hard the deals are.
        benchmark: Checks the games against a benchmark's terms, and adds its reference bots.
        threads: How many games to analyse at once. By default it is all cores.
    """
    analysing = Analysing(luck, review, by_grade, benchmark, threads)
    if not isinstance(groups, Mapping | None):
        raise TypeError(f'`groups` must be a dict such as {{"ppo": "ppo-*"}}, not {groups!r}')
    return Report._of(*_native.report_files(files, analysing, list((groups or {}).items())))


def review(
    games: Records,
    *,
    game: int | None = None,
    agent: str = "neural",
    seed: int = 0,
    threads: int | None = None,
) -> list[Report]:
    """Splits each game's result into luck and play. Printing one shows its costliest choices.

    Args:
        games: A record file, a record, or several records.
        game: Only this game of the file, counting from 1.
        agent: Whose plans to compare with. If it has a value net, that judges both.
    """
    bot = Bot(agent, seed=seed)._bot
    return [Report._of(*review) for review in _native.review(games, game, bot, threads)]


def suite(
    *players: Value | Bot | str, suits: int | Iterable[int] = 4, threads: int | None = None
) -> Report:
    """Scores value functions on the position suite, and compares each with the first.

    A bot stands for its own value function, so a `Search` serves to name one or set its rows.
    """

    def bot(player: Value | Bot | str) -> Bot:
        if isinstance(player, str):
            return Bot(player)
        name = getattr(player, "__name__", type(player).__name__)
        return player if isinstance(player, Bot) else Search(player, name=name)

    bots = [bot(player)._bot for player in players]
    modes = list(suits) if isinstance(suits, Iterable) else [suits]
    return Report._of(*_native.score_on_suite(bots, modes, threads))


def _judge_of(choice: Judge) -> _native.Bot | None:
    """The bot that it stands for. Nothing but `True` falls back on the shipped net."""
    if isinstance(choice, Search) and isinstance(choice._value, ValueNet):
        choice = choice._value
    if isinstance(choice, ValueNet):
        return choice._bot._bot
    if isinstance(choice, Bot) and not isinstance(choice, CustomBot):
        return choice._bot
    if isinstance(choice, str | os.PathLike):
        return Bot(choice if isinstance(choice, str) else name_of_net(choice))._bot
    if isinstance(choice, int | np.bool_ | None):
        return Bot("neural")._bot if choice else None
    raise TypeError(
        f"{choice!r} can't judge games: give True, a ValueNet or its path, "
        'or a bot such as "neural:runs/4suit"'
    )
