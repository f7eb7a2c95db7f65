"""Times the environments on random legal actions. Choosing them is not timed."""

import time
from typing import Any

import gymnasium
import numpy as np

GAMES = 1024


def timed(envs: gymnasium.vector.VectorEnv[Any, Any, Any], seconds: float) -> float:
    _, info = envs.reset(seed=0)
    rng, steps, spent = np.random.default_rng(0), 0, 0.0
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        masks = info["action_mask"]
        actions = (masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=1)
        began = time.perf_counter()
        *_, info = envs.step(actions)
        spent += time.perf_counter() - began
        steps += envs.num_envs
    return steps / spent


def steps_per_second(
    suits: int, observation: str, seconds: float = 3.0, forbid_repeats: bool = False
) -> float:
    terms: dict[str, Any] = {"observation": observation, "mask": {"forbid_repeats": forbid_repeats}}
    return timed(gymnasium.make_vec("spider_gym:Spider-v0", GAMES, suits=suits, **terms), seconds)


def plan_steps_per_second(seconds: float = 3.0) -> float:
    return timed(gymnasium.make_vec("spider_gym:SpiderPlans-v0", 32, suits=2), seconds)


if __name__ == "__main__":
    for observation in ("compact", "features", "feature_bytes"):
        for suits in (1, 2, 4):
            rate = steps_per_second(suits, observation)
            print(f"{observation:13} {suits} suit(s) {rate:12,.0f} steps a second")
        rate = steps_per_second(2, observation, forbid_repeats=True)
        print(f"{observation:13} 2 suit(s) {rate:12,.0f} steps a second, with forbid_repeats")
    print(f"{'plans':13} 2 suit(s) {plan_steps_per_second():12,.0f} steps a second")
