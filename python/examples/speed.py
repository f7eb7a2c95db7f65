"""Times the vector environment on random legal actions. Choosing them is not timed."""

import time

import gymnasium
import numpy as np

GAMES = 1024


def steps_per_second(suits: int, observation: str, seconds: float = 3.0) -> float:
    envs = gymnasium.make_vec("spider_gym:Spider-v0", GAMES, suits=suits, observation=observation)
    _, info = envs.reset(seed=0)
    rng, steps, spent = np.random.default_rng(0), 0, 0.0
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        masks = info["action_mask"]
        actions = (masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=1)
        began = time.perf_counter()
        *_, info = envs.step(actions)
        spent += time.perf_counter() - began
        steps += GAMES
    return steps / spent


if __name__ == "__main__":
    for observation in ("compact", "features"):
        for suits in (1, 2, 4):
            rate = steps_per_second(suits, observation)
            print(f"{observation:8} {suits} suit(s) {rate:12,.0f} steps a second")
