"""The libraries' own checks. These also run on the newest Gymnasium."""

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ID, PLANS, TEXT
from stable_baselines3.common.env_checker import check_env as check_for_sb3

import spider_gym

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("suits", [1, 2, 4])
@pytest.mark.parametrize("observation", ["features", "feature_bytes", "compact"])
@pytest.mark.parametrize("render_mode", [None, "ansi", "rgb_array"])
def test_both_checkers_pass_with_no_warning(suits, observation, render_mode):
    env = gymnasium.make(ID, suits=suits, observation=observation, render_mode=render_mode)
    check_env(env.unwrapped)
    check_for_sb3(env, skip_render_check=False)
    check_for_sb3(env.unwrapped)


@pytest.mark.parametrize("suits", [1, 4])
@pytest.mark.parametrize("observation", ["features", "feature_bytes", "compact"])
def test_both_checkers_pass_for_plans(suits, observation):
    env = gymnasium.make(PLANS, suits=suits, observation=observation, render_mode="ansi")
    check_env(env.unwrapped)
    # Its one remark, though it flattens the plans' rows itself.
    with pytest.warns(UserWarning, match="plans has an unconventional shape"):
        check_for_sb3(env, skip_render_check=False)


def test_gymnasiums_checker_passes_for_text():
    check_env(gymnasium.make(TEXT, render_mode="ansi").unwrapped)


def test_the_mask_can_go_into_the_observation():
    env = spider_gym.MaskInObservation(gymnasium.make(ID))
    seen, info = env.reset(seed=0)
    assert env.observation_space.contains(seen)
    assert (seen["action_mask"] == info["action_mask"]).all()
    seen, *_, info = gymnasium.make(env.spec).reset(seed=0)
    assert (seen["action_mask"] == info["action_mask"]).all()
