"""Measures every speed in docs/results.md, and prints its tables. It takes about five minutes.

Run it on a quiet machine, after `pip install . open_spiel`. The baseline is OpenSpiel's solitaire,
which is Klondike in C++: the nearest maintained card environment with observations and masks.
"""

import json
import runpy
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation

import spider_gym

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "python/examples/speed.py"))
PASSES = 3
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


def one_pass() -> dict[tuple[str, str, bool], float]:
    """On one thread with two suits, by language, observation and `forbid_repeats`."""
    command = [sys.executable, "-m", "spider_gym", "bench", "--json", "--passes", "1"]
    lists = json.loads(subprocess.check_output([*command, "--rounds", "2"]))
    speeds: dict[tuple[str, str, bool], float] = {}
    for case in (case for cases in lists.values() for case in cases):
        if (case["suits"], case["threads"]) == (2, 1) and case["games"] <= EXAMPLE["GAMES"]:
            speeds["Rust", case["observation"], case["forbid_repeats"]] = case["steps_per_second"]
    for kind in ("compact", "feature_bytes", "features"):
        for is_forbidden in (False, True):
            rate = EXAMPLE["steps_per_second"](2, kind, 2, is_forbidden)
            speeds["Python", kind, is_forbidden] = rate
    speeds["Python", "plans", False] = EXAMPLE["plan_steps_per_second"]()
    return speeds


def rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.10g}"


def row(*cells: Any) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def main() -> None:
    passes = [(baseline(), one_pass(), baseline()) for _ in range(PASSES)]
    print(f"The baseline makes {median(one[0] for one in passes):,.0f} steps a second.\n")
    row("from", "observation", "`forbid_repeats`", "steps a second", "times the baseline")
    for key in passes[0][1]:
        rate = median(speeds[key] for _, speeds, _ in passes)
        ratio = median(2 * speeds[key] / (before + after) for before, speeds, after in passes)
        row(*key[:2], "yes" * key[2], rounded(rate), rounded(ratio))
    print()
    row("agent", "ms a game: 1 suit", "2 suits", "4 suits")
    for name, deals in BOTS.items():
        results = spider_gym.evaluate(name, deals=f"1-{deals}", threads=1)["results"]
        row(f"`{name}`", *(rounded(own["ms_per_game"]) for own in results))


if __name__ == "__main__":
    main()
