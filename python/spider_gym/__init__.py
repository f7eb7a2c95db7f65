"""A fast Spider Solitaire environment for Gymnasium, with honest bots to compare against.

>>> import gymnasium
>>> env = gymnasium.make("spider_gym:Spider-v0", suits=2)
>>> observation, info = env.reset(options={"deal": "pysol:617"})
>>> observation, reward, terminated, truncated, info = env.step(DEAL)
>>> env.unwrapped.record()["moves"]
['deal']
"""

import gymnasium

from . import _native, _notebook
from ._bot import Analysis, Bot
from ._cards import odds, solve
from ._custom import Agent, PerGame, Search
from ._env import SpiderEnv
from ._evaluation import deals, evaluate
from ._minari import to_minari
from ._net import NetInputs, ValueNet
from ._plans import SpiderPlanEnv, SpiderPlanVectorEnv
from ._players import PlanPolicy
from ._reports import Report, report, review, suite
from ._settings import Settings, Terms
from ._show import show
from ._spaces import DEAL, RESIGN, to_features
from ._text import SpiderTextEnv, TextAgent
from ._transitions import Transitions, replay
from ._vector import SpiderVectorEnv
from ._wrappers import MaskInObservation

__version__ = _native.VERSION
__all__ = [
    "DEAL",
    "RESIGN",
    "Agent",
    "Analysis",
    "Bot",
    "MaskInObservation",
    "NetInputs",
    "PerGame",
    "PlanPolicy",
    "Report",
    "Search",
    "Settings",
    "SpiderEnv",
    "SpiderPlanEnv",
    "SpiderPlanVectorEnv",
    "SpiderTextEnv",
    "SpiderVectorEnv",
    "Terms",
    "TextAgent",
    "Transitions",
    "ValueNet",
    "deals",
    "evaluate",
    "odds",
    "replay",
    "report",
    "review",
    "show",
    "solve",
    "suite",
    "to_features",
    "to_minari",
]

# They have no `max_episode_steps`, since `move_limit` truncates episodes and shows in observations.
gymnasium.register(
    "Spider-v0", entry_point="spider_gym:SpiderEnv", vector_entry_point="spider_gym:SpiderVectorEnv"
)
gymnasium.register(
    "SpiderPlans-v0",
    entry_point="spider_gym:SpiderPlanEnv",
    vector_entry_point="spider_gym:SpiderPlanVectorEnv",
)
gymnasium.register("SpiderText-v0", entry_point="spider_gym:SpiderTextEnv")

_notebook.draw_wrapped_environments()
