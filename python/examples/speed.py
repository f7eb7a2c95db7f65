"""Times the environments on random legal actions. Choosing them is not timed."""

import time
from typing import Any

import gymnasium
import numpy as np

import spider_gym

GAMES = 1024


def random_actions(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.asarray((masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=1))


def steps_per_second(
    suits: int, observation: str, seconds: float = 3.0, forbid_repeats: bool = False
) -> float:
    terms: dict[str, Any] = {"observation": observation, "mask": {"forbid_repeats": forbid_repeats}}
    envs = gymnasium.make_vec("spider_gym:Spider-v0", GAMES, suits=suits, **terms)
    _, info = envs.reset(seed=0)
    rng, steps, spent = np.random.default_rng(0), 0, 0.0
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        actions = random_actions(info["action_mask"], rng)
        began = time.perf_counter()
        *_, info = envs.step(actions)
        spent += time.perf_counter() - began
        steps += GAMES
    return steps / spent


def bytes_per_second(observation: str, seconds: float = 1.0) -> float:
    """How fast this machine fills arrays like a step's with zeros, between the same other work."""
    envs = gymnasium.make_vec("spider_gym:Spider-v0", GAMES, observation=observation)
    observations, info = envs.reset(seed=0)
    masks, rng = info["action_mask"], np.random.default_rng(0)
    # A user still holds one step's arrays while the next's are written.
    spares = [np.ones(observations.nbytes + masks.nbytes, np.uint8) for _ in range(2)]
    steps, spent, deadline = 0, 0.0, time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        random_actions(masks, rng)
        began = time.perf_counter()
        spares[steps % 2].fill(0)
        spent += time.perf_counter() - began
        steps += 1
    return steps * spares[0].nbytes / spent


def lookaheads_per_second(observation: str, rounds: int = 300) -> float:
    """Each is a new sample of a view, and one step in it."""
    source = spider_gym.SpiderVectorEnv(32, suits=2, observation="compact")
    views, _ = source.reset(seed=0)
    envs = spider_gym.SpiderVectorEnv.from_views(views, GAMES // 32, observation=observation)
    deals, began = np.full(GAMES, spider_gym.DEAL), time.perf_counter()
    for _ in range(rounds):
        envs.reset(options={"view": views})
        envs.step(deals)
    return rounds * GAMES / (time.perf_counter() - began)


def plan_games_against_heuristic(games: int = 300) -> tuple[float, float]:
    """The milliseconds of a game of random plans, and of one of `heuristic` on the same deal."""
    env, spent = gymnasium.make("spider_gym:SpiderPlans-v0", suits=2), 0.0
    rng, deals = np.random.default_rng(0), range(1_000_000, 1_000_000 + games)
    for deal in deals:
        began = time.perf_counter()
        (_, info), is_over = env.reset(options={"deal": deal}), False
        while not is_over:
            spent += time.perf_counter() - began
            action = rng.integers(info["action_mask"].sum())
            began = time.perf_counter()
            _, _, terminated, truncated, info = env.step(action)
            is_over = terminated or truncated
        spent += time.perf_counter() - began
    report = spider_gym.evaluate("heuristic", suits=2, deals=deals, threads=1)
    return 1000 * spent / games, report["results"][0]["ms_per_game"]


if __name__ == "__main__":
    for observation in ("compact", "features", "feature_bytes"):
        for suits in (1, 2, 4):
            rate = steps_per_second(suits, observation)
            print(f"{observation:13} {suits} suit(s) {rate:12,.0f} steps a second")
        rate = steps_per_second(2, observation, forbid_repeats=True)
        print(f"{observation:13} 2 suit(s) {rate:12,.0f} steps a second, with forbid_repeats")
        print(f"{observation:13} lookahead {lookaheads_per_second(observation):12,.0f} a second")
        print(f"{observation:13} filling   {bytes_per_second(observation):12,.0f} bytes a second")
    plans, heuristic = plan_games_against_heuristic()
    print(f"a game of plans: {plans:.1f} ms, {plans / heuristic:.2f} times heuristic's")
