"""Records as arrays, for imitation and offline learning."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native
from ._settings import Deal, ObservationKind, Settings, check_names

Source = str | os.PathLike[str] | dict[str, Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Transitions:
    """The steps of some games, one game after another."""

    #: What the player saw before each step, and what was allowed.
    observations: NDArray[Any]
    action_masks: NDArray[np.int8]
    actions: NDArray[np.int64]
    rewards: NDArray[np.float32]
    #: Each marks a game's last step: won, lost or resigned; or cut short in any other way.
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    #: Each step's game, as an index into the arrays below.
    games: NDArray[np.int64]
    #: Each game's `result` and `agent`, and whether it had no undo, hint or sight of hidden cards.
    results: NDArray[np.str_]
    agents: NDArray[np.str_]
    honest: NDArray[np.bool_]
    #: What the player saw at its end.
    final_observations: NDArray[Any]
    final_action_masks: NDArray[np.int8]
    #: The deal from which its actions play it again: an id, or a position.
    deals: Sequence[Deal] = ()

    def __len__(self) -> int:
        return len(self.actions)


def replay(
    records: Source | Iterable[Source],
    *,
    observation: ObservationKind = "features",
    **settings: Unpack[Settings],
) -> Transitions:
    """Checks records, given as files or dicts, and gives their steps as an environment would have.

    Each game keeps its own suits and dealing rule, and all its moves, even past `move_limit`. A
    resignation is a step only if the mask allows it, and a move is always allowed in its own mask.
    """
    check_names(settings, "replay")
    steps = _native.Transitions(settings, observation)
    for source in [records] if isinstance(records, str | os.PathLike | dict) else records:
        if isinstance(source, dict):
            steps.add_record(source)
        elif warning := steps.add_file(source):
            warnings.warn(warning, stacklevel=2)
    observations, masks, actions, rewards, lengths, finals, final_masks, labels = steps.take()
    results = np.array([label[0] for label in labels], np.str_)
    games = np.repeat(np.arange(len(lengths)), lengths)
    is_last = np.diff(games, append=-1) != 0
    is_real_end = np.isin(results, ["won", "lost", "resigned"])[games]
    return Transitions(
        observations=observations,
        action_masks=masks,
        actions=actions,
        rewards=rewards,
        terminated=is_last & is_real_end,
        truncated=is_last & ~is_real_end,
        games=games,
        results=results,
        agents=np.array([label[1] for label in labels], np.str_),
        honest=np.array([label[2] for label in labels], np.bool_),
        final_observations=finals,
        final_action_masks=final_masks,
        deals=[label[3] for label in labels],
    )
