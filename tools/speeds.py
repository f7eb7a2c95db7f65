"""Measures every speed in docs/results.md and docs/studies.md, in about five minutes.

Run it on a quiet machine, after `pip install . open_spiel`. The baseline is OpenSpiel's solitaire,
which is Klondike in C++: the nearest maintained card environment with observations and masks.
"""

import json
import runpy
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation

import spider_gym
from spider_gym import SpiderPlanVectorEnv, SpiderVectorEnv

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "python/examples/speed.py"))
PASSES = 3
POOL: dict[str, Any] = {"deals": "2000000-2000999", "weights": np.ones(1000)}
#: Each bot, and how many deals of each mode it is timed on.
BOTS = {
    "random": 200,
    "greedy": 200,
    "random_plan": 200,
    "heuristic": 200,
    "search": 20,
    "neural:effort=0.01": 200,
    "neural": 30,
}


def baseline(seconds: float = 1.0) -> float:
    """A step is an action, the cards that it turns, the observation and the legal actions."""
    game, rng = pyspiel.load_game("solitaire"), np.random.default_rng(0)
    observer, steps, spent = make_observation(game), 0, 0.0
    while spent < seconds:
        state = game.new_initial_state()
        legal = state.legal_actions()
        while legal:
            action, began = legal[rng.integers(len(legal))], time.perf_counter()
            state.apply_action(action)
            legal = state.legal_actions()
            if not state.is_chance_node():
                observer.set_from(state, 0)
                steps += 1
            spent += time.perf_counter() - began
    return steps / spent


def one_pass() -> dict[tuple[str, str, str], float]:
    """On one thread with two suits, by language, observation and setting."""
    command = [sys.executable, "-m", "spider_gym", "bench", "--json", "--passes", "1"]
    lists = json.loads(subprocess.check_output([*command, "--rounds", "2"]))
    speeds: dict[tuple[str, str, str], float] = {}
    for name, case in ((name, case) for name, cases in lists.items() for case in cases):
        setting = "" if name in ("env", "plans") else name
        if (case["suits"], case["threads"]) == (2, 1) and case["games"] <= EXAMPLE["GAMES"]:
            speeds["Rust", case["observation"], setting] = case["steps_per_second"]
    for kind in ("compact", "feature_bytes", "features"):
        for is_forbidden in (False, True):
            rate = EXAMPLE["steps_per_second"](2, kind, 2, is_forbidden)
            speeds["Python", kind, "forbid_repeats" * is_forbidden] = rate
    pooled = SpiderVectorEnv(EXAMPLE["GAMES"], suits=2, observation="compact", **POOL)
    wide = SpiderPlanVectorEnv(32, suits=2, planner="wide")
    speeds["Python", "compact", "pool"] = EXAMPLE["timed"](pooled, 2)
    speeds["Python", "plans", ""] = EXAMPLE["plan_steps_per_second"]()
    speeds["Python", "plans", "wide_plans"] = EXAMPLE["timed"](wide, 3)
    return speeds


def microseconds(call: Callable[[], object]) -> float:
    began, calls = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < 0.3:
        call()
        calls += 1
    return 1e6 * spent / calls


def study_calls(games: int) -> dict[str, float]:
    """In microseconds, with four suits. A bot is timed through whole games, since turns differ."""
    terms: dict[str, Any] = {"suits": 4, "observation": "compact", "keep_records": True}
    envs, bot = SpiderPlanVectorEnv(games, **POOL, **terms), spider_gym.Bot("neural:effort=0.01")
    times = {}
    for teach in (bot.act, bot.plan):
        envs.reset(seed=0)
        spent, steps = 0.0, 70 + 1000 // games
        for _ in range(steps):
            began, actions, ended = time.perf_counter(), teach(envs), time.perf_counter()
            envs.step(actions)
            spent += ended - began
        times[f"Bot.{teach.__name__}"] = 1e6 * spent / steps
    for call in (envs.deals, envs.pool_indices, envs.state, envs.records):
        times[call.__name__] = microseconds(call)
    return times | {"set_weights": microseconds(partial(envs.set_weights, POOL["weights"]))}


def rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.10g}"


def row(*cells: Any) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def main() -> None:
    passes = [(baseline(), one_pass(), baseline()) for _ in range(PASSES)]
    print(f"The baseline makes {median(one[0] for one in passes):,.0f} steps a second.\n")
    row("from", "observation", "setting", "steps a second", "times the baseline")
    for key in passes[0][1]:
        rate = median(speeds[key] for _, speeds, _ in passes)
        ratio = median(2 * speeds[key] / (before + after) for before, speeds, after in passes)
        row(*key, rounded(rate), rounded(ratio))
    print()
    row("agent", "ms a game: 1 suit", "2 suits", "4 suits")
    for name, deals in BOTS.items():
        results = spider_gym.evaluate(name, deals=f"1-{deals}", threads=1)["results"]
        row(f"`{name}`", *(rounded(own["ms_per_game"]) for own in results))
    print()
    row("call", "microseconds: 1 game", "256 games")
    one, many = study_calls(1), study_calls(256)
    for name in one:
        row(f"`{name}`", rounded(one[name]), rounded(many[name]))


if __name__ == "__main__":
    main()
