"""Times the calls of docs/studies.md with four suits, on one thread. Run it on a quiet machine."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import numpy as np

import spider_gym
from spider_gym import SpiderPlanVectorEnv, SpiderVectorEnv

POOL = "2000000-2000999"


def show(name: str, seconds: float) -> None:
    print(f"{name:52} {seconds * 1e6:10.1f} µs")


def timed(name: str, call: Callable[[], object]) -> None:
    began, calls = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < 0.3:
        call()
        calls += 1
    show(name, spent / calls)


def time_moves(games: int) -> None:
    """The environments take turns, so that a busy moment slows all alike."""
    pooled = {"deals": POOL, "weights": np.ones(1000)}
    cases: dict[str, Any] = {"": {}, ", with a pool": pooled}
    cases[", with a pool and records"] = pooled | {"keep_records": True}
    make = partial(SpiderVectorEnv, games, suits=4, observation="compact", move_limit=200)
    envs, rng = {name: make(**more) for name, more in cases.items()}, np.random.default_rng(0)
    masks = {name: own.reset(seed=0)[1]["action_mask"] for name, own in envs.items()}
    times: dict[str, list[float]] = {name: [] for name in envs}
    for _ in range(9):
        for name, own in envs.items():
            times[name].append(0)
            for _ in range(201):
                actions = (masks[name] * (1 + rng.random((games, 222), np.float32))).argmax(axis=1)
                began = time.perf_counter()
                masks[name] = own.step(actions)[-1]["action_mask"]
                times[name][-1] += (time.perf_counter() - began) / 201
    for name, rounds in times.items():
        show(f"step, {games} games{name}", median(rounds))
    for call in (own.deals, own.pool_indices, own.state, own.records):
        timed(f"{call.__name__}, {games} games", call)


def time_plans(games: int, planner: str, advice: str) -> None:
    envs = SpiderPlanVectorEnv(games, suits=4, observation="compact", planner=planner)
    envs.reset(seed=0)
    ask, spent, steps = (
        getattr(spider_gym.Bot("neural:effort=0.01"), advice),
        np.zeros(2),
        60 + 600 // games,
    )
    for _ in range(steps):
        began, actions, asked = time.perf_counter(), ask(envs), time.perf_counter()
        envs.step(actions)
        spent += asked - began, time.perf_counter() - asked
    for name, seconds in zip((advice, f"step by {advice}"), spent, strict=True):
        show(f"{name}, {games} game(s), {planner} planner", seconds / steps)


def main() -> None:
    for games in (16, 1024):
        time_moves(games)
    for deals in (100, 100_000):
        envs = SpiderVectorEnv(deals=range(2_000_000, 2_000_000 + deals))
        timed(f"set_weights, {deals} deals", partial(envs.set_weights, np.ones(deals)))
    for games in (1, 32):
        for planner, advice in [("standard", "act"), ("wide", "act"), ("standard", "plan")]:
            time_plans(games, planner, advice)
    env = spider_gym.SpiderPlanEnv(suits=4)
    env.reset(seed=0)
    timed("odds", partial(spider_gym.odds, env))
    timed("judge, all listed plans", partial(spider_gym.Bot("neural").judge, env))
    timed(
        "solve, runs=4,stock=1",
        partial(spider_gym.solve, 1_000_000, suits=4, layout={"runs": 4, "stock": 1}),
    )
    timed("solve, the standard layout", partial(spider_gym.solve, 1_000_000, suits=4))


if __name__ == "__main__":
    main()
