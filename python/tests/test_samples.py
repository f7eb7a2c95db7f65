import pickle

from conftest import ROOT

from spider_gym import DEAL, SpiderTextEnv, _dialogue


def test_what_an_earlier_release_pickled_goes_on():
    env, envs, bot = pickle.loads((ROOT / "tests" / "samples" / "python.pickle").read_bytes())
    env.step(DEAL)
    assert env.record().items() >= {"deal": "pysol:617", "moves": ["deal", "deal"]}.items()
    assert envs.step(bot.act(envs))[-1]["moves"].tolist() == [2, 2]


def test_a_text_environment_that_was_pickled_with_its_turn_goes_on():
    env = SpiderTextEnv()
    env.reset(seed=0)
    env._turn = _dialogue.Turn()
    assert pickle.loads(pickle.dumps(env)).step("plan 1") == env.step("plan 1")
