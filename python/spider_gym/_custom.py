"""Bots made of your own code: a value function in our search, or an object for each game."""

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._bot import Bot
from ._settings import File, ObservationKind

#: What they are called if their makers give them no name.
SEARCH_NAME, AGENT_NAME = "value search", "agent"
#: Takes a row for each afterstate. Gives the chances of winning, or those and the advantages.
Value = Callable[[NDArray[Any]], Any]
#: A move, "resign", a list of moves, or an action. A dict has one as its "move", beside any notes.
Answer = str | Sequence[str] | int | Mapping[str, Any]


class Agent(Protocol):
    """The player of one game."""

    def choose(self, view: dict[str, Any]) -> Answer:
        """Is given what an `exec:` program gets, when the moves that it last gave are played."""


class CustomBot(Bot):
    """Its native half is made anew from its other attributes, which are what a pickle holds."""

    _name: str
    _seed: int

    def _build(self) -> _native.Bot:
        raise NotImplementedError

    def __getstate__(self) -> Any:
        return {key: value for key, value in vars(self).items() if key != "_bot"}

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state)
        self._bot = self._build()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}, seed={self._seed}>"


class Search(CustomBot):
    """The search of `neural`, with your value function in place of its net.

    Args:
        value: Is given an array with a row for each afterstate, from many rollouts and games at
            once, and returns the chance of winning from each, in one dimension. It may return a
            tuple of those and of advantages, in log-odds, which then rank each position's plans.
        effort: Scales the search's work, as in `neural:effort=0.1`. It is 1 by default.
        params: Any other settings of the search: a TOML file, or the same keys as nested dicts.
        settings: `endgame`, `perturbations`, `local_search` and `noise`, as `neural` takes them.
        observation: The form of the rows, which are those of `SpiderPlans-v0`. By default it is
            the function's own attribute `observation`, or else "features".
        hints: Whether the rows tell the hand-made score. By default it is the function's own
            attribute `hints`, or else false.
        name: Its name in results and records.
    """

    # A stored search may have only an effort.
    _params: Mapping[str, Any] = MappingProxyType({})

    def __init__(
        self,
        value: Value,
        effort: float | None = None,
        *,
        params: File | Mapping[str, Any] | None = None,
        observation: ObservationKind | None = None,
        hints: bool | None = None,
        name: str = SEARCH_NAME,
        seed: int = 0,
        **settings: float,
    ) -> None:
        if unknown := settings.keys() - {"endgame", "perturbations", "local_search", "noise"}:
            raise TypeError(f"Search() got an unexpected keyword argument {min(unknown)!r}")
        if not callable(value):
            raise TypeError(f"`value` must be a function, not {value!r}")
        if isinstance(params, str | os.PathLike):
            params = _native.Bot.read_params(params)
        self._params = copy.deepcopy({**(params or {}), **settings})
        self._value = value
        self._effort = self._params.get("effort", 1.0) if effort is None else effort
        self._observation = observation or getattr(value, "observation", "features")
        self._hints = getattr(value, "hints", False) is True if hints is None else hints
        self._name, self._seed = name, seed
        self._bot = self._build()

    def _build(self) -> _native.Bot:
        params, value = {**self._params, "effort": self._effort}, partial(_judge, self._value)
        rows = self._observation, self._hints
        return _native.Bot.searching(self._name, self._seed, value, rows, params)


class PerGame(CustomBot):
    """A bot with a memory: `make` is given a seed for each game, and returns its `Agent`.

    `settings` go into the records, so that `resume` and reports tell two versions apart.
    """

    def __init__(
        self,
        make: Callable[[int], Agent],
        *,
        name: str = AGENT_NAME,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> None:
        if not callable(make):
            raise TypeError(f"`make` must be a class or a function, not {make!r}")
        self._make, self._settings, self._name, self._seed = make, dict(settings or {}), name, seed
        self._bot = self._build()

    def _build(self) -> _native.Bot:
        return _native.Bot.per_game(self._name, self._seed, self._make, self._settings)


def _judge(
    value: Value, afterstates: NDArray[Any]
) -> tuple[NDArray[np.float64], NDArray[np.float64] | None]:
    count, given = len(afterstates), value(afterstates)
    is_pair = isinstance(given, tuple) and len(given) == 2 and hasattr(given[0], "__len__")
    chances = _numbers(given[0] if is_pair else given, count, "chances")
    if (wrong := chances[(chances < 0) | (chances > 1)]).size:
        raise ValueError(
            f"the value function gave {wrong[0]:g}, but a chance of winning is from 0 to 1: "
            "pass log-odds through a sigmoid"
        )
    return chances, _numbers(given[1], count, "advantages") if is_pair else None


def _numbers(given: Any, count: int, things: str) -> NDArray[np.float64]:
    if hasattr(given, "detach"):
        given = given.detach().cpu().double()
    try:
        numbers = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"the value function's {things} are not an array of numbers") from error
    if numbers.shape != (count,):
        found = "None" if given is None else f"the shape {numbers.shape}"
        raise ValueError(
            f"the value function must give {count} {things} in the shape ({count},), not {found}"
        )
    if not (is_finite := np.isfinite(numbers)).all():
        row = is_finite.argmin()
        found = "NaN" if np.isnan(numbers[row]) else numbers[row]
        raise ValueError(f"the value function's {things} must be finite, but row {row} has {found}")
    return numbers
