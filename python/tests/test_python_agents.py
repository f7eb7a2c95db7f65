"""`--agent python:FILE.py:NAME`."""

import json
import runpy
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from helpers import read_records

import spider_gym

PLAYERS = """
import numpy as np
import spider_gym

print("What a player prints is no answer.")
SALT = np.array([7])


def moves(observations, masks):
    salts = observations.sum(axis=1, dtype=np.float64).astype(np.int64)
    return (masks * (1 + (salts[:, None] + SALT) * np.arange(222) % 101)).argmax(axis=1)


def last_plan(observations, masks):
    return masks.sum(axis=1) - 1


def value(afterstates):
    return 0.4 + 0.05 * afterstates.reshape(-1, 23, 64)[:, 11:21, 51].sum(axis=1)


class Sampler:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def choose(self, view):
        plans = spider_gym.SpiderPlanEnv.from_view(view, self.rng).plans()
        return {"move": self.rng.choice(plans)["moves"], "plans": len(plans)}


def broken(observations, masks):
    raise KeyError("no such layer")


def illegal(observations, masks):
    return masks.argmin(axis=1)


plans = spider_gym.PlanPolicy(last_plan, plans=4, observation="compact")
search = spider_gym.Search(value, effort=0.003, seed=5)
"""


@pytest.fixture
def players(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIDER_PYTHON", sys.executable)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (path := tmp_path / "players.py").write_text(PLAYERS)
    return path


@pytest.mark.parametrize(
    ("name", "suffix", "settings"),
    [
        (
            "moves",
            ",observation=compact,forbid_repeats=true",
            {"observation": "compact", "mask": {"forbid_repeats": True}},
        ),
        ("plans", "", {}),
        ("search", "", {}),
        ("Sampler", "", {}),
        ("illegal", "", {}),
    ],
)
def test_it_plays_the_very_games_that_evaluate_does(
    name, suffix, settings, players, spider, tmp_path
):
    ours, theirs = tmp_path / "ours.jsonl", tmp_path / "theirs.jsonl"
    player, deals = runpy.run_path(str(players))[name], "1000000,pysol:3"
    spider_gym.evaluate(player, suits=2, deals=deals, move_limit=150, record=ours, **settings)
    flags = "--suits", 2, "--deals", deals, "--move-limit", 150, "--record", theirs
    spider("eval", "--agent", f"python:{players}:{name}{suffix}", *flags)
    unsigned = {"agent": None, "content": None}
    assert [own | unsigned for own in read_records(theirs)] == [
        own | unsigned for own in read_records(ours)
    ]


def test_the_other_commands_take_it(players, spider, tmp_path):
    search, plans = (f"python:{players}:{name}" for name in ("search", "plans"))
    position, games = tmp_path / "position.json", tmp_path / "games.jsonl"
    position.write_text(spider("deal", "--suits", 2, "--deals", 17, "--json"))
    advice = [
        json.loads(spider("advise", position, "--agent", own, "--json")) for own in (search, plans)
    ]
    assert [len(own["plans"]) > 1 for own in advice] == [True, False]
    assert "All is well" in spider("check", plans)
    flags = "--suits", 1, "--layout", "runs=2,stock=0"
    spider("eval", "--agent", plans, "--deals", 3, "--record", games, *flags)
    watched = spider("watch", "--agent", plans, "--deal", 3, *flags)
    assert all(move in watched for move in read_records(games)[0]["moves"])
    review = json.loads(spider("review", games, "--agent", plans, "--json"))
    assert review["error"] == 0 < len(review["choices"])


def test_the_server_lets_it_be_watched(players):
    agent = f"python:{players}:plans"
    command = [sys.executable, "-m", "spider_gym", "serve", "--port", "0", "--agent", agent]
    wanted = {"mode": "watch", "suits": 2, "deal": "3", "agent": agent, "at": 30}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, body = server.stdout.readline().strip(), json.dumps(wanted).encode()
            request = Request(f"{address}api/games", body, {"Content-Type": "application/json"})
            shown = json.load(build_opener(ProxyHandler({})).open(request))
        finally:
            server.kill()
    assert (shown["player"], shown["cursor"]) == (agent, 30)


def test_a_player_whose_weights_have_changed_is_not_resumed(players, spider, tmp_path):
    games = tmp_path / "games.jsonl"
    flags = "--suits", 1, "--deals", 1, "--move-limit", 5, "--record", games, "--resume"
    for salt, count in [("[7]", 1), ("[7]", 1), ("[8]", 2)]:
        players.write_text(PLAYERS.replace("[7]", salt) + "#" * count)
        spider("eval", "--agent", f"python:{players}:moves", *flags)
        assert len(read_records(games)) == count


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (":broken", "no such layer"),
        (":missing", "defines no 'missing'"),
        (":SALT", "expected a bot's name, a function"),
        (":moves,observation=pixels", "bad setting"),
        (":moves,efort=1", "has no setting"),
        ("c:moves", "there is no file"),
    ],
)
def test_a_fault_ends_the_command_with_its_cause(rest, cause, players, monkeypatch):
    # The script that pip installs needs no telling where Python is.
    monkeypatch.delenv("SPIDER_PYTHON")
    flags = ["--agent", f"python:{players}{rest}", "--suits", "1", "--deals", "1"]
    command = [sys.executable, "-m", "spider_gym", "eval", *flags]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert cause in ended.stderr.splitlines()[-1]
