"""The net that `neural` plays with, and the encoder of its inputs."""

import os
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._bot import Bot
from ._settings import File
from ._spaces import COMPACT_PLAN


@dataclass(frozen=True, eq=False)
class NetInputs:
    """Some plans as the value net's inputs, each of which is on or off.

    The lists of those that are on lie end to end, as PyTorch's `EmbeddingBag` takes them.
    """

    #: The most inputs that a column, a rank, a suit and the table can have.
    COLUMN_INPUTS: ClassVar[int] = _native.NET_INPUTS[0]
    RANK_INPUTS: ClassVar[int] = _native.NET_INPUTS[1]
    SUIT_INPUTS: ClassVar[int] = _native.NET_INPUTS[2]
    TABLE_INPUTS: ClassVar[int] = _native.NET_INPUTS[3]
    HINTS: ClassVar[int] = 7

    #: Twenty lists for each plan: the columns of its afterstate, and those of the position beyond.
    columns: NDArray[np.int64]
    column_offsets: NDArray[np.int64]
    #: The same for the thirteen ranks and the four suits. They are empty if the net has none.
    ranks: NDArray[np.int64]
    rank_offsets: NDArray[np.int64]
    suits: NDArray[np.int64]
    suit_offsets: NDArray[np.int64]
    #: One list for each plan.
    tables: NDArray[np.int64]
    table_offsets: NDArray[np.int64]
    #: What the hand-made evaluation says of each plan, in log-odds.
    hints: NDArray[np.float32]


class ValueNet:
    """One of our value nets, on rows of plans that are compact and have hints.

    By default it is the shipped net. `path` names a net from `train`.
    """

    #: `Search` reads these two.
    observation = "compact"
    hints = True

    def __init__(self, path: File | None = None, *, threads: int | None = None) -> None:
        self._bot, self._threads = Bot("neural" if path is None else name_of_net(path)), threads
        # This refuses a file that holds no value net, and a bad number of threads.
        _native.judge_plans(self._bot._bot, np.zeros((0, COMPACT_PLAN), np.uint8), threads)

    def __call__(self, plans: NDArray[np.uint8]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each plan's chance of winning, and its advantage, which ranks the plans of a position."""
        chances, advantages = _native.judge_plans(self._bot._bot, _rows(plans), self._threads)
        return chances, advantages

    def encode(self, plans: NDArray[np.uint8]) -> NetInputs:
        """The inputs that it finds in the plans, but for those that tell the mode."""
        return NetInputs(*_native.encode_plans(self._bot._bot, _rows(plans), self._threads))

    def __getstate__(self) -> Any:
        return self._bot, self._threads

    def __setstate__(self, state: Any) -> None:
        source, self._threads = state
        # An older pickle holds only the path.
        self._bot = source if isinstance(source, Bot) else ValueNet(source)._bot


def name_of_net(path: File) -> str:
    """That of the bot which plays with it."""
    return f"neural:{os.path.abspath(os.path.expanduser(path))}"


def _rows(plans: NDArray[np.uint8]) -> NDArray[np.uint8]:
    rows = np.ascontiguousarray(plans)
    if rows.dtype != np.uint8 or rows.shape[1:] != (COMPACT_PLAN,):
        raise ValueError(
            f"expected a row of {COMPACT_PLAN} uint8 for each plan, from "
            f'observation="compact" and hints=True, not {rows.dtype} of shape {rows.shape}'
        )
    return rows
