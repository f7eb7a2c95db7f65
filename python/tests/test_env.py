import copy
import json
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import InvalidAction, ResetNeeded
from helpers import ID, pick, play_out

from spider_gym import DEAL, RESIGN, Bot, SpiderEnv, to_features


def started(deal="1", **settings):
    env = SpiderEnv(**settings)
    env.reset(seed=0, options={"deal": deal})
    return env


def test_a_pysol_deal_shows_its_own_cards_and_no_others():
    env = started("pysol:617", suits=4, render_mode="ansi")
    view = env.view()
    assert view["face_up"][0] == ["9C"]
    assert view["face_down"] == [5, 4, 4, 5, 4, 4, 5, 4, 4, 5]
    assert env.render().count("##") == 44
    assert "617" not in json.dumps(view)


@pytest.mark.parametrize("dealing", ["strict", "relaxed"])
@pytest.mark.parametrize("agent", ["heuristic", "random"])
def test_a_game_passes_spider_replay(spider, tmp_path, dealing, agent):
    env, bot = gymnasium.make(ID, suits=1, dealing=dealing), Bot(agent)
    env.reset(seed=3)
    *_, info = play_out(env, lambda: bot.act(env))[-1]
    record = env.unwrapped.record()
    (tmp_path / "game.jsonl").write_text(json.dumps(record))
    end = json.loads(spider("replay", tmp_path / "game.jsonl", "--json"))
    assert (end["runs"], len(record["moves"])) == (info["runs"], info["moves"])
    assert (end["status"] == "won") == info["is_success"] == (agent == "heuristic")
    assert record["dealing"] == dealing
    assert int(record["deal"]) >= 2_000_000


def test_a_position_starts_a_game_in_its_own_mode(spider):
    position = json.loads(spider("deal", "--suits", 4, "--deals", 9, "--json"))
    assert started(position).view() == started("9", suits=4).view() == started(9, suits=4).view()
    position["stock"].pop()
    with pytest.raises(ValueError, match="not 49 cards"):
        started(position)


def test_a_forbidden_action_changes_nothing_and_is_flagged():
    env = SpiderEnv(move_cost=1)
    before, info = env.reset(seed=0)
    for action in np.flatnonzero(info["action_mask"] == 0):
        seen, reward, terminated, truncated, after = env.step(action)
        assert (seen == before).all()
        assert (after["action_mask"] == info["action_mask"]).all()
        assert (reward, terminated, truncated, after["illegal_action"]) == (0, False, False, True)
    assert env.record()["moves"] == []
    assert not env.step(DEAL)[-1]["illegal_action"]


def test_strict_actions_raise_with_the_cause():
    with pytest.raises(InvalidAction, match="empty column"):
        started(strict_actions=True).step(100)


def test_steps_have_the_types_that_gymnasium_wants_and_share_no_memory():
    env = SpiderEnv()
    first, first_info = env.reset(seed=0)
    seen, reward, terminated, truncated, info = env.step(
        env.action_space.sample(first_info["action_mask"])
    )
    assert [type(value) for value in (reward, terminated, truncated)] == [float, bool, bool]
    assert (info["action_mask"].dtype, env.action_masks().dtype) == (np.int8, np.bool_)
    assert not info["illegal_action"]
    assert not np.shares_memory(first, seen)
    assert not np.shares_memory(first_info["action_mask"], info["action_mask"])


def test_the_move_limit_truncates_and_resigning_terminates():
    env = started(move_limit=1)
    _, _, terminated, truncated, info = env.step(DEAL)
    assert (terminated, truncated, env.record()["result"]) == (False, True, "truncated")
    assert info["action_mask"][DEAL]
    with pytest.raises(ResetNeeded):
        env.step(DEAL)

    env = started(mask={"resign": "always"})
    _, _, terminated, truncated, info = env.step(RESIGN)
    assert (terminated, truncated, env.record()["result"]) == (True, False, "resigned")
    assert np.flatnonzero(info["action_mask"]).tolist() == [RESIGN]


def test_the_reward_settings_reach_the_game():
    assert started(reward="score").step(DEAL)[1] == -1
    assert started(move_cost=np.float32(0.5)).step(DEAL)[1] == -0.5
    nothing = dict.fromkeys(["suited_link", "mixed_link", "empty_column", "run", "win"], 0)
    env = started(reward="shaped", potential={**nothing, "turned_card": 2})
    assert env.step(np.flatnonzero(env.action_masks())[0])[1] == 2


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"suits": 3}, "1, 2 or 4"),
        ({"sutis": 2}, "sutis"),
        ({"move_limit": 0}, "move_limit"),
        ({"move_cost": float("nan")}, "move_cost"),
        ({"mask": {"resign": "never"}}, "mask.resign"),
        ({"observation": "pixels"}, "pixels"),
        ({"render_mode": "human"}, "rgb_array"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        SpiderEnv(**settings)


def test_bad_calls_are_named_and_leave_the_game_as_it_was():
    with pytest.raises(ResetNeeded):
        SpiderEnv().step(DEAL)
    env = started()
    for action in (-1, 222):
        with pytest.raises(ValueError, match=f"no action {action}"):
            env.step(action)
    with pytest.raises(TypeError):
        env.step(1.5)
    with pytest.raises(ValueError, match="no option 'deals'"):
        env.reset(options={"deals": 2})
    with pytest.raises(ValueError, match="not a deal"):
        env.reset(seed=1, options={"deal": "two"})
    assert env.record()["deal"] == "1"


def test_seeds_of_any_size_repeat_and_unseeded_games_differ():
    def deals(seed):
        env = SpiderEnv()
        return [(env.reset(seed=s), env.record()["deal"])[1] for s in (seed, None, None)]

    for seed in (0, np.int64(5), 2**100):
        assert deals(seed) == deals(seed)
        assert len(set(deals(seed))) == 3
    assert not set(deals(0)) & set(deals(1))
    assert deals(None) != deals(None)


def test_the_suits_option_holds_for_later_games():
    env = SpiderEnv(suits=1)
    env.reset(options={"suits": 4})
    env.reset()
    assert env.view()["suits"] == 4


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_carries_the_whole_state(clone):
    def go_on(env):
        steps = play_out(env, lambda: pick(env.unwrapped.action_masks()))
        record = env.unwrapped.record()
        return [(seen.tolist(), reward) for seen, reward, *_ in steps], record, env.reset()[0].sum()

    env = gymnasium.make(ID, suits=2, reward="shaped", mask={"forbid_repeats": True})
    env.reset(seed=1)
    for _ in range(10):
        env.step(pick(env.unwrapped.action_masks()))
    twin = clone(env)
    assert go_on(twin) == go_on(env)
    assert twin.unwrapped.record() == env.unwrapped.record()


def test_a_sample_keeps_the_view_and_deals_the_rest_afresh():
    env = started(suits=4)
    env.step(DEAL)
    guesses = [env.sample() for _ in range(5)]
    assert all(guess.view() == env.view() for guess in guesses)
    dealt = {game.step(DEAL)[0].tobytes() for game in [*guesses, copy.deepcopy(env)]}
    assert len(dealt) == 6
    assert env.record()["moves"] == ["deal"]


def test_a_sample_tells_nothing_of_the_hidden_cards_or_of_later_deals(spider):
    position = json.loads(spider("deal", "--suits", 4, "--deals", 1, "--json"))
    env, other = started(suits=4), SpiderEnv(suits=4)
    other.reset(seed=99, options={"deal": {**position, "stock": position["stock"][::-1]}})
    other.action_space = env.action_space
    assert pickle.dumps(env.sample(7)) == pickle.dumps(other.sample(7))
    assert pickle.dumps(env.sample(7)) != pickle.dumps(env.sample(8))


def test_actions_and_moves_translate():
    env = started()
    moves = [env.move_of(action) for action in np.flatnonzero(env.action_masks())]
    assert sorted(moves) == sorted(env.view()["legal"])
    assert [env.action_of(move) for move in moves] == np.flatnonzero(env.action_masks()).tolist()
    assert (env.move_of(0), env.move_of(RESIGN), env.action_of("Resign")) == (None, "resign", 221)
    with pytest.raises(ValueError, match="own column"):
        env.action_of("1>1")


def test_compact_observations_expand_to_features():
    compact, features = (
        started(observation=kind).step(DEAL)[0] for kind in ("compact", "features")
    )
    assert (to_features(compact) == features).all()
    assert to_features(np.tile(compact, (2, 3, 1))).shape == (2, 3, 704)
    with pytest.raises(ValueError, match="not a compact observation"):
        to_features(np.zeros(136, np.uint8))
    with pytest.raises(ValueError, match="136 uint8"):
        to_features(features)


def test_frames_have_one_size_and_show_no_hidden_card():
    env, bot = started(render_mode="rgb_array"), Bot("heuristic")
    assert (env.render() == env.sample().render()).all()
    frames = []
    play_out(env, lambda: frames.append(env.render()) or bot.act(env))
    assert {frame.shape for frame in frames} == {(576, 640, 3)}
    assert (frames[0] != frames[1]).any()
