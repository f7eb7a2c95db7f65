"""The benchmark's learning protocol, with the learner of `learn_plans.py`.

For each budget of plan steps and each set of training deals, it trains several seeds, and plays
each on the benchmark's deals. It leaves their games, their learning curves and a chart in a folder,
and prints the report. Run it again after a stop, and it trains only what is missing.
"""

import argparse
import csv
import itertools
import math
from pathlib import Path

import numpy as np
import torch
from learn_plans import Net, player, train
from matplotlib.figure import Figure

import spider_gym

#: The protocol's sets of training deals.
POOLS = {"100": "2000000-2000099", "1000": "2000000-2000999", "all": None}
#: A curve has so many points, each from these validation deals.
POINTS, VALIDATION = 5, 1_000_000


def run(name: str, steps: int, pool: str, seed: int, args: argparse.Namespace) -> None:
    """Writes the curve last, since that marks the run as done."""
    torch.manual_seed(seed)
    net, weights, games = Net(), args.out / f"{name}.pt", args.out / f"{name}.jsonl"
    terms = {"suits": args.suits, "threads": args.threads}

    def point(done: int, results: list[float]) -> tuple[int, float, float]:
        deals = range(VALIDATION, VALIDATION + args.curve_games)
        [result] = spider_gym.evaluate(player(net), deals=deals, **terms)["results"]
        return done, float(np.mean(results)) if results else math.nan, result["win_rate"]

    curve, results, done = [point(0, [])], [], 0
    for done, new in train(net, seed, steps, deals=POOLS[pool], **terms):
        results += new
        if done * POINTS >= steps * len(curve) and len(curve) < POINTS:
            curve.append(point(done, results))
            results = []
    curve.append(point(done, results))
    torch.save(net.state_dict(), weights)
    games.unlink(missing_ok=True)
    spider_gym.evaluate(
        player(net), name=name, weights=weights, deals=args.deals, record=games, **terms
    )
    with (args.out / f"{name}.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("steps", "training", "validation"), *curve])


def chart(methods: dict[str, list[str]], out: Path) -> None:
    """The mean over each method's seeds, and their range."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for method, names in methods.items():
        curves = np.array(
            [np.loadtxt(out / f"{name}.csv", delimiter=",", skiprows=1) for name in names]
        )
        steps, (training, validation) = curves[0, :, 0], 100 * curves[:, :, 1:].transpose(2, 0, 1)
        [line] = axes.plot(steps, validation.mean(0), label=method)
        axes.fill_between(
            steps, validation.min(0), validation.max(0), color=line.get_color(), alpha=0.15
        )
        axes.plot(steps, training.mean(0), ":", color=line.get_color())
    axes.set(xlabel="plan steps", ylabel="% won: on new deals, and dotted in training")
    axes.legend()
    figure.savefig(out / "curves.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a folder for one mode's runs")
    parser.add_argument("--suits", type=int, default=2)
    parser.add_argument("--steps", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--pools", nargs="+", choices=POOLS, default=list(POOLS))
    parser.add_argument("--seeds", type=int, default=3, help="how many, two at least")
    parser.add_argument("--deals", default="1-1000", help="to play after training")
    parser.add_argument("--curve-games", type=int, default=300, help="for each point")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    if args.seeds < 2:
        parser.error("one seed says nothing of a method: ask for two or more")

    torch.set_num_threads(1)
    args.out.mkdir(parents=True, exist_ok=True)
    methods: dict[str, list[str]] = {}
    for steps, pool, seed in itertools.product(args.steps, args.pools, range(args.seeds)):
        method = f"{args.suits}suit-{steps}steps-{pool}deals"
        methods.setdefault(method, []).append(name := f"{method}-seed{seed}")
        if not (args.out / f"{name}.csv").exists():
            print(f"Training {name}", flush=True)
            run(name, steps, pool, seed, args)
    chart(methods, args.out)
    files = [args.out / f"{name}.jsonl" for names in methods.values() for name in names]
    print(spider_gym.report(*files, groups={method: f"{method}-*" for method in methods}))


if __name__ == "__main__":
    main()
