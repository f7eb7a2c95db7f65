import pickle

from conftest import ROOT

from spider_gym import DEAL


def test_what_an_earlier_release_pickled_goes_on():
    env, envs, bot = pickle.loads((ROOT / "tests" / "samples" / "python.pickle").read_bytes())
    env.step(DEAL)
    assert env.record().items() >= {"deal": "pysol:617", "moves": ["deal", "deal"]}.items()
    assert envs.step(bot.act(envs))[-1]["moves"].tolist() == [2, 2]
