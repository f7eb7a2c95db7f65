"""Learns Spider from random weights, by PPO on `SpiderPlans-v0`, with attention over the plans.

There is no teacher, no hint and no shaped reward. The net reads each plan, lets the plans look at
one another, and picks one. Only a win is rewarded. It needs PyTorch 2.9 or later, for Muon.
"""

import argparse
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import (
    binary_cross_entropy_with_logits,
    leaky_relu,
    pad,
    scaled_dot_product_attention,
)

import spider_gym

GAMES = 128
#: The steps of each game between two rounds of learning. One step of all games is a minibatch.
HORIZON = 16
LEARNING_RATE, CLIP, LAMBDA = 0.004, 0.2, 0.5
ENTROPY_WEIGHT, VALUE_WEIGHT, WEIGHT_DECAY = 0.02, 25.0, 0.03
#: A plan's logit is this many times the critic's log-odds of winning, plus the actor's correction.
TRUST = 30.0
COLUMN_WIDTH, RANK_WIDTH, WIDTH = 24, 12, 48
#: Without a leak, half of the units die.
LEAK = 0.1
#: Features hold counts as small fractions. Scaled up, one block more is easy to notice.
COLUMN_SCALES = torch.tensor([1, 4, 1, 8, 8, 4, 4, 4, 1, 1, 4, 1, 1])
TABLE_SCALES = torch.tensor([1, 4, 1, 4, 4, 1, 4, 4, 1])


def lowest(blocks: Tensor) -> Tensor:
    """A block has a 1 for each of its ranks. This keeps only that of its lowest card."""
    return pad(blocks, (1, 0)).diff().relu()


def highest(blocks: Tensor) -> Tensor:
    """The same for its highest card."""
    return (-pad(blocks, (0, 1)).diff()).relu()


def inputs(observations: dict[str, NDArray[Any]], masks: NDArray[Any]) -> tuple[Tensor, ...]:
    """What the net reads of each allowed plan. docs/observations.md explains the indices."""
    allowed = masks.astype(bool)
    rows = torch.from_numpy(spider_gym.to_features(observations["plans"][allowed])).view(-1, 23, 64)
    # The shapes of the columns, in the afterstate and in the table beyond it.
    columns = rows[:, :22].view(-1, 2, 11, 64)[:, :, :10, 51:] * COLUMN_SCALES
    # For each rank: the last blocks of the afterstate, the last two blocks of the table beyond,
    # and the unseen cards. The next rank's counts stand beside them.
    now, last, under = rows[:, :10, :13], rows[:, 11:21, :13], rows[:, 11:21, 17:30]
    unseen = 2 * rows[:, 21, :52].view(-1, 4, 13)
    parts = lowest(now), last, lowest(last), highest(last), under, highest(under), unseen
    counts = torch.stack([part.sum(1) for part in parts], 2)
    ranks = torch.cat([counts, pad(counts[:, 1:], (0, 0, 0, 1))], 2)
    facts = torch.cat([rows[:, 21, 55:] * TABLE_SCALES, rows[:, 22, :6]], 1)
    return columns, ranks, facts, torch.from_numpy(allowed)


def head(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, WIDTH), nn.LeakyReLU(LEAK), nn.Linear(WIDTH, 1))


class Net(nn.Module):
    """One layer reads all columns alike, and one all ranks."""

    def __init__(self) -> None:
        super().__init__()
        self.column, self.rank = nn.Linear(13, COLUMN_WIDTH), nn.Linear(14, RANK_WIDTH)
        self.plan = nn.Linear(2 * COLUMN_WIDTH + RANK_WIDTH + 15, WIDTH)
        self.attention = nn.Linear(WIDTH, 2 * WIDTH)
        self.actor, self.critic = head(2 * WIDTH), head(WIDTH)

    def forward(
        self, columns: Tensor, ranks: Tensor, facts: Tensor, masks: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each action's log-probability, and the log-odds of winning after it."""
        afterstate, beyond = leaky_relu(self.column(columns), LEAK, True).sum(2).unbind(1)
        by_rank = leaky_relu(self.rank(ranks), LEAK, True).sum(1)
        summary = torch.cat([0.3 * beyond, afterstate - beyond, 0.3 * by_rank, facts], 1)
        own = leaky_relu(self.plan(summary), LEAK)
        padded = own.new_zeros(*masks.shape, WIDTH).index_put((masks,), own)
        query, key = self.attention(padded).chunk(2, 2)
        rivals = scaled_dot_product_attention(query, key, padded, masks[:, None])[masks]
        # Rivals differ little, so the difference is magnified.
        corrections = self.actor(torch.cat([own, 4 * (own - rivals)], 1)).squeeze(1)
        log_odds = self.critic(own).squeeze(1)
        logits = corrections + TRUST * log_odds.detach()
        logits = torch.full(masks.shape, -1e9).index_put((masks,), logits)
        return logits.log_softmax(1), torch.zeros(masks.shape).index_put((masks,), log_odds)


def value(log_policy: Tensor, log_odds: Tensor) -> Tensor:
    """Each game's chance of winning, before its plan is chosen."""
    return (log_policy.exp() * log_odds).sum(1).sigmoid()


def new_optimisers(net: Net) -> list[torch.optim.Optimizer]:
    """Muon takes the matrices, since it learns small differences sooner. Adam takes the rest."""
    matrices = [own for own in net.parameters() if own.squeeze().dim() == 2]
    vectors = [own for own in net.parameters() if own.squeeze().dim() < 2]
    muon = torch.optim.Muon(matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw")
    return [muon, torch.optim.Adam(vectors, fused=True)]


@dataclass
class Step:
    inputs: tuple[Tensor, ...]
    actions: Tensor
    log_chances: Tensor
    values: Tensor
    rewards: Tensor
    ended: Tensor


def train(
    net: Net, seed: int, steps: float = np.inf, minutes: float = np.inf, **settings: Any
) -> Iterator[tuple[int, list[float]]]:
    """Learns until either limit. Each round yields the steps so far, and its games' results."""
    envs = gymnasium.make_vec(
        "spider_gym:SpiderPlans-v0",
        GAMES,
        observation="compact",
        autoreset_mode="SameStep",
        **settings,
    )
    optimisers = new_optimisers(net)
    observations, info = envs.reset(seed=seed)
    began, done = time.monotonic(), 0
    while (seconds := time.monotonic() - began) < 60 * minutes and done + GAMES <= steps:
        left, rollout = 1 - max(done / steps, seconds / 60 / minutes), list[Step]()
        with torch.no_grad():
            while len(rollout) < HORIZON and done + GAMES <= steps:
                done += GAMES
                seen = inputs(observations, info["action_mask"])
                log_policy, log_odds = net(*seen)
                actions, values = log_policy.exp().multinomial(1), value(log_policy, log_odds)
                observations, rewards, terminated, truncated, info = envs.step(
                    actions[:, 0].numpy()
                )
                outcome = torch.from_numpy(rewards), torch.from_numpy(terminated | truncated)
                rollout.append(
                    Step(seen, actions, log_policy.gather(1, actions)[:, 0], values, *outcome)
                )
            last_values = value(*net(*inputs(observations, info["action_mask"])))
        # Wins are mostly luck, so a long run must average over ever more games.
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * left / (1 + done / 100_000) ** 0.5
        learn(net, optimisers, rollout, last_values, ENTROPY_WEIGHT * left)
        yield done, [result for step in rollout for result in step.rewards[step.ended].tolist()]


def learn(
    net: Net,
    optimisers: list[torch.optim.Optimizer],
    rollout: list[Step],
    later: Tensor,
    entropy_weight: float,
) -> None:
    """One epoch of PPO, on generalised advantage estimates."""
    gains, gain = torch.zeros(len(rollout), GAMES), torch.zeros(GAMES)
    for at, step in reversed(list(enumerate(rollout))):
        gain = step.rewards + ~step.ended * (later + LAMBDA * gain) - step.values
        gains[at], later = gain, step.values
    advantages = (gains - gains.mean()) / (gains.std() + 1e-8)
    for at in torch.randperm(len(rollout)).tolist():
        step = rollout[at]
        log_policy, log_odds = net(*step.inputs)
        ratios = (log_policy.gather(1, step.actions)[:, 0] - step.log_chances).exp()
        clipped = ratios.clamp(1 - CLIP, 1 + CLIP)
        objective = torch.min(ratios * advantages[at], clipped * advantages[at]).mean()
        entropy = -(log_policy.exp() * log_policy).sum(1).mean()
        returns = (step.values + gains[at]).clamp(0, 1)
        error = binary_cross_entropy_with_logits(log_odds.gather(1, step.actions)[:, 0], returns)
        net.zero_grad()
        torch.autograd.backward(VALUE_WEIGHT * error - objective - entropy_weight * entropy)
        for optimiser in optimisers:
            optimiser.step()


def player(net: Net) -> spider_gym.PlanPolicy:
    """It plays the net's likeliest plan."""

    @torch.no_grad()
    def likeliest(observations: dict[str, NDArray[Any]], masks: NDArray[Any]) -> Any:
        return net(*inputs(observations, masks))[0].argmax(1).numpy()

    return spider_gym.PlanPolicy(likeliest, observation="compact")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suits", type=int, default=2)
    parser.add_argument("--minutes", type=float, default=2, help="0 plays the untrained net")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--deals", default="1-2000", help="to play after training")
    parser.add_argument("--record", help="a file for those games")
    parser.add_argument("--save", help="a file for the net")
    parser.add_argument("--threads", type=int, default=min(8, os.cpu_count() or 1))
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    net, results = Net(), []
    for steps, new in train(
        net, args.seed, minutes=args.minutes, suits=args.suits, threads=args.threads
    ):
        results += new
        if len(results) >= 2000:
            print(f"{steps:,} steps, won {np.mean(results):.1%} of the last {len(results):,} games")
            results = []
    if args.save:
        torch.save(net.state_dict(), args.save)
    terms = {
        "suits": args.suits,
        "deals": args.deals,
        "record": args.record,
        "threads": args.threads,
    }
    print(spider_gym.evaluate(player(net), name="learn_plans", weights=args.save, **terms))


if __name__ == "__main__":
    main()
