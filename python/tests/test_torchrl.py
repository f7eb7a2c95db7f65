import gymnasium
import pytest
from helpers import ID, PLANS, TEXT
from torchrl.envs import GymEnv


@pytest.mark.parametrize("name", [ID, PLANS])
def test_its_gym_env_plays_ours(name):
    steps = GymEnv(name, suits=2, categorical_action_encoding=True).rollout(3)
    assert steps["next", "reward"].shape == (3, 1)


@pytest.mark.parametrize("name", [ID, PLANS, TEXT])
def test_an_unknown_argument_gets_pythons_usual_error(name):
    for make in gymnasium.make, gymnasium.make_vec:
        with pytest.raises(TypeError, match=r"unexpected keyword argument 'suit'.*'suits'"):
            make(name, suit=2)
