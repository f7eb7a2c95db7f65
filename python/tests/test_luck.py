"""Luck, reviews, the benchmark and the position suite."""

import json

import numpy as np
import pytest
from helpers import policy, read_records, untimed

import spider_gym
from spider_gym import evaluate, report, review, suite

TERMS = {"against": "heuristic", "suits": 4, "deals": "1000000-1000002", "move_limit": 200}


def adjusted(found):
    return [part["adjusted"] for part in found["results"] + found["comparisons"]]


def test_luck_is_that_of_the_command_and_resumed_games_get_it_too(spider, tmp_path):
    path = tmp_path / "games.jsonl"
    direct = evaluate(policy, luck=True, **TERMS)
    evaluate(policy, record=path, **TERMS)
    resumed = evaluate(policy, record=path, resume=True, luck=True, **TERMS)
    assert len(read_records(tmp_path / "games.jsonl.luck")) == 6
    (tmp_path / "games.jsonl.luck").unlink()
    printed = json.loads(spider("report", path, "--luck", "--json"))
    assert adjusted(direct) == adjusted(resumed) == adjusted(printed)
    assert report(path, luck=True) == printed
    assert "With luck taken out" in str(direct)


def test_luck_is_found_on_ray(ray_home):
    here = evaluate("greedy", luck=True, **TERMS)
    assert untimed(evaluate("greedy", luck=True, ray=True, batch_size=2, **TERMS)) == untimed(here)


def test_a_review_is_the_same_from_a_file_and_from_records(spider, tmp_path):
    path, agent = tmp_path / "games.jsonl", "neural:effort=0.01"
    evaluate("greedy", suits=4, deals="1-2", record=path)
    printed = spider("review", path, "--agent", agent, "--json").splitlines()
    reviews = review(path, agent=agent)
    assert reviews == review(read_records(path), agent=agent) == list(map(json.loads, printed))
    assert review(path, game=2, agent=agent) == reviews[1:]
    assert "Better" in str(reviews[0])
    errors = report(path, review=agent)["results"][0]["errors"]
    assert errors["per_game"] == pytest.approx(np.mean([game["error"] for game in reviews]))
    with pytest.raises(ValueError, match=r"game 1: .*move 1"):
        review({"deal": 1, "suits": 1, "moves": ["1>1"]})


def test_the_quick_benchmark_goes_by_luck_and_keeps_its_terms():
    found = evaluate("greedy", benchmark="v1:quick,moves", suits=4, by_grade=True)
    ours, _, reference = found["results"]
    assert (ours["games"], reference["reference"], len(ours["by_grade"])) == (100, True, 4)
    # They are the same games, but an older net found the reference's luck.
    assert ours["win_rate"] == reference["win_rate"] != reference["adjusted"]["win_rate"]
    assert ours["adjusted"]["win_rate"] == pytest.approx(
        reference["adjusted"]["win_rate"], abs=0.015
    )
    for terms in [{"deals": "1-5"}, {"dealing": "relaxed"}, {"move_limit": 9}, {"sprt": True}]:
        with pytest.raises(ValueError, match="benchmark"):
            evaluate("greedy", benchmark="v1", **terms)


def test_named_sets_give_deals_that_an_environment_plays(tmp_path):
    env = spider_gym.SpiderEnv(suits=2)
    for name in ["training:hard", "fresh:3"]:
        deal = spider_gym.deals(name, suits=2)[2]
        env.reset(options={"deal": deal})
        assert env.record()["deal"] == deal
    with pytest.raises(ValueError, match="can't be resumed"):
        evaluate("greedy", deals="fresh:3", record=tmp_path / "games.jsonl", resume=True)


def test_the_suite_scores_value_functions_and_bots():
    def constant(afterstates):
        return np.full(len(afterstates), 0.5)

    net, flat, bot = suite(spider_gym.ValueNet(), constant, "heuristic", suits=4)["results"]
    assert flat["agent"] == "constant"
    assert net["regret"] < bot["regret"] < flat["regret"]
    with pytest.raises(ValueError, match="shape"):
        suite(lambda afterstates: [0.5])
