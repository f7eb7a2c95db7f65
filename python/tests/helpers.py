import json

import numpy as np

ID = "spider_gym:Spider-v0"
PLANS = "spider_gym:SpiderPlans-v0"
TEXT = "spider_gym:SpiderText-v0"


def pick(masks, salt=0):
    """An allowed action for each mask, which depends only on the mask and the salt."""
    weights = 1 + np.random.default_rng(salt).permutation(masks.shape[-1])
    return (masks * weights).argmax(axis=-1)


def policy(observations, masks):
    """Depends on each row alone."""
    salts = observations.sum(axis=1, dtype=np.float64).astype(np.int64)
    return (masks * (1 + (salts[:, None] + 7) * np.arange(222) % 101)).argmax(axis=1)


def play_out(env, choose):
    """Each step of the game that has been started."""
    steps = [env.step(choose())]
    while not (steps[-1][2] or steps[-1][3]):
        steps.append(env.step(choose()))
    return steps


def read_records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def untimed(report):
    results = [{k: v for k, v in row.items() if k != "ms_per_game"} for row in report["results"]]
    return {**report, "results": results}


def twin_of(position):
    """The same face-up cards, over other hidden ones."""
    columns = zip(position["columns"], position["face_down"], strict=True)
    hidden = [card for cards, down in columns for card in cards[:down]] + position["stock"]
    columns = zip(position["columns"], position["face_down"], strict=True)
    columns = [[hidden.pop() for _ in range(down)] + cards[down:] for cards, down in columns]
    return {**position, "deal": None, "columns": columns, "stock": hidden}
