"""Trains a PyTorch net of its own, and plays it inside spider_gym's search.

The net reads the public encoder's inputs, and learns to copy the shipped net. That is the quickest
way to a strong start: change the net or its targets, and see what the search makes of it.
"""

import argparse
import os
import time
from typing import Any

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

import spider_gym
from spider_gym import NetInputs

GAMES = 128
WIDTH = 48
LEARNING_RATE = 0.004
#: Rival plans differ by far less than positions do, so their differences need a loss of their own.
RANKING_WEIGHT = 4.0
#: The share of random plans in the training games, which shows the net bad positions too.
EXPLORATION = 0.03

SHIPPED = spider_gym.ValueNet()


class Net(nn.Module):
    """One layer reads all columns alike, and a small head judges their sums."""

    #: The rows that it wants from `Search`.
    observation, hints = "compact", True

    def __init__(self) -> None:
        super().__init__()
        self.column = nn.EmbeddingBag(NetInputs.COLUMN_INPUTS, WIDTH, mode="sum")
        self.table = nn.EmbeddingBag(NetInputs.TABLE_INPUTS, WIDTH, mode="sum")
        self.hidden = nn.Linear(2 * WIDTH, WIDTH)
        self.output = nn.Linear(3 * WIDTH + NetInputs.HINTS, 2)
        for layer in self.column, self.table:
            nn.init.normal_(layer.weight, std=0.03)

    def log_odds(self, plans: NDArray[np.uint8]) -> tuple[Tensor, Tensor]:
        """Each plan's log-odds of winning, and its advantage over its rivals."""
        device = self.output.weight.device
        arrays = vars(SHIPPED.encode(plans))
        inputs = {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
        columns = self.column(inputs["columns"], inputs["column_offsets"]).relu()
        afterstate, beyond = columns.view(-1, 2, 10, WIDTH).sum(2).unbind(1)
        pooled = torch.cat([beyond, afterstate - beyond], 1)
        hidden = (
            self.hidden(pooled) + self.table(inputs["tables"], inputs["table_offsets"])
        ).relu()
        values, advantages = self.output(torch.cat([pooled, hidden, inputs["hints"]], 1)).unbind(1)
        return values, advantages

    @torch.no_grad()
    def forward(self, plans: NDArray[np.uint8]) -> tuple[Tensor, Tensor]:
        """What `Search` wants: the chances of winning, and the advantages."""
        values, advantages = self.log_odds(plans)
        return values.double().sigmoid(), advantages


def train(net: Net, suits: int, minutes: float, seed: int) -> None:
    envs = gymnasium.make_vec(
        "spider_gym:SpiderPlans-v0",
        GAMES,
        suits=suits,
        effort=0.5,
        hints=True,
        observation="compact",
        autoreset_mode="SameStep",
        threads=min(8, os.cpu_count() or 1),
    )
    optimiser = torch.optim.Adam(net.parameters(), LEARNING_RATE, fused=True)
    observations, info = envs.reset(seed=seed)
    rng, began, reports = np.random.default_rng(seed), time.monotonic(), 0
    while (progress := (time.monotonic() - began) / (60 * minutes + 1e-9)) < 1:
        masks = info["action_mask"].astype(bool)
        plans = observations["plans"][masks]
        chances, advantages = SHIPPED(plans)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
        error = fit(net, optimiser, plans, masks, (chances, advantages))
        if 10 * progress > reports + 1:
            reports += 1
            print(f"{progress:.0%}: advantages are out by {error:.3f}")

        merits = np.full(masks.shape, -np.inf)
        merits[masks] = advantages
        merits += 1000 * rng.random(masks.shape) * (rng.random((GAMES, 1)) < EXPLORATION)
        observations, _, _, _, info = envs.step(merits.argmax(1))


def fit(
    net: Net,
    optimiser: torch.optim.Optimizer,
    plans: NDArray[np.uint8],
    masks: NDArray[np.bool_],
    targets: tuple[NDArray[Any], NDArray[Any]],
) -> float:
    values, advantages = net.log_odds(plans)
    chances, wanted = (torch.from_numpy(target).to(values) for target in targets)
    # Only the differences within one game's plans count.
    games = torch.from_numpy(masks.nonzero()[0]).to(values.device)
    errors = advantages - wanted
    shared = errors.new_zeros(len(masks)).index_add(0, games, errors)
    ranking = (errors - (shared / torch.from_numpy(masks.sum(1)).to(errors))[games]).square().mean()
    loss = binary_cross_entropy_with_logits(values, chances) + RANKING_WEIGHT * ranking
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
    return ranking.sqrt().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suits", type=int, default=2)
    parser.add_argument("--minutes", type=float, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=0.1, help="of the search")
    parser.add_argument("--deals", default="1-2000", help="to play after training")
    parser.add_argument("--record", help="a file for those games")
    parser.add_argument("--save", help="a file for the net")
    parser.add_argument("--device", default="cpu", help="such as cuda")
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    net = Net().to(args.device)
    train(net, args.suits, args.minutes, args.seed)
    if args.save:
        torch.save(net.state_dict(), args.save)
    search = spider_gym.Search(net, args.effort, name="own_value")
    terms = {"suits": args.suits, "deals": args.deals, "record": args.record}
    print(spider_gym.evaluate(search, against="heuristic", weights=args.save, **terms))


if __name__ == "__main__":
    main()
