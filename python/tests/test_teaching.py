import json
import multiprocessing
import pickle
import shlex
import sys

import gymnasium
import numpy as np
import pytest
from conftest import ROOT
from helpers import PLANS, pick, play_out, read_records

import spider_gym
from spider_gym import DEAL, RESIGN, Bot, SpiderEnv, SpiderVectorEnv, evaluate, replay

MAY_RESIGN = {"mask": {"resign": "always"}}


@pytest.mark.parametrize("name", ["heuristic", "neural:effort=0.01"])
def test_a_bot_plays_each_game_as_it_would_alone(name):
    def alone(deal):
        env, bot, actions = SpiderEnv(suits=2, **MAY_RESIGN), Bot(name), []
        env.reset(options={"deal": deal})
        play_out(env, lambda: actions.append(bot.act(env)) or actions[-1])
        return actions

    envs = SpiderVectorEnv(3, suits=2, autoreset_mode="Disabled", **MAY_RESIGN)
    bot = pickle.loads(pickle.dumps(Bot(name)))
    for deals in ([1, 2, 3], [4, 1, 5]):
        envs.reset(options={"deal": deals})
        expected = [alone(deal) for deal in deals]
        for step in range(max(map(len, expected))):
            actions = bot.act(envs)
            assert actions.tolist() == [(game[step:] or [RESIGN])[0] for game in expected]
            assert (bot.act(envs) == actions).all()
            envs.step(actions)


@pytest.mark.parametrize("move_limit", [5, 1000])
def test_a_bots_advice_is_always_allowed_wherever_its_student_goes(move_limit):
    envs = SpiderVectorEnv(4, suits=4, move_limit=move_limit, mask={"forbid_repeats": True})
    bot = Bot("heuristic")
    envs.reset(seed=0)
    for step in range(400):
        advice, masks = bot.act(envs), envs.action_masks()
        assert masks[range(4), advice].all()
        envs.step(advice if step % 3 else pick(masks, step))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_starts_its_own_copy_of_a_program():
    bots = [Bot(f"exec:{shlex.join([sys.executable, str(ROOT / 'examples' / 'bot.py')])}")]
    env = SpiderEnv()
    env.reset(seed=0)
    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=lambda: bots.pop().act(env), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
    assert env.action_masks()[bots[0].act(env)]


def test_a_bots_faults_are_named():
    with pytest.raises(ValueError, match="did you mean `heuristic`"):
        Bot("heuristc")
    env = SpiderEnv()
    env.reset()
    with pytest.raises(RuntimeError, match="the program ended"):
        Bot("exec:false").act(env)


@pytest.mark.parametrize("observation", ["features", "compact"])
def test_records_replay_into_what_the_environment_gave(observation):
    settings = {"observation": observation, "reward": "shaped", "move_cost": 0.01, **MAY_RESIGN}
    env, bot, records, rows, finals = SpiderEnv(suits=4, **settings), Bot("heuristic"), [], [], []
    for deal in range(1, 7):
        (seen, info), is_over = env.reset(options={"deal": deal}), False
        while not is_over:
            row = [seen, info["action_mask"], bot.act(env)]
            seen, reward, terminated, truncated, info = env.step(row[-1])
            rows.append([*row, reward, terminated, truncated, deal - 1])
            is_over = terminated or truncated
        records.append(env.record())
        finals.append(seen)

    steps = replay(records, **settings)
    names = ["observations", "action_masks", "actions", "rewards", "terminated", "truncated"]
    for name, expected in zip([*names, "games"], zip(*rows, strict=True), strict=True):
        np.testing.assert_array_equal(getattr(steps, name), expected)
    np.testing.assert_array_equal(steps.final_observations, finals)
    assert {"won", "resigned"} <= set(steps.results)


def test_a_file_gives_every_move_whatever_the_settings(spider, tmp_path):
    path = tmp_path / "games.jsonl"
    spider("eval", "--agent", "random", "--deals", "1-4", "--move-limit", 300, "--record", path)
    steps = replay(path, move_limit=10, mask={"forbid_repeats": True})
    assert np.bincount(steps.games).tolist() == [len(game["moves"]) for game in read_records(path)]
    assert steps.action_masks[range(len(steps)), steps.actions].all()
    assert steps.truncated.sum() == (steps.results == "truncated").sum() > 0


def test_bad_and_empty_records(tmp_path):
    record = {"deal": "1", "suits": 1, "moves": ["deal"]}
    assert replay(record).actions.tolist() == [DEAL]
    helped = replay([record, {**record, "agent": "me", "undos": 1}])
    assert (helped.agents.tolist(), helped.honest.tolist()) == (["unknown", "me"], [True, False])
    assert replay([]).observations.shape == (0, 704)
    assert replay([{**record, "moves": []}, record]).games.tolist() == [1]
    with pytest.raises(ValueError, match="move 6"):
        replay({**record, "moves": ["deal"] * 6})
    (tmp_path / "cut.jsonl").write_text(json.dumps(record) + '\n{"deal":"2","su')
    with pytest.warns(UserWarning, match="line 2: the last game is cut off"):
        assert len(replay(tmp_path / "cut.jsonl")) == 1


def test_a_record_is_stepped_through_exactly_whichever_empty_columns_it_takes(tmp_path):
    evaluate("heuristic", suits=2, deals="1-10", record=tmp_path / "games.jsonl")
    env, elsewhere = SpiderEnv(suits=2, strict_actions=True), 0
    for game in read_records(tmp_path / "games.jsonl"):
        env.reset(options={"deal": game["deal"]})
        for move in game["moves"]:
            action = env.action_of(move)
            assert env.move_of(action) == move
            elsewhere += env.move_of(int(action)) != move
            env.step(action)
        assert env.record()["moves"] == game["moves"]
    assert elsewhere > 0


def test_forbidding_repeats_costs_a_teacher_no_game():
    def wins(forbid_repeats):
        mask = {"forbid_repeats": forbid_repeats, "resign": "always"}
        terms = {"suits": 2, "observation": "compact", "autoreset_mode": "Disabled", "mask": mask}
        envs, teacher = SpiderVectorEnv(60, **terms), Bot("heuristic")
        envs.reset(seed=0)
        while True:
            _, _, terminated, truncated, info = envs.step(teacher.act(envs))
            if (terminated | truncated).all():
                return info["is_success"].sum()

    assert wins(True) >= wins(False) - 2 > 35


@pytest.mark.parametrize("name", ["greedy", "neural:effort=0.01"])
def test_exact_plans_make_the_teacher_s_own_games(name, tmp_path):
    path, deals = tmp_path / "games.jsonl", range(1000000, 1000006)
    spider_gym.evaluate(name, suits=4, deals=deals, seed=3, record=path)
    own = {game["deal"]: (game["moves"], game["result"]) for game in read_records(path)}
    envs = gymnasium.make_vec(PLANS, 4, suits=4, deals=deals, keep_records=True, threads=2)
    teacher, games = spider_gym.Bot(name, seed=3), []
    envs.reset(seed=0)
    while len(games) < 10:
        *_, terminated, truncated, info = envs.step(teacher.plan(envs))
        assert not info["illegal_action"].any()
        games += envs.records(terminated | truncated)
    assert all((game["moves"], game["result"]) == own[game["deal"]] for game in games)


def test_a_value_function_teaches_its_own_favourite_among_the_listed_plans():
    def value(plans):
        return 0.001 + (plans[:, 146:156].astype(int) ** 2).sum(axis=1) / 11000

    teacher = spider_gym.Search(value, effort=0.0001, observation="compact")
    envs = gymnasium.make_vec(PLANS, 32, suits=4, observation="compact", planner="wide")
    observations, info = envs.reset(seed=0)
    assert info["action_mask"].shape == (32, 32)
    values = value(observations["plans"].reshape(-1, 288)).reshape(32, 32)
    is_best = values[range(32), teacher.act(envs)] == values.max(axis=1)
    assert is_best.mean() > 0.8


def test_a_bot_judges_plans_and_moves_from_the_view_alone():
    env, judge = gymnasium.make(PLANS, suits=4), spider_gym.Bot("neural")
    env.reset(seed=1)
    chances, plans = judge.judge(env), env.unwrapped.plans()
    assert len(set(chances)) == len(plans) > 1
    assert ((chances > 0.05) & (chances < 0.95)).all()
    assert np.array_equal(judge.judge(env.unwrapped.sample(0)), chances)
    own = judge.judge(env, [plans[1]["moves"], "1>1", "resign", ["deal", "deal"], "deal"])
    assert (own[0], own[2], own[3]) == (chances[1], 0, own[4])
    assert np.isnan(own[1])
    with pytest.raises(ValueError, match="no value net"):
        spider_gym.Bot("greedy").judge(env)
