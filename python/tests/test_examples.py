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


def test_the_baselines_leave_curves_and_compare_their_methods(tmp_path):
    sizes = "--steps 700 --pools 100 all --seeds 2 --deals 1-4 --curve-games 1 --suits 1"
    printed = run("baselines.py", "--out", tmp_path, *sizes.split())
    assert (printed.count("Training"), printed.count("probability of improvement")) == (4, 1)
    curve = (tmp_path / "1suit-700steps-100deals-seed1.csv").read_text().splitlines()
    assert [row.split(",")[0] for row in curve[:2] + curve[-1:]] == ["steps", "0", "640"]
    assert (tmp_path / "curves.png").stat().st_size


def test_the_tree_search_plays_a_game():
    assert re.search(r"with [1-8] runs", run("ismcts.py", "--iterations", 30))


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/learning.md", "docs/studies.md", "docs/agents.md"]
)
def test_the_manuals_code_runs(page, ray_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    monkeypatch.syspath_prepend(ROOT / "python" / "examples")
    exec("\n".join(blocks).replace('60_000, "1-1000"', '300, "1-5"'), {})


def test_the_packages_docstring_runs():
    assert doctest.testmod(spider_gym) == (0, 5)
