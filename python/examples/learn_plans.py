"""Learns Spider from random weights, by TD(lambda) on the afterstates of `SpiderPlans-v0`.

There is no teacher, no hint and no shaped reward. The net gives each plan's chance of winning, the
best plan is played, and its estimate is pulled towards those that follow and the game's result.
"""

import argparse
import copy
import os
import time
from collections import deque
from typing import Any

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

import spider_gym

GAMES = 128
#: The steps of each game between two rounds of learning.
HORIZON = 16
LAMBDA = 0.4
#: Each round fits so many batches, drawn from the plans that were played in the latest rounds.
BATCHES, BATCH_SIZE, ROUNDS_KEPT = 24, 256, 300
LEARNING_RATE = 0.0015
#: Picking the best plan seeks out a net's noise, so a running mean of the weights plays.
AVERAGING = 0.001
WIDTH = 32

#: For each round, the plans that were played, in the compact form, and their targets.
Replay = deque[tuple[NDArray[np.uint8], NDArray[np.float32]]]


class Net(nn.Module):
    """A plan's row holds two tables of ten columns. One layer reads all columns alike."""

    def __init__(self) -> None:
        super().__init__()
        self.column = nn.Linear(64, WIDTH)
        self.head = nn.Sequential(nn.Linear(2 * WIDTH + 128, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, plans: Tensor) -> Tensor:
        """The log-odds of winning after each."""
        rows = plans.view(-1, 23, 64)
        units = self.column(rows).relu_()
        afterstate, beyond = units[:, :10].sum(1), units[:, 11:21].sum(1)
        summary = torch.cat([beyond, afterstate - beyond, rows[:, 21], rows[:, 22]], 1)
        log_odds: Tensor = self.head(summary)
        return log_odds.squeeze(1)


@torch.no_grad()
def judge(net: Net, plans: NDArray[np.uint8], masks: NDArray[Any]) -> NDArray[np.float32]:
    """The log-odds of each game's plans, and minus infinity where there is none."""
    allowed = masks.astype(bool)
    log_odds = np.full(masks.shape, -np.inf, np.float32)
    parts = np.array_split(plans[allowed], 1 + allowed.sum() // 256)
    judged = [net(torch.from_numpy(spider_gym.to_features(part))) for part in parts]
    log_odds[allowed] = torch.cat(judged).numpy()
    return log_odds


def train(net: Net, suits: int, minutes: float, seed: int, threads: int) -> None:
    envs = gymnasium.make_vec(
        "spider_gym:SpiderPlans-v0",
        GAMES,
        suits=suits,
        observation="compact",
        autoreset_mode="SameStep",
        threads=threads,
    )
    learner = copy.deepcopy(net)
    optimiser = torch.optim.AdamW(learner.parameters(), weight_decay=0.1, fused=True)
    observations, info = envs.reset(seed=seed)
    log_odds = judge(net, observations["plans"], info["action_mask"])
    replay: Replay = deque(maxlen=ROUNDS_KEPT)
    results: deque[float] = deque(maxlen=2000)
    began, games, reports = time.monotonic(), 0, 0
    while (progress := (time.monotonic() - began) / (60 * minutes + 1e-9)) < 1:
        played, steps = [], []
        for _ in range(HORIZON):
            actions = log_odds.argmax(1)
            played.append(observations["plans"][np.arange(GAMES), actions])
            observations, rewards, terminated, truncated, info = envs.step(actions)
            log_odds = judge(net, observations["plans"], info["action_mask"])
            ended = terminated | truncated
            steps.append((rewards, ended, 1 / (1 + np.exp(-log_odds.max(1)))))
            results.extend(rewards[ended])
            games += int(ended.sum())

        targets, later = [], steps[-1][2]
        for rewards, ended, estimates in reversed(steps):
            later = np.where(ended, rewards, LAMBDA * later + (1 - LAMBDA) * estimates)
            targets.append(later)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
        replay.append((np.concatenate(played), np.concatenate(targets[::-1])))
        fit(learner, net, optimiser, replay)
        if results and 10 * progress > reports + 1:
            reports += 1
            print(f"{games:,} games, won {np.mean(results):.1%} of the last {len(results):,}")


def fit(learner: Net, player: Net, optimiser: torch.optim.Optimizer, replay: Replay) -> None:
    for _ in range(BATCHES):
        drawn = [replay[at] for at in torch.randint(len(replay), (8,))]
        rows = torch.randint(GAMES * HORIZON, (BATCH_SIZE // len(drawn),)).numpy()
        plans, targets = (np.concatenate([past[part][rows] for past in drawn]) for part in (0, 1))
        log_odds = learner(torch.from_numpy(spider_gym.to_features(plans)))
        loss = binary_cross_entropy_with_logits(log_odds, torch.from_numpy(targets))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        with torch.no_grad():
            for mean, latest in zip(player.parameters(), learner.parameters(), strict=True):
                mean.lerp_(latest, AVERAGING)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suits", type=int, default=2)
    parser.add_argument("--minutes", type=float, default=10, help="0 plays the untrained net")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--deals", default="1-2000", help="to play after training")
    parser.add_argument("--record", help="a file for those games")
    parser.add_argument("--save", help="a file for the net")
    parser.add_argument("--threads", type=int, default=min(8, os.cpu_count() or 1))
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    net = Net()
    train(net, args.suits, args.minutes, args.seed, args.threads)
    if args.save:
        torch.save(net.state_dict(), args.save)

    def best_plans(observations: dict[str, NDArray[Any]], masks: NDArray[Any]) -> Any:
        return judge(net, observations["plans"], masks).argmax(1)

    policy = spider_gym.PlanPolicy(best_plans, observation="compact")
    terms = {"suits": args.suits, "deals": args.deals, "record": args.record}
    print(
        spider_gym.evaluate(
            policy, name="learn_plans", weights=args.save, threads=args.threads, **terms
        )
    )


if __name__ == "__main__":
    main()
