"""A value function in our search, what the bots know, and the shipped net."""

import copy
import json
import pickle

import gymnasium
import numpy as np
import pytest
import torch
from helpers import ID, PLANS, read_records, twin_of

from spider_gym import Bot, NetInputs, Search, SpiderEnv, ValueNet, evaluate

QUICK = {"suits": 2, "move_limit": 60}


def evens(afterstates):
    return np.full(len(afterstates), 0.5)


def test_with_the_shipped_net_it_opens_as_neural_does(tmp_path):
    path, search = tmp_path / "games.jsonl", pickle.loads(pickle.dumps(Search(ValueNet(), 0.01)))
    evaluate(search, against="neural:effort=0.01", deals="1-40", record=path, **QUICK)
    games = read_records(path)
    openings = [game["moves"][:10] for game in games]
    assert sum(openings[at] == openings[at + 1] for at in range(0, 80, 2)) >= 30
    assert games[0]["settings"] == {"effort": 0.01, "observation": "compact", "hints": True}


def calls_of(deals, **arguments):
    calls = []

    def value(afterstates):
        calls.append(afterstates)
        return torch.tensor(afterstates[:, 5::7].mean(1), requires_grad=True)

    evaluate(Search(value, 0.01), deals=deals, **arguments)
    return calls


def test_calls_gather_many_games_and_depend_on_no_thread():
    alone, together = (calls_of("1-32", threads=threads, **QUICK) for threads in (1, 4))
    assert alone[0].shape[1:] == (1472,)
    assert np.median([len(call) for call in alone]) > 32
    assert all(np.array_equal(*pair) for pair in zip(alone, together, strict=True))


def test_only_with_hints_does_a_tie_go_to_the_hand_made_score():
    def runs(hints):
        search = Search(lambda rows: np.full(len(rows), 0.999), 0.01, hints=hints)
        return evaluate(search, suits=2, deals="1-200")["results"][0]["mean_runs"]

    assert runs(hints=False) < runs(hints=True) - 1


def test_twin_deals_make_the_same_calls(spider):
    position = json.loads(spider("deal", "--suits", 4, "--deals", 5, "--json"))
    ours, twins = (
        calls_of([deal], suits=4, move_limit=1) for deal in (position, twin_of(position))
    )
    assert len(ours) > 1
    assert all(np.array_equal(*pair) for pair in zip(ours, twins, strict=True))


@pytest.mark.parametrize(
    ("value", "error", "words"),
    [
        (lambda rows: np.zeros((len(rows), 1)), ValueError, r"not the shape \(\d+, 1\)"),
        (lambda rows: None, ValueError, "not None"),
        (lambda rows: evens(rows) * np.nan, ValueError, "row 0 has NaN"),
        (lambda rows: (evens(rows), evens(rows) * np.inf), ValueError, "advantages must be finite"),
        (lambda rows: evens(rows) + 1, ValueError, "sigmoid"),
        (lambda rows: ["a"] * len(rows), TypeError, "not an array of numbers"),
        (lambda rows: {}["key"], KeyError, "key"),
    ],
)
def test_a_fault_is_named(value, error, words):
    with pytest.raises(error, match=words):
        evaluate(Search(value), suits=1, deals="1-3")


def test_after_a_fault_finished_games_stay_recorded_and_the_rest_resume(tmp_path):
    whole, cut, calls = tmp_path / "whole.jsonl", tmp_path / "cut.jsonl", []
    terms = {"deals": "1-6", "suits": 2, "move_limit": 25}

    def value(afterstates):
        calls.append(0)
        if len(calls) == last_call:
            raise KeyboardInterrupt
        return evens(afterstates)

    search, last_call = Search(value, 0.01, name="mine"), 0
    evaluate(search, record=whole, **terms)
    last_call = 2 * len(calls)
    with pytest.raises(KeyboardInterrupt):
        evaluate(search, record=cut, **terms)
    assert 0 < len(read_records(cut)) < 6
    assert evaluate(search, record=cut, resume=True, **terms).reused
    assert cut.read_text() == whole.read_text()


@pytest.mark.parametrize("name", [ID, PLANS])
def test_it_teaches_a_whole_vector_in_shared_calls(name):
    envs, sizes, net = gymnasium.make_vec(name, 16, suits=2, strict_actions=True), [], ValueNet()
    teacher = Search(
        lambda rows: sizes.append(len(rows)) or net(rows), 0.01, observation="compact", hints=True
    )
    envs.reset(seed=0)
    assert (teacher.act(envs) == Bot("neural:effort=0.01").act(envs)).all()
    # A search's first call holds only each game's favourite plan.
    assert sizes[0] >= 16
    assert max(sizes) > 32
    for _ in range(5):
        envs.step(teacher.act(envs))


def test_an_analysis_has_each_views_plans_and_the_nets_values():
    envs = gymnasium.make_vec(ID, 6, suits=4, observation="compact")
    envs.reset(seed=0)
    views = envs.step([220] * 6)[0]
    found = Bot("neural:effort=2").analyse(views, observation="compact", hints=True)
    assert len(found.counts) == 6
    assert found.counts.sum() == len(found.moves) == len(found.views) == len(found.plans)
    assert np.allclose(ValueNet()(found.plans), (found.values, found.advantages), atol=0.05)
    assert (np.isnan(found.rollout_means) == (found.rollouts == 0)).all()
    assert np.nanmax(np.abs(found.rollout_means - found.values)) < 0.5
    assert found.rollouts.max() > 10

    env = SpiderEnv.from_view(views[0])
    for name in "neural", "search:effort=0.1", "heuristic":
        first = Bot(name).analyse(env.view()).moves[0][0]
        assert env.action_of(first) == Bot(name).act(env)
    with pytest.raises(RuntimeError, match="greedy: it weighs no plans"):
        Bot("greedy").analyse(env)


def test_the_encoder_gives_bags_of_inputs_and_refuses_other_rows():
    env = gymnasium.make(PLANS, observation="compact", hints=True)
    observation, info = env.reset(seed=0)
    plans, net = observation["plans"][info["action_mask"] == 1], ValueNet()
    inputs = net.encode(plans)
    assert (len(inputs.column_offsets), len(inputs.table_offsets)) == (20 * len(plans), len(plans))
    assert inputs.hints.shape == (len(plans), NetInputs.HINTS)
    assert 0 < inputs.columns.max() < NetInputs.COLUMN_INPUTS
    assert 0 < inputs.ranks.max() < NetInputs.RANK_INPUTS
    assert NetInputs.COLUMN_INPUTS == 543, "stored nets have a row for each"
    assert 0 < inputs.tables.max() < NetInputs.TABLE_INPUTS
    assert net(plans[:1] * 0)[0] == net.encode(plans * 0).columns.size == 0
    unhinted = gymnasium.make(PLANS, observation="compact").reset(seed=0)[0]["plans"][:1]
    for rows, words in (unhinted, "hints"), (plans / 2, "compact"):
        with pytest.raises(ValueError, match=words):
            net(rows)


def test_it_takes_the_settings_of_neural_and_keeps_its_own_copy(tmp_path):
    net, path = ValueNet(), tmp_path / "idea.toml"
    path.write_text("effort = 0.02\nrace.diversity = 2")
    changes = {"effort": 0.02, "race": {"diversity": 2}}
    bots = [Search(net, params=params, local_search=0) for params in (path, changes)]
    changes["race"]["diversity"] = 3
    path.unlink()
    from_file, from_dict = (copy.deepcopy(bot)._bot.identity()["settings"] for bot in bots)
    assert from_file == from_dict
    assert (from_file["effort"], from_file["local_search"]) == (0.02, 0)
    assert from_file["race"]["diversity"] == 2
    with pytest.raises(ValueError, match="did you mean `arms`"):
        Search(net, params={"race": {"arm": 1}})
    with pytest.raises(TypeError, match="perturbation"):
        Search(net, perturbation=1)
