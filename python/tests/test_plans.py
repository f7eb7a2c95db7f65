"""The plan environment, single and vector."""

import copy
import json
import pickle
from unittest.mock import ANY

import gymnasium
import numpy as np
import pytest
from gymnasium.error import InvalidAction
from gymnasium.utils.env_checker import data_equivalence
from helpers import PLANS, pick, play_out, read_records, twin_of
from sb3_contrib import MaskablePPO

import spider_gym
from spider_gym import Bot, PlanPolicy, SpiderPlanEnv, evaluate, to_features
from spider_gym.sb3 import SpiderPlanVecEnv


def test_a_step_plays_the_listed_moves_and_the_record_replays(spider, tmp_path):
    env, moves = gymnasium.make(PLANS, suits=2, reward="score"), []
    env.reset(options={"deal": "pysol:617"})

    def choose():
        masks, plans = env.unwrapped.action_masks(), env.unwrapped.plans()
        assert len(plans) == masks.sum()
        assert all(plan.keys() == {"moves", "end", "afterstate", "beyond"} for plan in plans)
        moves.extend(plans[pick(masks)]["moves"])
        return pick(masks)

    steps = play_out(env, choose)
    assert env.unwrapped.record()["moves"] == moves
    assert steps[-1][4]["action_mask"].tolist() == [1] + [0] * 15
    (tmp_path / "game.jsonl").write_text(json.dumps(env.unwrapped.record()))
    end = json.loads(spider("replay", tmp_path / "game.jsonl", "--json"))
    assert end["score"] == 500 + sum(step[1] for step in steps)


def test_twin_deals_have_the_same_plans_and_observations(spider):
    position = json.loads(spider("deal", "--suits", 4, "--deals", 5, "--json"))
    envs = [SpiderPlanEnv(hints=True), SpiderPlanEnv(hints=True)]
    deals = [position, twin_of(position)]
    starts = [env.reset(options={"deal": deal}) for env, deal in zip(envs, deals, strict=True)]
    assert data_equivalence(*starts, exact=True)
    assert envs[0].plans() == envs[1].plans()
    assert not data_equivalence(*(env.step(0) for env in envs))


def test_hints_add_the_score_and_change_nothing_else():
    (plain, _), (hinted, info) = (
        SpiderPlanEnv(hints=hints).reset(seed=3) for hints in (False, True)
    )
    count = info["action_mask"].sum()
    assert set(np.nonzero(plain["plans"] != hinted["plans"])[1]) == {1414, 1416}
    assert not plain["plans"][:, 1414:].any()
    assert not hinted["plans"][count:].any()
    compact, _ = SpiderPlanEnv(hints=True, observation="compact").reset(seed=3)
    assert all((to_features(compact[key]) == hinted[key]).all() for key in hinted)
    env = SpiderPlanEnv(hints=True, observation="feature_bytes")
    small, _ = env.reset(seed=3)
    assert small in env.observation_space
    assert all((small[key] == np.floor(64 * hinted[key])).all() for key in hinted)


def test_a_forbidden_action_changes_nothing_and_bad_settings_are_named():
    env = SpiderPlanEnv(plans=64)
    before, _ = env.reset(seed=0)
    after, reward, *_, info = env.step(63)
    assert (data_equivalence(before, after), reward, info["illegal_action"]) == (True, 0, True)
    with pytest.raises(ValueError, match="from 0 to 63"):
        env.step(64)
    with pytest.raises(InvalidAction, match="only"):
        SpiderPlanEnv.from_view(env, plans=64, strict_actions=True).step(63)
    for key, value in {"plans": 0, "effort": float("nan"), "hints": 2, "mask": {}}.items():
        with pytest.raises(ValueError, match=key):
            gymnasium.make_vec(PLANS, 2, **{key: value})


def test_copies_go_on_alike_and_samples_have_other_cards():
    env = SpiderPlanEnv(suits=4)
    env.reset(seed=1)
    env.step(0)
    copies = [pickle.loads(pickle.dumps(env)), copy.deepcopy(env), env.sample(0), env]
    assert all(other.plans() == env.plans() for other in copies)
    records = [(play_out(other, lambda: 0), other.record())[1] for other in copies]
    assert records[0] == records[1] == records[3] != records[2]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_the_native_vector_is_gymnasiums_own_loop(mode):
    terms = {"suits": 2, "observation": "compact", "move_limit": 30, "reward": "shaped"}
    native = gymnasium.make_vec(PLANS, 3, autoreset_mode=mode, threads=2, **terms)
    loop = gymnasium.make_vec(PLANS, 3, "sync", vector_kwargs={"autoreset_mode": mode}, **terms)
    ours, theirs = (envs.reset(seed=[4, 5, 6]) for envs in (native, loop))
    endings = 0
    for salt in range(30):
        assert data_equivalence(ours[0], theirs[0], exact=True)
        actions = pick(ours[-1]["action_mask"], salt)
        native = pickle.loads(pickle.dumps(native))
        ours, theirs = (envs.step(actions) for envs in (native, loop))
        assert np.allclose(ours[1:4], theirs[1:4])
        assert (ours[4]["action_mask"] == theirs[4]["action_mask"]).all()
        ended = ours[2] | ours[3]
        endings += ended.sum()
        for slot in np.flatnonzero(ended & (mode == "SameStep")):
            assert data_equivalence(ours[4]["final_obs"][slot], theirs[4]["final_obs"][slot])
        if mode == "Disabled" and ended.any():
            ours, theirs = (envs.reset(options={"reset_mask": ended}) for envs in (native, loop))
    assert endings > 3


def test_no_array_that_is_still_held_is_written_again():
    envs = gymnasium.make_vec(PLANS, 4, max_episode_steps=3)
    held = envs.reset(seed=0)[0]["plans"][1]
    saved = held.copy()
    truncations = [envs.step([15] * 4)[3].all() for _ in range(7)]
    assert (held == saved).all()
    assert truncations == [False, False, True, False, False, False, True]


def test_a_plan_policy_is_evaluated_as_it_plays_in_the_environment(tmp_path):
    def first(observations, masks):
        assert observations["plans"].shape == (len(masks), 4, 1472)
        return np.zeros(len(masks), int)

    def outlaw(observations, masks):
        return np.full(len(masks), 99)

    path, policy = tmp_path / "games.jsonl", PlanPolicy(first, plans=4)
    with pytest.warns(UserWarning, match="outlaw forfeited 3"):
        evaluate(policy, against=PlanPolicy(outlaw), suits=1, deals="1-3", record=path)
    env = SpiderPlanEnv(plans=4)
    env.reset(options={"deal": 2})
    play_out(env, lambda: 0)
    assert read_records(path)[2] == env.record("policy") | {"seed": 0, "content": ANY}


def test_a_bot_teaches_plans():
    envs = gymnasium.make_vec(PLANS, 12, suits=1, observation="compact", autoreset_mode="Disabled")
    envs.reset(seed=0)
    teacher, steps = Bot("neural:effort=0.01"), []
    while not steps or not steps[-1][2].all():
        steps.append(envs.step(teacher.act(envs)))
    assert steps[-1][4]["is_success"].sum() >= 10


@pytest.mark.parametrize("make", [SpiderPlanVecEnv, SpiderPlanEnv])
def test_maskable_ppo_trains(make):
    env = make(plans=4, move_limit=40, strict_actions=True)
    model = MaskablePPO("MultiInputPolicy", env, n_steps=64, n_epochs=1, seed=0)
    before = [weight.detach().clone() for weight in model.policy.parameters()]
    model.learn(128)
    assert any((a != b).any() for a, b in zip(before, model.policy.parameters(), strict=True))


def test_a_step_takes_any_legal_moves():
    env = gymnasium.make(PLANS, suits=2, reward="score")
    env.reset(seed=0)
    listed, first = copy.deepcopy(env), env.unwrapped.plans()[0]["moves"]
    assert np.array_equal(env.step(first)[0]["plans"], listed.step(0)[0]["plans"])
    assert env.step(["1>1", "deal"])[-1]["illegal_action"]
    _, reward, *_, info = env.step(["deal", "1>1", "deal"])
    assert (reward, info["illegal_action"]) == (-1, True)
    assert env.step(("deal", "resign"))[2]
    assert env.unwrapped.record()["moves"] == [*first, "deal", "deal"]
    env.reset()
    for action in ([1, 2], "deal"):
        with pytest.raises(TypeError, match="a list of moves"):
            env.step(action)


def test_a_vector_takes_lists_of_moves_beside_listed_plans():
    envs = gymnasium.make_vec(PLANS, 4)
    envs.reset(seed=0)
    *_, terminated, _, info = envs.step([["deal", "deal"], np.int64(0), ["1>1"], []])
    assert info["moves"].tolist() == [2, info["moves"][1] or None, 0, 0]
    assert info["illegal_action"].tolist() == [False, False, True, False]
    assert terminated.tolist() == [False, False, False, True]
    with pytest.raises(ValueError, match="must hold 4 values"):
        envs.step([["deal"]])
    strict = gymnasium.make_vec(PLANS, 2, strict_actions=True)
    strict.reset(seed=0)
    with pytest.raises(InvalidAction, match="environment 1: move 1 of the list"):
        strict.step([["deal"], ["1>1"]])


def test_a_policy_for_the_wide_planner_is_evaluated_on_its_plans(tmp_path):
    path = tmp_path / "games.jsonl"
    policy = spider_gym.PlanPolicy(lambda _, masks: masks.sum(axis=1) - 1, planner="wide")
    spider_gym.evaluate(policy, suits=2, deals=1000000, record=path)
    env = gymnasium.make(PLANS, suits=2, planner="wide").unwrapped
    env.reset(options={"deal": 1000000})
    play_out(env, lambda: env.action_masks().sum() - 1)
    [game] = read_records(path)
    assert (game["moves"], game["settings"]) == (env.record()["moves"], env.record()["settings"])
    assert (game["settings"]["plans"], game["settings"]["wide"]) == (32, True)
    with pytest.raises(ValueError, match="wide"):
        gymnasium.make(PLANS, planner="wider")
