"""The examples, briefly, and the manual's code."""

import doctest
import re
import subprocess
import sys

import pytest
from conftest import ROOT
from helpers import read_records

import spider_gym


def run(example, *arguments):
    command = [sys.executable, ROOT / "python" / "examples" / example, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize(
    ("example", "steps"),
    [
        ("maskable_ppo.py", 16384),
        ("rllib_ppo.py", 4096),
        ("single_file_ppo.py", 16384),
        ("torchrl_ppo.py", 16384),
    ],
)
def test_a_training_example_trains_and_evaluates(example, steps, ray_home, spider, tmp_path):
    path = tmp_path / "games.jsonl"
    files = ["--record", path, "--save", tmp_path / "net.pt"]
    printed = run(example, "--steps", steps, "--deals", "1-3", *files)
    games = read_records(path)
    assert len(games) == 9
    assert len(games[0]["weights"]) == 64
    assert not any("forfeit" in game for game in games)
    assert int(re.findall(r"([\d,]+) steps", printed)[-1].replace(",", "")) >= steps
    assert "PPO" in spider("report", path)


@pytest.mark.parametrize("example", ["learn_plans.py", "own_value.py"])
def test_a_plan_level_example_trains_and_evaluates(example, spider, tmp_path):
    path, files = tmp_path / "games.jsonl", ["--save", tmp_path / "net.pt"]
    run(
        example,
        "--suits",
        1,
        "--minutes",
        0.02,
        "--seed",
        1,
        "--deals",
        "1-2",
        "--record",
        path,
        *files,
    )
    games = [game for game in read_records(path) if game["agent"] == example[:-3]]
    assert [len(game["weights"]) for game in games] == [64, 64]
    assert not any("forfeit" in game for game in games)
    assert example[:-3] in spider("report", path)


def test_the_tree_search_plays_a_game():
    assert re.search(r"with [1-8] runs", run("ismcts.py", "--iterations", 30))


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/learning.md"])
def test_the_manuals_code_runs(page, ray_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_packages_docstring_runs():
    assert doctest.testmod(spider_gym) == (0, 5)
