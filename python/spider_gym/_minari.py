"""Records as a Minari dataset, for offline learning."""

import json
import shutil
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, Literal

import gymnasium
import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native
from ._bot import Bot
from ._resets import RELAXED, SUITS
from ._settings import ObservationKind, Records, Terms
from ._spaces import COMPACT, COMPACT_PLAN
from ._transitions import Transitions, replay

# Places in a compact observation, and in a plan's row.
FACE_DOWN, FACE_UP, DEALS_LEFT, CARDS = slice(10), slice(10, 20), 22, 32
END, ENDS_IN_A_DEAL = 2 * COMPACT, 2
MOST_PLANS = 32

Rows = NDArray[np.uint8]
#: Each column's face-down count and face-up cards, in sorted order.
Table = list[tuple[int, bytes]]


def to_minari(
    records: Records,
    dataset_id: str,
    *,
    judge: str | Bot = "neural:effort=0.1",
    plans: int = 4,
    observation: ObservationKind = "compact",
    metadata: Mapping[str, Any] | None = None,
    **settings: Unpack[Terms],
) -> Any:
    """Saves any player's games as a local Minari dataset of `Spider-v0`, and returns that.

    Args:
        records: Files or dicts, as `replay` takes them.
        dataset_id: Such as "spider/heuristic-v0". It must be new.
        judge: The bot whose values and plans go into the infos, wherever a new card has been seen.
        plans: How many of its best plans to keep there.
        metadata: More arguments for `minari.create_dataset_from_buffers`, such as `author`.
        settings: The environment's. By default it may always resign, and has 5,000 moves.
    """
    try:
        import minari
    except ImportError as error:
        raise ImportError("this needs Minari: pip install 'minari[hdf5]' pillow") from error

    if not 1 <= plans <= MOST_PLANS:
        raise ValueError(f"`plans` must be from 1 to {MOST_PLANS}, not {plans}")
    terms: Terms = {"move_limit": _native.MOVE_LIMIT, **settings}
    terms["mask"] = {"resign": "always", **terms.get("mask", {})}
    bot = Bot(judge) if isinstance(judge, str) else judge
    steps = replay(records, observation="compact", **terms)
    if not len(steps):
        raise ValueError("the records hold no moves")
    if len(set(steps.final_observations[:, RELAXED])) > 1:
        raise ValueError("a dataset has one dealing rule, but the records have both")
    first = steps.observations[0]
    dealing: Literal["strict", "relaxed"] = "relaxed" if first[RELAXED] else "strict"
    if terms.setdefault("dealing", dealing) != dealing:
        raise ValueError(f"the records' dealing is {dealing}, not {terms['dealing']}")
    env = gymnasium.make("Spider-v0", suits=int(first[SUITS]), observation=observation, **terms)
    arguments = {
        "eval_env": env,
        "algorithm_name": ", ".join(dict.fromkeys(steps.agents)),
        "description": f"Spider Solitaire, with the values and plans of {bot.name}",
        "requirements": [f"spider-gym>={_native.VERSION}"],
        **(metadata or {}),
    }

    folder = minari.storage.get_dataset_path(dataset_id)
    if folder.exists():
        raise ValueError(f"there is a dataset {dataset_id} already, in {folder}")
    fields = _episodes(steps, bot, plans, observation)
    episodes = (minari.data_collector.EpisodeBuffer(**episode) for episode in fields)
    try:
        return minari.create_dataset_from_buffers(dataset_id, episodes, env, **arguments)
    except BaseException:
        # A part of a dataset would pass for the whole.
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _episodes(
    steps: Transitions, judge: Bot, plans: int, observation: ObservationKind
) -> Iterator[dict[str, Any]]:
    games, starts = np.unique(steps.games, return_index=True)
    for game, (start, end) in zip(games, pairwise([*starts, len(steps)]), strict=True):
        views = np.vstack([steps.observations[start:end], steps.final_observations[game]])
        masks = np.vstack([steps.action_masks[start:end], steps.final_action_masks[game]])
        deal = steps.deals[game]
        # Minari can't store a position's lists, which differ in length.
        deal = json.dumps(deal) if isinstance(deal, dict) else deal
        yield {
            "options": {"deal": deal, "suits": views[0, SUITS]},
            "observations": _native.expand(views, observation),
            "actions": steps.actions[start:end],
            "rewards": steps.rewards[start:end],
            "terminations": steps.terminated[start:end],
            "truncations": steps.truncated[start:end],
            "infos": {"action_mask": masks, **_judgements(views, judge, plans)},
        }


def _judgements(views: Rows, judge: Bot, plans: int) -> dict[str, NDArray[Any]]:
    """For each view of a game. Between new cards, and in place of missing plans, they are zeros."""
    unseen = views[:, FACE_DOWN].sum(1, np.int64) + 10 * views[:, DEALS_LEFT]
    choices = np.flatnonzero(np.diff(unseen[:-1], prepend=-1))
    found = judge.analyse(views[choices], observation="compact")
    infos: dict[str, NDArray[Any]] = {
        "is_choice": np.isin(np.arange(len(views)), choices),
        "value": np.zeros(len(views), np.float32),
        "plans": np.zeros((len(views), plans, COMPACT_PLAN), np.uint8),
        "plan_values": np.zeros((len(views), plans), np.float32),
        "plan_rejected": np.zeros((len(views), plans), np.bool_),
    }
    # The last view may show a new card too, though nobody chooses there.
    end = len(views) - (unseen[-1] != unseen[-2])
    for choice, (at, until) in enumerate(pairwise([*choices, end])):
        best = np.flatnonzero(found.views == choice)[:plans]
        reached = _afterstates(views[at:until], views[until : until + 1])
        for place, row in enumerate(found.plans[best]):
            is_played = (_table(row), row[END] == ENDS_IN_A_DEAL) in reached
            infos["plans"][at, place], infos["plan_rejected"][at, place] = row, not is_played
        infos["plan_values"][at, : len(best)] = found.chances[best]
    infos["value"][:] = infos["plan_values"][:, 0]
    return infos


def _afterstates(views: Rows, following: Rows) -> list[tuple[Table, bool]]:
    """The tables that a player reached before the next new card, and whether it then dealt."""
    tables = [(_table(view), False) for view in views]
    for view in following:
        dealt = view[DEALS_LEFT] < views[-1, DEALS_LEFT]
        tables.append((_table(views[-1]), True) if dealt else (_table(view, views[-1]), False))
    return tables


def _table(view: Rows, before: Rows | None = None) -> Table:
    """Any card that has turned since `before` is face down again."""
    downs = (view if before is None else before)[FACE_DOWN]
    cards = np.split(view[CARDS:], view[FACE_UP].cumsum())
    return sorted(
        (int(down), cards[at].tobytes() if down == view[at] else b"")
        for at, down in enumerate(downs)
    )
