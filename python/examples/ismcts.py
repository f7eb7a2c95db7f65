"""Information-set Monte Carlo tree search, which looks ahead without seeing a hidden card.

Each iteration plays in a fresh `sample` of the game. Searching a `deepcopy` instead would turn over
the true cards, and its win rate would mean nothing.
"""

import argparse
import math
from dataclasses import dataclass, field

import numpy as np

from spider_gym import SpiderEnv

DEPTH = 8
DISCOUNT = 0.95
EXPLORATION = 0.03


@dataclass
class Node:
    """A line of actions, whatever cards turned up along it."""

    children: dict[int, "Node"] = field(default_factory=dict)
    visits: int = 0
    #: How often its action was allowed, which depends on those cards.
    chances: int = 0
    total: float = 0.0

    def promise(self) -> float:
        if not self.visits:
            return math.inf
        doubt = math.sqrt(math.log(self.chances) / self.visits)
        return self.total / self.visits + EXPLORATION * doubt


def explore(node: Node, guess: SpiderEnv, depth: int) -> float:
    allowed = np.flatnonzero(guess.action_masks()).tolist()
    for action in allowed:
        node.children.setdefault(action, Node()).chances += 1
    action = max(allowed, key=lambda action: node.children[action].promise())
    child = node.children[action]
    _, earned, terminated, truncated, _ = guess.step(action)
    if child.visits and depth > 1 and not (terminated or truncated):
        earned += DISCOUNT * explore(child, guess, depth - 1)
    child.visits += 1
    child.total += earned
    return earned


def choose(env: SpiderEnv, iterations: int, rng: np.random.Generator) -> int:
    root = Node()
    for _ in range(iterations):
        explore(root, env.sample(rng), DEPTH)
    return max(root.children, key=lambda action: root.children[action].visits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suits", type=int, default=1)
    parser.add_argument("--deal", default="1")
    parser.add_argument("--iterations", type=int, default=200, help="for each move")
    args = parser.parse_args()

    env = SpiderEnv(suits=args.suits, reward="shaped", mask={"forbid_repeats": True})
    _, info = env.reset(options={"deal": args.deal})
    rng, is_over = np.random.default_rng(0), False
    while not is_over:
        _, _, terminated, truncated, info = env.step(choose(env, args.iterations, rng))
        is_over = terminated or truncated
    print(f"{env.record()['result']}, with {info['runs']} runs in {info['moves']} moves")


if __name__ == "__main__":
    main()
