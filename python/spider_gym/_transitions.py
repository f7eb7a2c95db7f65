"""Records as arrays, for imitation and offline learning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native
from ._settings import Deal, ObservationKind, Records, Settings, check_names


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
    records: Records, *, observation: ObservationKind = "features", **settings: Unpack[Settings]
) -> Transitions:
    """Checks records, given as files or dicts, and gives their steps as an environment would have.

    Each game keeps its own suits and dealing rule, and all its moves, even past `move_limit`. A
    resignation is a step only if the mask allows it, and a move is always allowed in its own mask.
    """
    check_names(settings, "replay")
    fields = _native.replay(records, settings, observation)
    for key in ("results", "agents"):
        fields[key] = np.array(fields[key], np.str_)
    is_last = np.diff(fields["games"], append=-1) != 0
    is_real_end = np.isin(fields["results"], ["won", "lost", "resigned"])[fields["games"]]
    return Transitions(**fields, terminated=is_last & is_real_end, truncated=is_last & ~is_real_end)
