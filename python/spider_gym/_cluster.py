"""An evaluation's shards as Ray tasks."""

import os
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import ExitStack
from typing import Any

try:
    import ray
except ImportError as error:
    raise ImportError("evaluating on Ray needs it installed: pip install ray") from error

from ._players import Games, Player, play_shard
from ._settings import Deal, Settings

#: How often a shard is played again after its worker dies. One that kills every worker must fail.
RETRIES = 10
#: How far the cluster may run ahead of the oldest unfinished shard.
LEAD_PER_CPU = 8


def play_on_ray(
    players: list[Player],
    jobs: Iterable[tuple[list[Deal], Settings]],
    address: str | None,
    cpus: int,
) -> Generator[list[Games], None, None]:
    """Gives the shards' games in order. A task changes nothing, so a retry counts no game twice."""
    with ExitStack() as cleanup:
        if address is not None or not ray.is_initialized():
            _connect(address or os.environ.get("RAY_ADDRESS"))
            cleanup.callback(ray.shutdown)
        task: Any = ray.remote(num_cpus=cpus, max_retries=RETRIES)(play_shard)
        shared = ray.put(players)
        pending: deque[Any] = deque()
        cleanup.callback(lambda: [ray.cancel(shard) for shard in pending])
        for job in jobs:
            pending.append(task.remote(shared, *job))
            # The cluster may grow or shrink as it goes.
            while len(pending) > LEAD_PER_CPU * max(1, ray.cluster_resources().get("CPU", 0)):
                yield _oldest(pending)
        while pending:
            yield _oldest(pending)


def _connect(address: str | None) -> None:
    if ray.is_initialized():
        raise ValueError(f"Ray is connected already, so pass ray=True and not {address!r}")
    if address:
        ray.init(address)
    else:
        # With no address, Ray would join any cluster that it found on this machine.
        ray.init("local", include_dashboard=False)


def _oldest(pending: deque[Any]) -> list[Games]:
    games: list[Games] = ray.get(pending[0])
    pending.popleft()
    return games
