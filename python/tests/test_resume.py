"""No finished game is lost, and no player is taken for another."""

import argparse
import copy
import os
import pickle
import random
import shutil
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import torch
from conftest import ROOT
from helpers import read_records

from spider_gym import (
    RESIGN,
    Bot,
    PerGame,
    PlanPolicy,
    Search,
    TextAgent,
    ValueNet,
    evaluate,
    report,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*nothing was resumed")

NETS = [ROOT / "tests" / "samples" / run / "weights.safetensors" for run in ("td", "td-2")]
SLOW_RUN = """
import sys, time, spider_gym

class Slow:
    def __init__(self, seed):
        self.seed = seed
        with open(sys.argv[1] + ".begun", "a") as log:
            log.write(".")

    def choose(self, view):
        time.sleep(0.002 * (1 + self.seed % 20))
        return ["deal", "resign"]

spider_gym.evaluate(Slow, against="greedy", suits=[1, 2], deals="1-100", threads=3,
                    record=sys.argv[1], resume=True)
"""


def test_a_run_killed_twenty_times_loses_only_the_games_in_play(tmp_path):
    broken, whole, begun = (tmp_path / name for name in ("broken", "whole", "broken.begun"))
    command, rng = [sys.executable, "-c", SLOW_RUN], random.Random(0)
    subprocess.run([*command, whole], check=True)
    begun.touch()
    for _ in range(20):
        begun_before, kept_before = begun.stat().st_size, slow_games(broken)
        goal = begun_before + rng.randint(4, 10)
        with subprocess.Popen([*command, broken]) as run:
            while begun.stat().st_size < goal and run.poll() is None:
                time.sleep(0.001)
            time.sleep(rng.random() / 100)
            run.kill()
        assert slow_games(broken) - kept_before >= begun.stat().st_size - begun_before - 3
    subprocess.run([*command, broken], check=True)
    assert broken.read_text() == whole.read_text()


def slow_games(path):
    return path.read_text().count('"agent":"Slow"') if path.exists() else 0


@pytest.fixture
def reused(tmp_path):
    terms = {"suits": 2, "deals": "1-2", "move_limit": 3, "record": tmp_path / "games.jsonl"}
    return lambda player, **more: evaluate(player, resume=True, **terms, **more).reused


def biased(bias):
    return lambda _, masks: (masks * (np.arange(masks.shape[1]) + bias)).argmax(1)


def with_net(seed):
    torch.manual_seed(seed)
    net = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.ReLU()).bfloat16()
    return lambda _, masks: masks.argmax(1) * (len(net) > 0)


def chatting(plans):
    return PerGame(lambda seed: TextAgent(lambda chat: "deal", plans=plans), name="model")


def edited(answer):
    scope = {"__name__": "__main__"}
    exec(f"class Mine:\n def __init__(s, seed): pass\n def choose(s, v): return {answer!r}", scope)
    return scope["Mine"]


@pytest.mark.parametrize(
    ("make", "versions", "name"),
    [
        (biased, [1, 2], None),
        (lambda bias: PlanPolicy(biased(bias)), [1, 2], None),
        (with_net, [0, 1], None),
        (with_net, [0, 1], "mine"),
        (lambda path: Search(ValueNet(path), 0.01), NETS, None),
        (lambda path: Search(ValueNet(path), 0.01), NETS, "mine"),
        (chatting, [8, 1], None),
        (edited, ["deal", "resign"], None),
        (edited, ["deal", "resign"], "mine"),
    ],
)
def test_a_player_is_resumed_only_as_itself(reused, make, versions, name):
    counts = [reused(make(version), name=name) for version in versions * 2]
    assert counts == [0, 0, 2, 2]


def test_what_a_player_does_not_read_is_no_part_of_it(reused):
    args = argparse.Namespace(action=RESIGN, resume=False)

    def player(_, masks):
        return [args.action] * len(masks)

    counts = [reused(player)]
    args.resume = True
    counts.append(reused(player))
    args.action -= 1
    assert [*counts, reused(player)] == [0, 2, 0]


def test_a_player_that_cannot_be_told_apart_needs_a_name(reused, capsys):
    lock = threading.Lock()

    def player(_, masks):
        with lock:
            return masks.argmax(1)

    with pytest.raises(ValueError, match=r"can't be resumed.*lock.*Give it a `name`"):
        reused(player)
    assert [reused(player, name="mine") for _ in range(2)] == [0, 2]
    assert "Reused 2 game(s)" in capsys.readouterr().err


def test_a_player_has_one_identity_in_every_process(tmp_path):
    script = """
import sys, numpy, torch, spider_gym
torch.manual_seed(0)
net, rng, words = torch.nn.Linear(2, 2), numpy.random.default_rng(0), {"a", "b", "c"}
@torch.no_grad()
def player(_, masks):
    return masks.argmax(1) * bool(net and rng and words and "a" in {"a", "b", "c"})
spider_gym.evaluate(player, suits=1, deals=1, move_limit=1, record=sys.argv[1], resume=True)
"""
    for seed in "12":
        command = [sys.executable, "-c", script, tmp_path / "g"]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
    assert len(read_records(tmp_path / "g")) == 1


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda own: pickle.loads(pickle.dumps(own))])
def test_a_copy_keeps_its_weights_whatever_becomes_of_the_file(twin_of, tmp_path):
    path, tuned = tmp_path / "net", tmp_path / "tuned.toml"
    shutil.copy(NETS[0], path)
    tuned.write_text("format = 1")
    players = [Search(ValueNet(path)), Bot(f"neural:{path}"), Bot(f"search:weights={tuned}")]
    shutil.copy(NETS[1], path)
    tuned.unlink()
    for at, player in enumerate(players):
        record = tmp_path / f"{at}.jsonl"
        for own in player, twin_of(player):
            evaluate(own, suits=1, deals=1, move_limit=1, record=record)
        first, second = read_records(record)
        assert first == second
        assert first["weights"]


def test_luck_goes_by_the_judge_that_is_given_or_else_fails(tmp_path):
    path = tmp_path / "games.jsonl"
    terms = {"suits": 2, "deals": "1", "move_limit": 1}
    shipped = evaluate("greedy", luck=True, record=path, **terms)["judge"]
    net, name = ValueNet(NETS[1]), f"neural:{NETS[1]}"
    judges = [name, NETS[1], net, Search(net), Bot(name)]
    found = {evaluate("greedy", luck=judge, **terms)["judge"] for judge in judges}
    found |= {report(path, luck=net, review=review)["judge"] for review in (False, "greedy")}
    assert len(found) == 1
    assert shipped not in found
    for judge, error in [
        (tmp_path / "missing", ValueError),
        (Bot("heuristic"), ValueError),
        (Search(len), TypeError),
        (torch.nn.Linear(1, 1), TypeError),
    ]:
        with pytest.raises(error):
            evaluate("greedy", luck=judge, **terms)
