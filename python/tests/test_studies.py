"""Layouts, pools of deals, the true state, the solver, and methods compared over seeds."""

import json
import pickle

import gymnasium
import numpy as np
import pytest
from helpers import ID, PLANS, TEXT, pick, play_out, read_records, twin_of, untimed

import spider_gym
from spider_gym.sb3 import SpiderPlanVecEnv

SMALL = {"runs": 4, "stock": 2}
POOL = "2000010-2000012,pysol:5"
IDS = ["2000010", "2000011", "2000012", "pysol:5"]


def dealt(spider, deals, layout="runs=8"):
    printed = spider("deal", "--suits", 4, "--deals", deals, "--layout", layout, "--json")
    return [json.loads(line) for line in printed.splitlines()]


def test_a_layout_gives_the_command_s_games(spider, tmp_path):
    ours, theirs = tmp_path / "ours.jsonl", tmp_path / "theirs.jsonl"
    report = spider_gym.evaluate("heuristic", suits=4, deals="1-3", layout=SMALL, record=ours)
    flags = "--agent heuristic --suits 4 --deals 1-3 --layout runs=4,stock=2 --record"
    spider("eval", *flags.split(), theirs)
    assert read_records(ours) == read_records(theirs)
    assert untimed(report) == {**spider_gym.report(ours)}
    assert report["results"][0]["layout"] == SMALL | {"open": False}
    for name in (ID, PLANS, TEXT):
        env = gymnasium.make(name, suits=4, layout=SMALL)
        env.reset(options={"deal": 2})
        assert env.unwrapped.record()["deal"] == read_records(ours)[1]["deal"]
        assert (env.unwrapped.deal(), env.unwrapped.view()["runs"]) == ("2", 4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"layout": {"runs": 4}}, "`stock` can be 0, 1, 2, 3, 4"),
        ({"layout": {"deals": 4}}, "deals"),
        ({"layout": "open"}, "a table of `runs`"),
        ({"deals": []}, "no deals"),
        ({"deals": "1-99999999999"}, "from 1 to 10000000 deals"),
        ({"weights": [1]}, "need `deals`"),
        ({"deals": "1-2", "weights": [1]}, "each of the pool's 2 deals"),
        ({"deals": "1-2", "weights": [1, np.nan]}, "weight 1 is NaN"),
        ({"deals": "1-2", "weights": 1}, "one dimension"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(arguments, cause):
    for make in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(ValueError, match=cause):
            make(ID, **arguments)


@pytest.mark.parametrize("name", [ID, PLANS, TEXT])
def test_one_environment_draws_from_its_pool_by_weight(name):
    env = gymnasium.make(name, deals=POOL).unwrapped

    def drawn(env, seed):
        for count in range(40):
            env.reset(seed=None if count else seed)
            assert env.record()["deal"] == env.deal() == IDS[env.pool_index()]
            yield env.deal()

    assert list(drawn(env, 1)) == list(drawn(env, 1)) != list(drawn(env, 2))
    assert set(drawn(env, 1)) == set(IDS)
    env.set_weights([0, 2, 0, 1])
    assert set(drawn(pickle.loads(pickle.dumps(env)), 1)) == {IDS[1], IDS[3]}
    env.reset(options={"deal": IDS[0]})
    assert (env.deal(), env.pool_index()) == (IDS[0], -1)
    env.set_deals(None)
    env.reset()
    assert env.deal() not in IDS


@pytest.mark.parametrize("name", [ID, PLANS])
@pytest.mark.parametrize("mode", ["SameStep", "NextStep"])
def test_a_vector_tells_its_deals_and_gives_each_finished_game(name, mode, spider, tmp_path):
    terms = {"suits": 4, "layout": SMALL, "move_limit": 30, "autoreset_mode": mode}
    envs = gymnasium.make_vec(name, 6, deals=POOL, keep_records=True, threads=2, **terms)
    _, info = envs.reset(seed=0)
    assert envs.records() == [None] * 6
    starts, records, moves = dealt(spider, POOL, "runs=4,stock=2"), [], []
    for step in range(100):
        indices = envs.pool_indices()
        assert envs.deals() == [IDS[at] for at in indices]
        *_, terminated, truncated, info = envs.step(pick(info["action_mask"], step))
        ended = terminated | truncated
        new = envs.records(ended, "mine")
        assert [record["deal"] for record in new] == [starts[at] for at in indices[ended]]
        records += new
        moves += info.get("final_info", info)["moves"][ended].tolist()
    assert len(records) > 12
    assert [len(record["moves"]) for record in records] == moves
    (path := tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert len(spider("replay", path, "--json").splitlines()) == len(records)
    assert pickle.loads(pickle.dumps(envs)).records() == envs.records()
    with pytest.raises(ValueError, match="keep_records=True"):
        gymnasium.make_vec(name).records()


def test_a_pool_may_hold_positions_and_serves_other_libraries(spider):
    positions = [position | {"deal": None} for position in map(twin_of, dealt(spider, "1-2"))]
    envs = SpiderPlanVecEnv(8, suits=4, deals=positions, weights=[0, 1])
    envs.reset()
    assert envs.vector_env.deals() == [None] * 8
    assert envs.vector_env.pool_indices().tolist() == [1] * 8


@pytest.mark.parametrize("name", [ID, PLANS])
@pytest.mark.parametrize("layout", ["runs=8", "runs=6,stock=2,open"])
def test_twin_deals_differ_only_in_their_state(name, layout, spider):
    [position] = dealt(spider, 7, layout)
    envs = gymnasium.make_vec(name, 2, suits=4)
    twin = twin_of(position)
    twin["stock"].reverse()
    observations, info = envs.reset(options={"deal": [position, twin]})
    parts = observations.values() if name == PLANS else [observations]
    assert all(np.array_equal(*part) for part in [*parts, *info.values()])
    state = envs.state()
    assert state in envs.state_space
    assert np.array_equal(*state[:, :136])
    assert not np.array_equal(*state[:, 136:])

    def names(row):
        return ["A23456789TJQK"[byte % 16 - 1] + "SHDC"[byte // 16] for byte in row if byte]

    columns = zip(position["columns"], position["face_down"], strict=True)
    face_down = [cards[:down][::-1] for cards, down in columns]
    assert [names(row) for row in state[0, 136:186].reshape(10, 5)] == face_down
    assert names(state[0, 186:]) == position["stock"]
    one = gymnasium.make(name, suits=4).unwrapped
    one.reset(options={"deal": position})
    assert np.array_equal(one.state(), state[0])


def test_what_a_player_is_handed_leads_to_no_hidden_card(spider):
    [position], found = dealt(spider, 7), []

    class Prying:
        def __init__(self, seed):
            self.seed = seed

        def choose(self, view):
            with pytest.raises(ValueError, match="this is a view"):
                spider_gym.solve(view)
            guess = spider_gym.SpiderEnv.from_view(view, self.seed)
            found.append((self.seed, view, guess.state().tolist(), guess.deal()))
            return "resign"

    spider_gym.evaluate(Prying, suits=4, deals=[position, twin_of(position)])
    assert found[0] == found[1]


def test_the_solver_takes_a_position_an_id_or_an_environment(spider):
    [position] = dealt(spider, 1000000, "runs=4,stock=2")
    found = spider_gym.solve(position, seconds=1e6)
    assert found["verdict"] == "won"
    assert found == spider_gym.solve(1000000, suits=4, layout=SMALL, seconds=1e6)
    env = gymnasium.make(PLANS, suits=4)
    env.reset(options={"deal": position})
    env.step(found["moves"][:5])
    assert env.step(spider_gym.solve(env, seconds=1e6)["moves"])[1:3] == (1, True)

    for arguments, cause in [({}, "needs `suits`"), ({"suits": 1, "seconds": 0}, "above 0")]:
        with pytest.raises(ValueError, match=cause):
            spider_gym.solve(17, **arguments)


def test_a_deal_with_no_first_move_is_lost_in_one_step():
    layout = {"runs": 4, "stock": 0}
    env = gymnasium.make(PLANS, suits=4, layout=layout).unwrapped

    def is_stuck(deal):
        env.reset(options={"deal": deal})
        return not env.view()["legal"]

    assert any(map(is_stuck, range(2000000, 2009999)))
    assert spider_gym.Bot("neural").plan(env) == ["resign"]
    assert spider_gym.solve(env) == {"verdict": "unwinnable", "moves": []}
    assert len(play_out(env, lambda: spider_gym.Bot("neural").act(env))) == 1
    assert env.record()["result"] == "lost"


def test_the_odds_are_those_of_the_unseen_cards(spider):
    [position] = dealt(spider, 7, "runs=6,stock=2")
    columns = zip(position["columns"], position["face_down"], strict=True)
    hidden = [card for cards, down in columns for card in cards[:down]] + position["stock"]
    env = gymnasium.make(ID, observation="compact")
    observation, _ = env.reset(options={"deal": position})
    for view in (env, observation, env.unwrapped.view()):
        assert spider_gym.odds(view) == {card: hidden.count(card) / len(hidden) for card in hidden}


def test_two_methods_are_compared_as_the_command_compares_them(spider, tmp_path):
    path, groups = tmp_path / "games.jsonl", {"plans": "random_plan", "moves": "random"}
    for seed in range(3):
        terms = {"suits": 1, "deals": "1-12", "move_limit": 300, "seed": seed, "record": path}
        spider_gym.evaluate("random_plan", against="random", **terms)
    report = spider_gym.report(path, groups=groups)
    flags = [word for pair in groups.items() for word in ("--group", "=".join(pair))]
    assert report == json.loads(spider("report", path, *flags, "--json"))
    assert report["group_comparisons"][0]["probability_of_improvement"] == 1
    with pytest.raises(ValueError, match="no agent fits"):
        spider_gym.report(path, groups={"mine": "ppo-*"})
