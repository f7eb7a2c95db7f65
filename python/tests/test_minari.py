import minari
import numpy as np
import pytest

from spider_gym import Search, SpiderEnv, evaluate, replay, to_minari

pytestmark = pytest.mark.filterwarnings("ignore:`(author|code_permalink)")


@pytest.fixture
def games(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    path = tmp_path / "games.jsonl"
    evaluate("heuristic", against="greedy", suits=[2, 4], deals="2000001", record=path)
    return path


@pytest.mark.parametrize("observation", ["compact", "features"])
def test_minari_loads_episodes_that_its_own_environment_plays_again(games, observation):
    to_minari(games, "spider/both-v0", judge="heuristic", observation=observation, reward="shaped")
    dataset = minari.load_dataset("spider/both-v0")
    env = dataset.recover_environment()
    assert dataset.total_episodes == 4
    every = zip(dataset, dataset.storage.get_episode_metadata(range(4)), strict=True)
    for episode, facts in every:
        seen, info = env.reset(options=facts["options"])
        for at, action in enumerate(episode.actions):
            assert np.array_equal(seen, episode.observations[at])
            assert np.array_equal(info["action_mask"], episode.infos["action_mask"][at])
            seen, reward, *ends, info = env.step(action)
            assert reward == pytest.approx(episode.rewards[at], abs=1e-6)
            assert ends == [episode.terminations[at], episode.truncations[at]]
        assert np.array_equal(seen, episode.observations[-1])


def test_replayed_actions_lead_to_the_replayed_observations(tmp_path):
    path = tmp_path / "games.jsonl"
    evaluate("heuristic", against="random", suits=2, deals="1-10", record=path, move_limit=400)
    steps, env = replay(path, observation="compact"), SpiderEnv(suits=2, observation="compact")
    assert {type(deal) for deal in steps.deals} == {str, dict}
    for game, deal in enumerate(steps.deals):
        seen = [env.reset(options={"deal": deal})[0]]
        seen += [env.step(action)[0] for action in steps.actions[steps.games == game]]
        assert np.array_equal(seen[:-1], steps.observations[steps.games == game])
        assert np.array_equal(seen[-1], steps.final_observations[game])
        assert (env.record()["result"] == "won") == (steps.results[game] == "won")


def test_the_plans_that_a_player_passed_over_are_marked(games):
    own, others, *_ = (episode.infos for episode in to_minari(games, "s-v0", judge="heuristic"))
    is_listed = own["plans"].any(2)
    assert not own["is_choice"][-1]
    assert not is_listed[~own["is_choice"]].any()
    assert np.array_equal(own["plan_values"] > 0, is_listed)
    assert np.array_equal(own["value"], own["plan_values"][:, 0])
    has_rival = is_listed[:, 1]
    assert has_rival.sum() > 20
    assert own["plan_rejected"][has_rival].mean(0)[:2].round().tolist() == [0, 1]
    assert others["plan_rejected"][others["is_choice"], 0].mean() > 0.3


def test_no_dataset_is_replaced_or_left_half_made(games):
    def faulty(afterstates):
        raise KeyError

    with pytest.raises(KeyError):
        to_minari(games, "spider/one-v0", judge=Search(faulty))
    to_minari(games, "spider/one-v0", judge="heuristic", plans=1)
    with pytest.raises(ValueError, match="already"):
        to_minari(games, "spider/one-v0")
    assert minari.load_dataset("spider/one-v0").total_episodes == 4
