"""Environments from views, and agents with a memory."""

import gymnasium
import numpy as np
import pytest
from helpers import ID, policy, read_records

from spider_gym import (
    DEAL,
    Bot,
    PerGame,
    SpiderEnv,
    SpiderPlanVectorEnv,
    SpiderVectorEnv,
    evaluate,
)


def test_an_environment_from_a_view_looks_the_same_and_has_its_own_cards():
    env = SpiderEnv(suits=4, observation="compact")
    env.reset(seed=0)
    observation = env.step(DEAL)[0]
    for view in env, observation, env.view():
        guesses = [SpiderEnv.from_view(view, seed, observation="compact") for seed in (1, 1, 2)]
        assert guesses[0].view() == env.view()
        first, same, other = (guess.step(DEAL)[0].tolist() for guess in guesses)
        assert first == same != other
    assert (SpiderEnv.from_view(env, observation="compact").observe() == observation).all()
    bare = {key: env.view()[key] for key in ("suits", "face_up", "face_down")}
    assert SpiderEnv.from_view(bare, dealing="relaxed").view()["dealing"] == "relaxed"
    for view, words in (env.view() | {"deals_left": 1}, "add up"), (observation / 2, "uint8"):
        with pytest.raises(ValueError, match=words):
            SpiderEnv.from_view(view)


def test_many_samples_of_many_views_step_together_with_fair_cards():
    source = gymnasium.make_vec(ID, 3, suits=1, observation="compact")
    views, _ = source.reset(seed=0)
    envs = SpiderVectorEnv.from_views(source, 2000, 0, observation="compact")
    assert (envs.observe() == views.repeat(2000, axis=0)).all()
    dealt = envs.step(np.full(6000, DEAL))[0][:2000, 33]
    unseen = 8 - np.bincount(views[0, 32:42], minlength=14)[1:]
    assert np.abs(np.bincount(dealt)[1:] / 2000 - unseen / 94).max() < 0.025

    assert (envs.reset(options={"view": views[:2]})[0] == views[:2].repeat(3000, axis=0)).all()
    with pytest.raises(ValueError, match="shared equally by 7"):
        envs.reset(options={"view": views[[0] * 7]})
    plans = SpiderPlanVectorEnv.from_views(views, 2).plans()
    assert plans[0] == plans[1] != plans[2]


class Dealer:
    def __init__(self, seed):
        self.seed, self.turns = seed, 0

    def choose(self, view):
        self.turns += 1
        answers = ["deal", DEAL, ["deal", "deal"], {"move": "resign", "seed": self.seed}]
        return answers[self.turns - 1]


def test_an_object_for_each_game_keeps_its_memory_and_its_notes(tmp_path):
    files = [tmp_path / "1.jsonl", tmp_path / "3.jsonl"]
    for path in files:
        evaluate(Dealer, suits=1, deals="1-4", record=path, threads=int(path.stem))
    games = read_records(files[0])
    assert games == read_records(files[1])
    assert all((game["agent"], game["moves"]) == ("Dealer", ["deal"] * 4) for game in games)
    assert len({game["move_notes"][0]["seed"] for game in games}) == 4


def answering(answer):
    return PerGame(lambda seed: type("Agent", (), {"choose": lambda self, view: answer(view)})())


def test_an_agents_illegal_move_forfeits_but_its_exception_ends_the_evaluation(tmp_path):
    with pytest.warns(UserWarning, match="illegal move `1>1`"):
        evaluate(answering(lambda view: "1>1"), suits=1, deals="1")
    with pytest.raises(TypeError, match="must give a move"):
        evaluate(answering(lambda view: 0.5), suits=1, deals="1")
    answers, path = ["resign", "resign"], tmp_path / "games.jsonl"
    with pytest.raises(IndexError):
        evaluate(answering(lambda view: answers.pop()), suits=1, deals="1-5", record=path)
    assert len(read_records(path)) == 2


def test_rivals_may_be_of_any_kind():
    rivals = [policy, lambda *batch: policy(*batch), Dealer, Bot("greedy", seed=3)]
    report = evaluate("random", against=rivals, suits=1, deals="1-2", move_limit=9)
    assert [row["agent"] for row in report["results"]] == [
        "random",
        "policy",
        "rival 2",
        "Dealer",
        "greedy",
    ]
    report = evaluate(policy, against={"old": policy}, suits=1, deals="1-2", move_limit=9)
    assert report["comparisons"][0]["agents"] == ["policy", "old"]


def test_a_sequential_test_stops_where_the_command_does(spider, tmp_path):
    ours, theirs = tmp_path / "ours.jsonl", tmp_path / "theirs.jsonl"
    report = evaluate(
        "heuristic:effort=0.1", against="greedy", suits=[1, 2], sprt=10, record=ours, batch_size=16
    )
    agents = ["--agent", "heuristic:effort=0.1", "--agent", "greedy"]
    spider("eval", *agents, "--suits", "1,2", "--sprt", 10, "--record", theirs)
    assert ours.read_text() == theirs.read_text()
    assert all("sprt" in pair for pair in report["comparisons"])
    with pytest.raises(ValueError, match="exactly two"):
        evaluate("greedy", sprt=True)


def test_later_games_keep_the_views_suits_and_dealing_rule():
    sources = [SpiderEnv(suits=suits, dealing="relaxed") for suits in (4, 2)]
    for source in sources:
        source.reset(seed=0)
    for view in sources[0], sources[0].view():
        env = SpiderEnv.from_view(view)
        env.reset()
        assert (env.view()["suits"], env.view()["dealing"]) == (4, "relaxed")
    views = [source.view() for source in sources]
    envs = SpiderVectorEnv.from_views(views, 2, observation="compact")
    assert envs.reset()[0][:, 20:22].tolist() == [[4, 1], [4, 1], [2, 1], [2, 1]]
