"""Jobs as Ray tasks, which outlive the loss of a worker or a node."""

import asyncio
import os
import queue
import threading
import time
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

try:
    import ray
except ImportError as error:
    raise ImportError("evaluating on Ray needs it installed: pip install 'ray[client]'") from error

from ray import cloudpickle, exceptions

#: How often a job starts again after each kind of loss. One that kills every worker must fail.
#: Ray's own retries stay off, since they have no limit for a task that is killed for memory.
RETRIES: dict[type[Exception], int] = {
    exceptions.OutOfMemoryError: 3,
    exceptions.WorkerCrashedError: 10,
    exceptions.NodeDiedError: 10,
    exceptions.LocalRayletDiedError: 10,
    exceptions.ObjectLostError: 10,
}
#: How far the cluster may run ahead of the oldest unfinished job.
LEAD_PER_CPU = 8
#: The seconds between looks at whether the nodes have changed.
LOOK_EVERY = 5
#: The seconds to wait for something that should have come.
LAST_WAIT = 0.5

Job = TypeVar("Job")
Result = TypeVar("Result")
Work = Callable[[Any, Job, Callable[[object], None]], Result]


@dataclass
class _Task:
    job: Any
    cpus: int = 1
    #: Ray's reference to the result, until that has come.
    awaited: Any = None
    result: Any = None
    losses: Counter[type] = field(default_factory=Counter)


class Tasks(Generic[Job, Result]):
    """Calls `work(shared, job, post)` on the cluster, where `post` takes news for a listener.

    The work must change nothing, so that a retry is safe.
    """

    def __init__(self, work: Work[Job, Result], shared: Any, cpus: int = 1) -> None:
        options: Any = {"max_retries": 0, "name": work.__name__}
        self._remote: Any = ray.remote(**options)(_as_a_task(work))
        self._hear: Callable[[Any], object] = lambda news: None
        self._mailbox: Any = None
        self._mail: Any = None
        self._shared = ray.put(shared)
        self._wanted = self._cpus = cpus
        self._tasks: deque[_Task] = deque()
        self._fit_to_nodes()

    def listen(self, hear: Callable[[Any], object], *, is_urgent: bool) -> None:
        """Has `hear` get all news at least once: when its task ends, or if urgent, at once."""
        self._hear = hear
        if is_urgent:
            options: Any = {"num_cpus": 0, "max_restarts": -1, "max_task_retries": -1}
            self._mailbox = ray.remote(**options)(_Mailbox).remote()
            self._mail = self._mailbox.take.remote()

    def run(self, jobs: Iterable[Job], keep: Callable[[Result], None]) -> None:
        """Gives `keep` the results in order."""
        try:
            for job in jobs:
                self._tasks.append(self._start(_Task(job)))
                # The cluster may grow or shrink as it goes.
                while len(self._tasks) > LEAD_PER_CPU * max(1, self._all_cpus):
                    keep(self._oldest())
            while self._tasks:
                keep(self._oldest())
        finally:
            self._abandon()

    def _start(self, task: _Task) -> _Task:
        task.cpus = self._cpus
        remote = self._remote.options(num_cpus=task.cpus).remote
        task.awaited = remote(self._shared, task.job, self._mailbox)
        return task

    def _oldest(self) -> Any:
        while self._tasks[0].awaited is not None:
            running = {task.awaited: task for task in self._tasks if task.awaited is not None}
            awaited = [*running, self._mail] if self._mailbox else list(running)
            for ready in ray.wait(awaited, timeout=LOOK_EVERY)[0]:
                if ready in running:
                    self._collect(running[ready])
                else:
                    self._read_mail(self._mail)
                    self._mail = self._mailbox.take.remote()
            if time.monotonic() >= self._next_look:
                self._fit_to_nodes()
        return self._tasks.popleft().result

    def _read_mail(self, mail: Any) -> None:
        # What a lost mailbox held comes again with its tasks' results.
        with suppress(exceptions.RayError):
            for news in ray.get(mail, timeout=LAST_WAIT):
                self._hear(news)

    def _collect(self, task: _Task) -> None:
        try:
            (task.result, all_news), task.awaited = ray.get(task.awaited), None
            for news in all_news:
                self._hear(news)
        except tuple(RETRIES) as loss:
            kind = next(kind for kind in RETRIES if isinstance(loss, kind))
            task.losses[kind] += 1
            if task.losses[kind] > RETRIES[kind]:
                raise
            self._start(task)

    def _fit_to_nodes(self) -> None:
        """A task that asks for more cores than any node has would wait for ever."""
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        cores = [int(node["Resources"].get("CPU", 0)) for node in nodes if node["Alive"]]
        # With no cores yet, only a task that waits makes a cluster grow.
        cpus, self._all_cpus = max(1, min(self._wanted, max(cores, default=0))), sum(cores)
        if cpus < self._cpus:
            message = f"no node has {self._wanted} cores, so each task gets {cpus} for its threads"
            warnings.warn(message, stacklevel=2)
        self._cpus, self._next_look = cpus, time.monotonic() + LOOK_EVERY
        for task in self._tasks:
            if task.awaited is not None and task.cpus > cpus:
                ray.cancel(task.awaited)
                self._start(task)

    def _abandon(self) -> None:
        """After an exception, hears the news that has come, and ends the tasks."""
        for task in (task for task in self._tasks if task.awaited is not None):
            # To cancel a task that has only just ended can make Ray abort this process.
            if not ray.wait([task.awaited], timeout=0, fetch_local=False)[0]:
                ray.cancel(task.awaited)
                continue
            with suppress(exceptions.RayError):
                for news in ray.get(task.awaited, timeout=LAST_WAIT)[1]:
                    self._hear(news)
        if self._mailbox:
            if self._tasks:
                self._mailbox.put.remote([])
                self._read_mail(self._mail)
                self._mailbox.put.remote([])
                self._read_mail(self._mailbox.take.remote())
            ray.kill(self._mailbox)


class _Mailbox:
    """An actor that passes news on from tasks that are still running."""

    def __init__(self) -> None:
        self._news: list[Any] = []
        self._has_mail = asyncio.Event()

    async def put(self, news: list[Any]) -> None:
        self._news += news
        self._has_mail.set()

    async def take(self) -> list[Any]:
        await self._has_mail.wait()
        self._has_mail.clear()
        news, self._news = self._news, []
        return news


def _as_a_task(work: Work[Job, Result]) -> Callable[[Any, Job, Any], tuple[Result, list[Any]]]:
    def task(shared: Any, job: Job, mailbox: Any) -> tuple[Result, list[Any]]:
        all_news: list[Any] = []
        outbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        courier = threading.Thread(target=_deliver, args=(outbox, mailbox), daemon=True)

        def post(news: object) -> None:
            all_news.append(news)
            outbox.put(news)

        # Ray's arrays are read-only. `deepcopy` would miss those of a closure, and protocol 5 would
        # keep them so.
        pickled = cloudpickle.dumps(shared, protocol=4)  # type: ignore[no-untyped-call]
        courier.start()
        try:
            return work(cloudpickle.loads(pickled), job, post), all_news
        except BaseException:
            # There will be no result to bring its news.
            outbox.put(None)
            courier.join(LOOK_EVERY)
            raise
        finally:
            outbox.put(None)

    return task


def _deliver(outbox: "queue.SimpleQueue[Any]", mailbox: Any) -> None:
    """Sends all that is waiting in one call, until it meets `None`."""
    while mailbox and (first := outbox.get()) is not None:
        batch = [first, *(outbox.get() for _ in range(outbox.qsize()))]
        with suppress(exceptions.RayError):
            ray.get(mailbox.put.remote([news for news in batch if news is not None]))
        if batch[-1] is None:
            return


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Uses the Ray that has been started, unless there is an address, and leaves it as it was."""
    if ray.is_initialized():
        if address is not None:
            raise ValueError(f"Ray is connected already, so pass ray=True and not {address!r}")
        yield
        return
    try:
        _connect(address or os.environ.get("RAY_ADDRESS"))
        yield
    finally:
        # Also after a client has failed to connect, which leaves every call going to it.
        ray.shutdown()


def _connect(address: str | None) -> None:
    if address and address != "local":
        ray.init(address)
    else:
        # With no address, Ray would join any cluster that it found on this machine.
        ray.init("local", include_dashboard=False)
